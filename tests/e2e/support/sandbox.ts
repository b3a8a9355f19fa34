// A running sandbox, and what tests do with it. Amounts are decimal USDC, as in '2.50'.
import {
  type Address,
  createTestClient,
  encodeFunctionData,
  erc20Abi,
  type Hex,
  http,
  parseEther,
  parseUnits,
  publicActions,
  walletActions,
} from 'viem'
import { generatePrivateKey, privateKeyToAccount } from 'viem/accounts'
import { foundry } from 'viem/chains'
import { type SandboxInfo, startSandbox } from '../../../scripts/sandbox-process.ts'
import { startPrism, violationIn } from './prism.ts'
import { type Json, postJson } from './script.ts'

export const usdc = (amount: string) => parseUnits(amount, 6)
export const newAccount = () => privateKeyToAccount(generatePrivateKey())
const units = (amount: string) => String(usdc(amount))

export const transferData = (to: Address, amount: string) =>
  encodeFunctionData({ abi: erc20Abi, functionName: 'transfer', args: [to, usdc(amount)] })

export type Parties = { merchant: Address; payer: Address; amount: string }
export type Order = Parties & {
  kind?: 'one_time' | 'sponsored' | 'subscription'
  subscription?: string
  period_index?: number
}
/** Identifies a payment to `prepare` and `verify`. */
export type Settlement = {
  tx_hash: Hex
  intent?: string
  subscription?: string
  period_index?: number
}

export class Sandbox {
  /** viem on anvil itself, with no limits. Any address can send: none needs a key. */
  readonly client
  /** What Prism found since the last test ended. */
  readonly violations: string[] = []

  private constructor(
    readonly info: SandboxInfo,
    private checkedApiUrl: string,
    readonly stop: () => void,
  ) {
    const transport = http(info.anvil_url, { retryCount: 0, timeout: 60_000 })
    this.client = createTestClient({
      chain: foundry,
      mode: 'anvil',
      transport,
      pollingInterval: 100,
    })
      .extend(publicActions)
      .extend(walletActions)
  }

  static async start(): Promise<Sandbox> {
    const { info, stop } = await startSandbox()
    const openApiFile = process.env.PRISM_OPENAPI
    const prism = openApiFile ? await startPrism(openApiFile, info.api_url) : undefined
    return new Sandbox(info, prism?.url ?? info.api_url, () => {
      prism?.stop()
      stop()
    })
  }

  /** Calls 'prepare', 'resolve' or 'verify', through Prism when that is on. */
  async api(name: string, request: Json): Promise<{ status: number; body: Json }> {
    const response = await postJson(`${this.checkedApiUrl}/v1/refunds/${name}`, request)
    const body = await response.json()
    const violation = violationIn(response, body)
    if (violation) this.violations.push(`${name}: ${violation}`)
    return { status: response.status, body }
  }

  async control(name: string, request: Json): Promise<Json> {
    const response = await postJson(`${this.info.api_url}/sandbox/${name}`, request)
    if (!response.ok) throw new Error(`${name}: ${await response.text()}`)
    return response.json()
  }

  /** Adds USDC, and sets the ether balance. */
  async fund(address: Address, amount = '1000', ether = '10'): Promise<void> {
    await this.control('fund', { address, amount: units(amount), wei: String(parseEther(ether)) })
  }

  /** Leaves each payer's balance as it was. */
  async payAll(orders: Order[], { oneReceipt = false } = {}): Promise<Settlement[]> {
    const payments = orders.map((order) => ({ ...order, amount: units(order.amount) }))
    return (await this.control('pay', { payments, one_receipt: oneReceipt })).settlements
  }

  async pay(order: Order): Promise<Settlement> {
    return (await this.payAll([order]))[0]
  }

  /** Returns the refund token. */
  async prepare(settlement: Settlement, amount: string): Promise<string> {
    const { body } = await this.api('prepare', { ...settlement, amount: units(amount) })
    if (!body.refund_token) throw new Error(`prepare: ${JSON.stringify(body)}`)
    return body.refund_token
  }

  /** Returns verify's body, errors included, as a shop's relay does. */
  async verify(settlement: Settlement, amount: string, refundTxHash: string): Promise<Json> {
    const refund = { refund_amount: units(amount), refund_tx_hash: refundTxHash }
    return (await this.api('verify', { ...settlement, ...refund })).body
  }

  /** A refund token for any terms, with no payment behind it. */
  async token(terms: Parties & { seconds?: number }): Promise<string> {
    return (await this.control('token', { ...terms, amount: units(terms.amount) })).refund_token
  }

  /** A 2-of-3 Safe. */
  async createSafe(): Promise<Address> {
    return (await this.control('safe', {})).address
  }

  executeInSafe(safe: Address, { to, data }: { to: Address; data: Hex }) {
    const executed = this.control('safe/execute', { safe, to, data })
    return executed as Promise<{ tx_hash: Hex; safe_tx_hash: Hex }>
  }

  /** A plain transfer, as from another device. Returns its hash once it is mined. */
  async transfer(from: Address, to: Address, amount: string): Promise<Hex> {
    const data = transferData(to, amount)
    const hash = await this.client.sendTransaction({ account: from, to: this.info.usdc, data })
    await this.client.waitForTransactionReceipt({ hash })
    return hash
  }

  balanceOf(owner: Address): Promise<bigint> {
    const call = { abi: erc20Abi, functionName: 'balanceOf', args: [owner] } as const
    return this.client.readContract({ ...call, address: this.info.usdc })
  }

  /** Needs `ownChain`. */
  async skipTime(seconds: number): Promise<void> {
    await this.client.increaseTime({ seconds })
    await this.client.mine({ blocks: 1 })
  }

  /** Transactions wait in the pool until `resumeMining`, which also runs after every test. */
  async pauseMining(): Promise<void> {
    await this.control('mining', { on: false })
  }

  async resumeMining(): Promise<void> {
    await this.control('mining', { on: true })
  }
}
