// The shop's API. A real shop puts every route behind its staff login.
import { getAddress, isAddress } from 'viem'
import { AMOUNT_HINT, parseAmount } from '../amounts.ts'
import { type Books, type Order, Refusal } from './books.ts'
import type { Refunds } from './refunds.ts'
import type { Stage } from './stage.ts'

export type Route = (body: Record<string, unknown>) => unknown
export type OrderView = Awaited<ReturnType<typeof viewOf>>

/** Picks each field, so that no token reaches the browser. */
async function viewOf(order: Order, books: Books, stage: Stage) {
  const { number, item, merchant, payer, paidToSafe, settlement } = order
  return {
    number,
    item,
    merchant,
    payer,
    paidToSafe,
    isSubscription: 'subscription' in settlement,
    paymentHash: settlement.tx_hash,
    price: String(order.price),
    payerBalance: String(await stage.balanceOf(payer)),
    refundable: String(books.refundable(order)),
    refunds: books
      .refundsOf(order)
      .map(({ key, amount, state, txHash }) => ({ key, amount: String(amount), state, txHash })),
  }
}

export function routes(books: Books, refunds: Refunds, stage: Stage): Record<string, Route> {
  return {
    '/api/orders': () => Promise.all(books.orders.map((order) => viewOf(order, books, stage))),
    '/api/refund/start': ({ order, amount }) => {
      const units = parseAmount(String(amount))
      if (units === undefined) throw new Refusal(AMOUNT_HINT)
      return refunds.start(books.order(order), units)
    },
    '/api/refund/reopen': ({ key }) => refunds.prepare(books.refund(key)),
    '/api/refund/lock': ({ key, id }) => books.lock(books.refund(key), String(id)),
    '/api/refund/verify': ({ key, txHash }) => {
      const hash = String(txHash).toLowerCase()
      if (!/^0x[0-9a-f]{64}$/.test(hash)) throw new Refusal('That is no transaction hash.')
      return refunds.verify(books.refund(key), hash)
    },
    '/api/refund/release': ({ key }) => refunds.release(books.refund(key)),

    '/api/sandbox/sign': ({ order, file }) =>
      stage.signAndExecute(books.order(order), String(file)),
    '/api/sandbox/sell': async ({ merchant }) => {
      const address = String(merchant).trim()
      if (!isAddress(address)) throw new Refusal('Enter an address: 0x and 40 hex digits.')
      await stage.fund(address)
      await stage.sell('Gift card', 25_000_000n, getAddress(address))
    },
  }
}
