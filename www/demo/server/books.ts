// The shop's records. No method awaits, so each is atomic; in a database, each is one transaction.
import { randomUUID } from 'node:crypto'
import type { Address, Hex } from 'viem'
import { formatAmount } from '../amounts.ts'

/** What P2Flux needs to identify a payment. A `subscription` can charge money: it stays here. */
export type Settlement = {
  tx_hash: Hex
  intent?: string
  subscription?: string
  period_index?: number
}

export type Order = {
  number: number
  item: string
  price: bigint
  merchant: Address
  payer: Address
  paidToSafe: boolean
  settlement: Settlement
}

export type Refund = {
  key: string
  order: Order
  amount: bigint
  /**
   * Once `locked`, money may have moved. A link that is opened away from the shop takes no lock;
   * there, only the card's search for an earlier transfer prevents a second one.
   */
  state: 'reserved' | 'locked' | 'refunded'
  /** The `id` of the one card that may send it. */
  lockedBy?: string
  txHash?: string
}

/** A request that the shop turns down, with the reason in words. */
export class Refusal extends Error {}

export class Books {
  readonly orders: Order[] = []
  readonly #refunds = new Map<string, Refund>()

  add(order: Omit<Order, 'number'>): void {
    this.orders.push({ ...order, number: 1041 + this.orders.length })
  }

  order(number: unknown): Order {
    const order = this.orders.find((order) => order.number === number)
    if (!order) throw new Refusal('There is no such order.')
    return order
  }

  refund(key: unknown): Refund {
    const refund = this.#refunds.get(String(key))
    if (!refund) throw new Refusal('This refund was released or replaced. Start it again.')
    return refund
  }

  refundsOf(order: Order): Refund[] {
    return [...this.#refunds.values()].filter((refund) => refund.order === order)
  }

  refundable(order: Order): bigint {
    const taken = this.refundsOf(order).filter(({ state }) => state !== 'reserved')
    return taken.reduce((left, { amount }) => left - amount, order.price)
  }

  /** Replaces an earlier reservation, whose card can then no longer get the lock. */
  reserve(order: Order, amount: bigint): Refund {
    const open = this.refundsOf(order).find(({ state }) => state !== 'refunded')
    if (open?.state === 'locked') throw new Refusal('A refund of this order is under way.')
    const left = this.refundable(order)
    if (amount <= 0n || amount > left) {
      throw new Refusal(`Enter an amount above zero, up to ${formatAmount(left)} USDC.`)
    }
    if (open) this.release(open)
    const refund: Refund = { key: randomUUID(), order, amount, state: 'reserved' }
    this.#refunds.set(refund.key, refund)
    return refund
  }

  /** The same card may ask again, as it does when the merchant retries after declining. */
  lock(refund: Refund, id: string): boolean {
    if (refund.state === 'reserved') Object.assign(refund, { state: 'locked', lockedBy: id })
    return refund.state === 'locked' && refund.lockedBy === id
  }

  noteTransfer(refund: Refund, txHash: string): void {
    if (refund.state !== 'refunded') Object.assign(refund, { state: 'locked', txHash })
  }

  /** The refund stays locked: another transfer may still pay it. */
  forgetTransfer(refund: Refund, txHash: string): void {
    if (refund.state === 'locked' && refund.txHash === txHash) refund.txHash = undefined
  }

  /** `verify` accepts any matching transfer, last month's too, so a hash may count only once. */
  markRefunded(refund: Refund, txHash: string): boolean {
    if (refund.state === 'refunded') return refund.txHash === txHash
    const isTaken = [...this.#refunds.values()].some(
      (other) => other.state === 'refunded' && other.txHash === txHash,
    )
    if (isTaken || !this.#refunds.has(refund.key)) return false
    Object.assign(refund, { state: 'refunded', txHash })
    return true
  }

  release(refund: Refund): void {
    if (refund.state === 'refunded') throw new Refusal('This refund has been paid.')
    this.#refunds.delete(refund.key)
  }
}
