// The checks that all four peers make, through whichever library reads the chain.
import { API_URL, CHAIN_ID, token, USDC } from './settings.ts'

export type Hex = `0x${string}`
export type Terms = { merchant: Hex; payer: Hex; amount: bigint; expiresAt: number }
export type Head = { number: number; time: number }
export type Transfer = { from: string; to: string; value: bigint }

export type Reads = {
  chainId(): Promise<number>
  head(): Promise<Head>
  balance(terms: Terms): Promise<bigint>
  /** Throws if the transfer would revert. */
  simulate(terms: Terms): Promise<unknown>
  /** From the merchant to the payer. Without `to`, up to the latest block. */
  transfers(terms: Terms, from: number, to?: number): Promise<Transfer[]>
}

const HOUR_BLOCKS = 18_000
const LOG_BLOCKS = 2_000
/** While the head is this fresh, one request covers every block since. */
const FRESH_SECONDS = 300

export class Duplicate extends Error {}

export const same = (a: string, b: string) => a.toLowerCase() === b.toLowerCase()

export function ensure(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Error(otherwise)
}

export async function post(url: string, body: unknown) {
  const headers = { 'content-type': 'application/json' }
  return (await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) })).json()
}

export async function resolve(): Promise<Terms> {
  const answer = await post(`${API_URL}/v1/refunds/resolve`, { refund_token: token })
  const { error, merchant, payer, amount_units, expires_at } = answer
  ensure(!error, `The link was refused: ${error}`)
  ensure(answer.chain_id === CHAIN_ID && same(answer.token, USDC), 'This is not USDC on Base.')
  const isAddress = (text: string) => /^0x[\da-f]{40}$/i.test(text) && BigInt(text) > 0n
  ensure(isAddress(merchant) && isAddress(payer) && !same(merchant, payer), 'Bad addresses.')
  ensure(/^[1-9]\d*$/.test(amount_units), 'Bad amount.')
  return { merchant, payer, amount: BigInt(amount_units), expiresAt: expires_at }
}

export async function greet(reads: Reads): Promise<Head> {
  const [chainId, head] = await Promise.all([reads.chainId(), reads.head()])
  ensure(chainId === CHAIN_ID, 'The node is on another chain.')
  return head
}

const pays = (terms: Terms) => (transfer: Transfer) =>
  same(transfer.from, terms.merchant) &&
  same(transfer.to, terms.payer) &&
  transfer.value === terms.amount

async function check(reads: Reads, terms: Terms, now: number, scans: Promise<Transfer[]>[]) {
  const [balance, , ...found] = await Promise.all([
    reads.balance(terms),
    reads.simulate(terms),
    ...scans,
  ])
  ensure(now < terms.expiresAt, 'The link has expired.')
  ensure(balance >= terms.amount, 'The wallet holds too little USDC.')
  if (found.flat().some(pays(terms))) throw new Duplicate('An equal transfer was already sent.')
}

/** The balance, a simulation and the last hour's transfers, all at once. */
export function checkLastHour(reads: Reads, terms: Terms, head: Head): Promise<void> {
  const scans = Array.from({ length: HOUR_BLOCKS / LOG_BLOCKS }, (_, index) => {
    const to = head.number - index * LOG_BLOCKS
    return reads.transfers(terms, to - LOG_BLOCKS + 1, to)
  })
  return check(reads, terms, head.time, scans)
}

/** The same again for the blocks since `head`, which was read as the page loaded. */
export async function checkBeforeSend(reads: Reads, terms: Terms, head: Head): Promise<void> {
  const age = performance.now() / 1000
  if (age > FRESH_SECONDS) return checkLastHour(reads, terms, await reads.head())
  return check(reads, terms, head.time + age, [reads.transfers(terms, head.number)])
}

export function checkAccount(terms: Terms, account = ''): void {
  ensure(same(account, terms.merchant), `Switch the wallet to ${terms.merchant}.`)
}

export function checkPaid(terms: Terms, transfers: Transfer[]): void {
  ensure(transfers.filter(pays(terms)).length === 1, 'The transaction did not make this refund.')
}

export function describe({ amount, merchant, payer }: Terms): string {
  const decimals = String(amount % 1_000_000n).padStart(6, '0')
  return `Refund ${amount / 1_000_000n}.${decimals} USDC from ${merchant} to ${payer}`
}

export const statusOf = (error: unknown) => (error instanceof Duplicate ? 'duplicate' : 'error')
