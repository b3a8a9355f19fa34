// The fixtures that specs import. Each is started only for a test that names it.
import { type BrowserContext, test as base, expect, type Page } from '@playwright/test'
import type { LocalAccount } from 'viem'
import { type Site, serveHostedPage } from '../../../scripts/serve.ts'
import { Guard } from './guard.ts'
import { openFromPlugin } from './plugin.ts'
import { type SandboxProxy, startProxy } from './proxy.ts'
import { newAccount, type Order, Sandbox, type Settlement } from './sandbox.ts'
import type { Json } from './script.ts'
import { type Opened, type OpenOptions, type Shop, startShop } from './shop.ts'
import { Wallet } from './wallet.ts'

export * from './card.ts'
export * from './sandbox.ts'
export * from './script.ts'
export { expect, Wallet }

export type Refund = {
  token: string
  /** The hosted page's link, as a shop plugin opens it. */
  url: string
  /** The `settlement` option. */
  settlement: { txHash: string; intent?: string }
  /** The `verify` option. */
  verify: (refundTxHash: string) => Promise<unknown>
  /** For `sandbox.prepare`, to get a second token. */
  payment: Settlement
}

type Fixtures = {
  /** Set with `test.use` by tests that leave a mark on the chain: a jump in time, paused USDC. */
  ownChain: boolean
  /** A worker runs one test at a time, so no other test is using this chain. */
  sandbox: Sandbox
  /** Holds 1,000 USDC and 10 ETH. */
  merchant: LocalAccount
  /** Holds nothing, also after paying. */
  payer: LocalAccount
  /** MetaMask, with the merchant's account, on the right chain, not yet connected. */
  wallet: Wallet
  /** The page's API (`network.api`) and default node (`network.node`). Its `url` is `sandboxApiUrl`. */
  network: SandboxProxy
  /** A further node, for `site.config.rpcUrls`. */
  newNetwork: () => Promise<SandboxProxy>
  site: Site & { refundUrl(token: string): string }
  shop: Shop
  /** Loads the shop in `page`, and opens the hosted page from it with `openRefund`. */
  openPopup: (options: Omit<OpenOptions, 'url'>) => Promise<Opened>
  /** The same with P2Flux's messages alone. It answers `ready` with `hello`, unless that is null. */
  openAsPlugin: (url: string, hello?: Json) => Promise<Page>
  /** Pays 10.00 USDC and prepares a refund of 2.50, unless told otherwise. */
  newRefund: (order?: Partial<Order> & { refund?: string }) => Promise<Refund>
  /** Another browser profile, with its own storage and no wallet. */
  newProfile: () => Promise<BrowserContext>
  /** Every state that any card in this browser has shown, across tabs and reloads. */
  states: Json[]
  guard: Guard
}

export const test = base.extend<Fixtures, { sharedSandbox: Sandbox }>({
  ownChain: [false, { option: true }],
  sharedSandbox: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads dependencies from the pattern
    async ({}, use) => {
      const sandbox = await Sandbox.start()
      await use(sandbox)
      sandbox.stop()
    },
    { scope: 'worker', timeout: 120_000 },
  ],
  sandbox: async ({ sharedSandbox, ownChain }, use) => {
    const sandbox = ownChain ? await Sandbox.start() : sharedSandbox
    await use(sandbox)
    if (ownChain) sandbox.stop()
    else await sandbox.resumeMining()
    expect(sandbox.violations.splice(0), 'violations of the OpenAPI file').toEqual([])
  },
  // biome-ignore lint/correctness/noEmptyPattern: as above
  guard: async ({}, use) => {
    const guard = new Guard()
    await use(guard)
    expect(guard.faults).toEqual([])
  },
  context: async ({ context, guard }, use) => {
    guard.watch(context)
    await use(context)
  },
  states: async ({ context }, use) => {
    const states: Json[] = []
    await context.exposeFunction('noteState', (state: Json) => void states.push(state))
    await context.addInitScript(`addEventListener('refund:change', (e) => noteState(e.detail))`)
    await use(states)
  },
  newProfile: async ({ browser, guard }, use) => {
    const profiles: BrowserContext[] = []
    await use(async () => {
      const profile = await browser.newContext()
      guard.watch(profile)
      profiles.push(profile)
      return profile
    })
    await Promise.all(profiles.map((profile) => profile.close()))
  },
  merchant: async ({ sandbox }, use) => {
    const merchant = newAccount()
    await sandbox.fund(merchant.address)
    await use(merchant)
  },
  // biome-ignore lint/correctness/noEmptyPattern: as above
  payer: ({}, use) => use(newAccount()),
  wallet: async ({ sandbox, merchant, context }, use) => {
    const wallet = new Wallet(sandbox, merchant)
    await wallet.install(context)
    await use(wallet)
  },
  newNetwork: async ({ sandbox }, use) => {
    const proxies: SandboxProxy[] = []
    await use(async () => {
      const proxy = await startProxy(sandbox)
      proxies.push(proxy)
      return proxy
    })
    for (const proxy of proxies) proxy.close()
  },
  network: async ({ newNetwork }, use) => use(await newNetwork()),
  site: async ({ network }, use) => {
    const site = await serveHostedPage({ network: 'sandbox', sandboxApiUrl: network.url })
    const refundUrl = (token: string) => `${site.url}#/refund/${encodeURIComponent(token)}`
    await use(Object.assign(site, { refundUrl }))
    site.close()
  },
  // biome-ignore lint/correctness/noEmptyPattern: as above
  shop: async ({}, use) => {
    const shop = await startShop()
    await use(shop)
    shop.close()
  },
  openPopup: ({ page, shop, site }, use) =>
    use((options) => shop.open(page, { url: site.url, ...options })),
  openAsPlugin: ({ page, shop }, use) =>
    use(async (url, hello) => {
      await page.goto(shop.url)
      return openFromPlugin(page, url, hello)
    }),
  newRefund: ({ sandbox, site, merchant, payer }, use) =>
    use(async ({ refund = '2.50', ...order } = {}) => {
      const parties = { merchant: merchant.address, payer: payer.address }
      const payment = await sandbox.pay({ ...parties, amount: '10.00', ...order })
      const token = await sandbox.prepare(payment, refund)
      return {
        token,
        payment,
        url: site.refundUrl(token),
        settlement: { txHash: payment.tx_hash, ...(payment.intent && { intent: payment.intent }) },
        verify: (refundTxHash) => sandbox.verify(payment, refund, refundTxHash),
      }
    }),
})
