// The shop's side of a refund: reserve, prepare, lock, verify, and only then mark.
import { type Books, type Order, type Refund, Refusal } from './books.ts'

type Answer = { status?: string; error?: string; refund_token?: string }

/** The answers that show a hash not to be this refund. Any other error settles nothing. */
const NOT_THIS_REFUND = ['REFUND_TRANSACTION_MISMATCH', 'TRANSACTION_REVERTED']

export class Refunds {
  constructor(
    private books: Books,
    private apiUrl: string,
  ) {}

  /** Reserves first: P2Flux keeps no history, and would prepare the same refund twice. */
  async start(order: Order, amount: bigint) {
    return this.prepare(this.books.reserve(order, amount))
  }

  /** The token goes to the browser and is kept nowhere. */
  async prepare({ key, order, amount }: Refund) {
    const answer = await this.#call('prepare', { ...order.settlement, amount: String(amount) })
    if (!answer.refund_token) throw new Refusal(`P2Flux prepared no refund (${answer.error}).`)
    return { key, token: answer.refund_token }
  }

  /** Returns P2Flux's body, errors included: the card must tell "not yet" from "wrong". */
  async verify(refund: Refund, txHash: string): Promise<Answer> {
    this.books.noteTransfer(refund, txHash)
    const answer = await this.#call('verify', {
      ...refund.order.settlement,
      refund_amount: String(refund.amount),
      refund_tx_hash: txHash,
    })
    const isCredited = answer.status === 'REFUNDED' && this.books.markRefunded(refund, txHash)
    if (isCredited) return answer
    const refusal = answer.status === 'REFUNDED' ? { error: 'REFUND_TRANSACTION_MISMATCH' } : answer
    const isRuledOut = NOT_THIS_REFUND.includes(refusal.error ?? '')
    if (isRuledOut) this.books.forgetTransfer(refund, txHash)
    return refusal
  }

  /** Follows the transfers that were reported, so that the books settle with no window open. */
  async reconcile(): Promise<void> {
    for (const refund of this.books.orders.flatMap((order) => this.books.refundsOf(order))) {
      if (refund.state === 'locked' && refund.txHash) await this.verify(refund, refund.txHash)
    }
  }

  /** For a person who has checked the wallet. A closed window or a time-out is no such proof. */
  async release(refund: Refund): Promise<void> {
    const answer = refund.txHash ? await this.verify(refund, refund.txHash) : undefined
    if (refund.txHash && answer?.error !== 'TRANSACTION_NOT_FOUND') {
      throw new Refusal('A transfer was sent for this refund, so it cannot be released.')
    }
    this.books.release(refund)
  }

  async #call(endpoint: string, request: object): Promise<Answer> {
    try {
      const response = await fetch(`${this.apiUrl}/v1/refunds/${endpoint}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(request),
        signal: AbortSignal.timeout(15_000),
      })
      return await response.json()
    } catch {
      return { error: 'INTERNAL_ERROR' }
    }
  }
}
