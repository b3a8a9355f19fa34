// What the package's specs share: a shop's page with the built package in it.
import type { Page } from '@playwright/test'
import { test as base, type Json, type Refund } from '../support/index.ts'

export * from '../support/index.ts'

type Fixtures = {
  /** The options that name the sandbox. */
  sandboxOptions: { network: 'sandbox'; sandboxApiUrl: string }
  /**
   * Loads the shop. Its page gets the globals `lib` (the package), `base` (`sandboxOptions`), `slot`
   * (an element), and `until(refund, test)`, which resolves with the first state that passes.
   */
  openShop: () => Promise<void>
}

export const test = base.extend<Fixtures>({
  sandboxOptions: ({ network }, use) => use({ network: 'sandbox', sandboxApiUrl: network.url }),
  openShop: ({ page, shop, sandboxOptions }, use) =>
    use(async () => {
      await page.goto(shop.url)
      await page.evaluate(async (base) => {
        const lib = await import(`${location.origin}/pkg/index.js`)
        const until = (refund, passes) =>
          new Promise((resolve) => refund.subscribe((state) => passes(state) && resolve(state)))
        Object.assign(window, { lib, base, until, slot: document.querySelector('#refund') })
      }, sandboxOptions)
    }),
})

/** Mounts the card in the shop's page, as the global `refund`. */
export function mount(page: Page, { token }: Pick<Refund, 'token'>, options: Json = {}) {
  return page.evaluate(
    async (options) => {
      window.refund = await lib.mountRefund(slot, { ...base, ...options })
    },
    { token, ...options },
  )
}
