// What a real shop leaves to the world, played on the sandbox: customers, and a Safe's signers.
import { type Address, createPublicClient, erc20Abi, http } from 'viem'
import { generatePrivateKey, privateKeyToAddress } from 'viem/accounts'
import type { SandboxInfo } from '../../../scripts/sandbox-process.ts'
import { type Books, type Order, Refusal } from './books.ts'

const USDC = 1_000_000n

export class Stage {
  constructor(
    private books: Books,
    private sandbox: SandboxInfo,
  ) {}

  async open(merchant: Address): Promise<void> {
    const safe: Address = (await this.#control('safe', {})).address
    await Promise.all([this.fund(merchant), this.fund(safe)])
    await this.sell('Espresso machine', 640n * USDC, safe, { paidToSafe: true })
    await this.sell('Beans of the month', 19n * USDC, merchant, { kind: 'subscription' })
    await this.sell('Ceramic mug', 12_500_000n, merchant, { kind: 'sponsored' })
    await this.sell('Pour-over coffee set', 48n * USDC, merchant)
  }

  /** A full refund is more than the merchant received, since P2Flux keeps its fee. */
  async fund(address: Address): Promise<void> {
    await this.#control('fund', { address, amount: String(100n * USDC) })
  }

  async sell(
    item: string,
    price: bigint,
    merchant: Address,
    { kind = 'one_time', paidToSafe = false } = {},
  ): Promise<void> {
    const payer = privateKeyToAddress(generatePrivateKey())
    const payments = [{ kind, payer, merchant, amount: String(price) }]
    const [settlement] = (await this.#control('pay', { payments })).settlements
    this.books.add({ item, price, merchant, payer, paidToSafe, settlement })
  }

  /** Executes a Transaction Builder file from the order's Safe. */
  async signAndExecute(order: Order, file: string): Promise<void> {
    await this.#control('safe/execute', { safe: order.merchant, ...transactionIn(file) })
  }

  balanceOf(owner: Address): Promise<bigint> {
    const client = createPublicClient({ transport: http(this.sandbox.rpc_url) })
    const call = { abi: erc20Abi, functionName: 'balanceOf', args: [owner] } as const
    return client.readContract({ ...call, address: this.sandbox.usdc })
  }

  async #control(name: string, request: object) {
    const response = await fetch(`${this.sandbox.api_url}/sandbox/${name}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(request),
    })
    const answer = await response.json()
    if (!response.ok) throw new Refusal(`The sandbox refused: ${answer.message}`)
    return answer
  }
}

function transactionIn(file: string): { to: string; data: string } {
  try {
    const [{ to, data }] = JSON.parse(file).transactions
    return { to, data }
  } catch {
    throw new Refusal('That is not the file that “Send from a Safe” downloads.')
  }
}
