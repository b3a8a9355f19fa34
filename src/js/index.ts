import { checkElement, loadRefundWasm, type Refund, startRefund } from './refund.ts'
import { checkRefundOptions, type RefundOptions } from './refund-options.ts'

export type { MessageKey, Messages } from '../ui/wording.ts'
export { RefundError, type RefundErrorCode } from './errors.ts'
export type {
  Action,
  Movement,
  Notice,
  RefundNetwork,
  RefundState,
  RefundTerms,
  WalletInfo,
} from './generated/refund.ts'
export type { Code, MoneyMoved, NetworkName, Status } from './generated/types.ts'
export * from './read-only.ts'
export type { Refund } from './refund.ts'
export type { Eip1193Provider, RefundOptions } from './refund-options.ts'

declare global {
  interface GlobalEventHandlersEventMap {
    'refund:change': CustomEvent<Refund['state']>
  }
}

function open(options: RefundOptions, element?: Element): Promise<Refund> {
  return loadRefundWasm(options.wasmUrl).then(() => startRefund(options, element)[0])
}

/** Shows the refund card in the element's open shadow root, in place of any card there. */
export function mountRefund(element: Element, options: RefundOptions): Promise<Refund> {
  return open(checkRefundOptions(options), checkElement(element))
}

/** The same refund with no DOM. */
export function createRefund(options: RefundOptions): Promise<Refund> {
  return open(checkRefundOptions(options))
}
