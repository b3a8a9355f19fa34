// The back end of the test wallet. It approves everything unless a test scripts otherwise.
import { randomUUID } from 'node:crypto'
import { fileURLToPath } from 'node:url'
import type { BrowserContext } from '@playwright/test'
import { buildSync } from 'esbuild'
import { type Hex, type LocalAccount, toHex } from 'viem'
import type { Sandbox } from './sandbox.ts'
import { type Call, callNode, type Json, RpcError, Script } from './script.ts'

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url))
let inPageCode: string | undefined

function bundle(): string {
  inPageCode ??= buildSync({
    entryPoints: [here('wallet-in-page.ts')],
    inject: [here('wallet-shims.ts')],
    define: { global: 'globalThis' },
    globalName: 'wallet',
    bundle: true,
    minify: true,
    write: false,
  }).outputFiles[0].text
  return inPageCode
}

export class Wallet extends Script {
  chainId: number
  /** Switching to any other chain fails with 4902 until it is added. */
  knownChains: Set<number>
  /** Whether the site may see the account without asking. */
  connected = false
  /** The transactions that this wallet has broadcast. */
  readonly sent: Hex[] = []
  #channel = `wallet${randomUUID()}`
  #contexts: BrowserContext[] = []

  constructor(
    private sandbox: Sandbox,
    public account: LocalAccount,
    readonly name = 'MetaMask',
  ) {
    super((call) => this.#answerHonestly(call))
    this.chainId = sandbox.info.chain_id
    this.knownChains = new Set([1, this.chainId])
  }

  /** The transactions that it was asked to send, whatever became of them. */
  get sendRequests(): Json[] {
    return this.callsTo('eth_sendTransaction').map(({ params }) => params[0])
  }

  /** Appears in every page that the context loads from now on. */
  async install(context: BrowserContext, { announce = true, setGlobal = true } = {}) {
    this.#contexts.push(context)
    await context.exposeFunction(this.#channel, (call: Call) => this.#reply(call))
    const options = JSON.stringify({ channel: this.#channel, name: this.name, announce, setGlobal })
    await context.addInitScript(`(() => { ${bundle()}; wallet.install(${options}) })()`)
  }

  /** Signs and broadcasts. `overrides` are viem's, such as `nonce` and fees for a replacement. */
  async send({ to, data, value }: Json, overrides: Json = {}): Promise<Hex> {
    const transaction = { account: this.account, to, data, value: BigInt(value ?? 0), ...overrides }
    const hash = await this.sandbox.client.sendTransaction(transaction)
    this.sent.push(hash)
    return hash
  }

  async changeAccount(account: LocalAccount): Promise<void> {
    this.account = account
    await this.#notify('metamask_accountsChanged', this.#accounts())
  }

  async changeChain(chainId: number): Promise<void> {
    this.chainId = chainId
    await this.#notify('metamask_chainChanged', this.#chain())
  }

  async disconnect(): Promise<void> {
    this.connected = false
    await this.#notify('metamask_accountsChanged', [])
  }

  #accounts() {
    return this.connected ? [this.account.address.toLowerCase()] : []
  }

  #chain() {
    return { chainId: toHex(this.chainId), networkVersion: `${this.chainId}`, isConnected: true }
  }

  async #notify(method: string, params: Json): Promise<void> {
    const code = `window['${this.#channel}Notify']?.(${JSON.stringify({ method, params })})`
    const pages = this.#contexts.flatMap((context) => context.pages())
    // A page that is closing or reloading misses the event, as it would with a real wallet.
    await Promise.allSettled(pages.map((page) => page.evaluate(code)))
  }

  async #reply({ method, params }: Call) {
    if (method === 'metamask_getProviderState') {
      return { result: { ...this.#chain(), accounts: this.#accounts(), isUnlocked: true } }
    }
    try {
      return { result: await this.answer({ method, params }) }
    } catch (error) {
      return {
        error: (error instanceof RpcError ? error : new RpcError(-32603, `${error}`)).toJSON(),
      }
    }
  }

  async #answerHonestly({ method, params }: Call): Promise<Json> {
    switch (method) {
      case 'eth_chainId':
        return toHex(this.chainId)
      case 'eth_accounts':
        return this.#accounts()
      case 'eth_requestAccounts':
      case 'wallet_requestPermissions':
        this.connected = true
        await this.changeAccount(this.account)
        if (method === 'eth_requestAccounts') return this.#accounts()
        return [{ parentCapability: 'eth_accounts' }]
      case 'wallet_addEthereumChain':
        this.knownChains.add(Number(params[0].chainId))
        return this.#switchChain(Number(params[0].chainId))
      case 'wallet_switchEthereumChain':
        return this.#switchChain(Number(params[0].chainId))
      case 'eth_sendTransaction':
        if (!this.#accounts().includes(params[0].from.toLowerCase())) {
          throw new RpcError(4100, 'The requested account has not been authorized by the user.')
        }
        if (this.chainId !== this.sandbox.info.chain_id) {
          throw new RpcError(-32603, `The test wallet has no node for chain ${this.chainId}.`)
        }
        return this.send(params[0])
      default:
        return callNode(this.sandbox.info.rpc_url, { method, params })
    }
  }

  async #switchChain(chainId: number): Promise<null> {
    if (!this.knownChains.has(chainId)) throw new RpcError(4902, 'Unrecognized chain ID.')
    await this.changeChain(chainId)
    return null
  }
}
