// What a shop may say about a refund, directly or through the popup's messages.
import type { MoneyMoved, Status } from './generated/types.ts'
import { A_FUNCTION, A_STRING, isObject, matches, type Rule } from './options.ts'

export type ShopOptions = {
  /** The original payment. With `intent` (one-time payments), the page polls verify itself. */
  settlement?: { txHash: string; intent?: string | undefined } | undefined
  /** A short label, such as "Order 1042". It decides nothing. */
  reference?: string | undefined
  /** Has your server call verify, and gives its JSON body, errors included. */
  verify?: ((refundTxHash: string) => unknown) | undefined
  /** Lets your server lock the order. Anything but `true` stops the send. */
  beforeSend?: ((refund: { id: string }) => boolean | Promise<boolean>) | undefined
}

export const isHash = matches(/^0x[\da-f]{64}$/i)

export const SHOP_RULES = {
  settlement: [
    '{ txHash, intent? }: a 0x hash and a p2f1. intent, never a subscription token',
    (value) =>
      isObject(value) &&
      Object.keys(value).every((key) => key === 'txHash' || key === 'intent') &&
      isHash(value.txHash) &&
      matches(/^p2f1\./)(value.intent ?? 'p2f1.'),
  ],
  reference: A_STRING,
  verify: A_FUNCTION,
  beforeSend: A_FUNCTION,
} satisfies Record<keyof ShopOptions, Rule>

export type RefundProgress = {
  status: Status
  moneyMoved: MoneyMoved
  txHash: string | null
  id: string | null
}

/**
 * A query parameter: this shop has a `beforeSend`. A header can cut a popup off from its opener,
 * and the page must then not pass for a bare link.
 */
export const SHOP_LOCKS = 'shop-locks'

export type Callback = 'verify' | 'beforeSend'

/** The `p2flux.` messages are P2Flux's. The rest pass only between our page and `openRefund`. */
export type PageMessage =
  | { type: 'p2flux.ready' }
  | { type: 'p2flux.refund.sent' | 'p2flux.refund.confirmed'; tx_hash: string }
  | { type: 'usdc-refund.progress'; progress: RefundProgress }
  | { type: 'usdc-refund.call'; callback: Callback; argument: never }

export type Hello = Pick<ShopOptions, 'settlement' | 'reference'> & {
  type: 'p2flux.hello'
  verify?: boolean
  beforeSend?: boolean
  /** Asks for `usdc-refund.progress`. */
  progress?: boolean
}

/** Comes back on the port that was sent with the call. */
export type Reply = { value: unknown } | { thrown: unknown }
