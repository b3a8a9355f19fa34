// The refund card, as its user sees it. Locators reach into its shadow root.
import { expect, type Page } from '@playwright/test'
import type { Json } from './script.ts'

export const card = (page: Page) => page.locator('[data-status]').first()

export const sendButton = (page: Page) => page.getByRole('button', { name: /^Send refund/ })

export async function expectStatus(page: Page, status: string | RegExp): Promise<void> {
  await expect(card(page)).toHaveAttribute('data-status', status)
}

export async function connect(page: Page, walletName = 'MetaMask'): Promise<void> {
  await page.getByRole('button', { name: `Connect ${walletName}` }).click()
}

export async function connectAndSend(page: Page, walletName?: string): Promise<void> {
  await connect(page, walletName)
  await sendButton(page).click()
}

export const part = (page: Page, name: string) => page.locator(`[part~=${name}]`)

export const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name })

export async function expectNotice(page: Page, code: string): Promise<void> {
  await expect(part(page, 'card')).toHaveAttribute('data-notice', code)
}

/** The transfer is on chain. Waiting for it to settle would add six seconds and prove no more. */
export async function expectPaid(page: Page, txHash?: string): Promise<void> {
  await expectStatus(page, /^(confirming|refunded)$/)
  if (txHash) await expect(part(page, 'hash')).toHaveText(txHash)
}

/** No route that could move money is on offer. */
export async function expectNoWayToSend(page: Page): Promise<void> {
  const routes = button(page, /^(Send refund|Send from a Safe|Continue on your phone)/)
  await expect(routes.and(page.locator(':not([aria-disabled])'))).toHaveCount(0)
}

async function openRecovery(page: Page): Promise<void> {
  const closed = page.locator('[part=recovery]:not([open]) summary')
  await expect(part(page, 'recovery')).toBeVisible()
  if (await closed.count()) await closed.click()
}

export async function pasteHash(page: Page, text: string): Promise<void> {
  await openRecovery(page)
  await page.getByLabel('Transaction hash or explorer link').fill(text)
  await button(page, 'Check this transaction').click()
}

export async function confirmNothingPending(page: Page): Promise<void> {
  await openRecovery(page)
  await page.getByLabel('nothing is pending').check()
  await button(page, 'Search again').click()
}

export async function markDifferent(page: Page): Promise<void> {
  await page.getByLabel('the customer is owed both').check()
  await button(page, 'This is a different refund').click()
}

/** As when the merchant comes back to the tab, which makes the card read the chain at once. */
export async function returnToTab(page: Page): Promise<void> {
  await page.evaluate(`document.dispatchEvent(new Event('visibilitychange', { bubbles: true }))`)
}

/** From the moment that the wallet had the request, no state may say that nothing was paid. */
export function expectNeverCalledUnpaid(states: Json[]): void {
  const asked = states.findIndex(({ status }) => status === 'signing')
  expect(asked).toBeGreaterThan(-1)
  const since = states.slice(asked).filter(({ id }) => id === states[asked].id)
  expect(since.filter((state) => state.status === 'failed' || state.moneyMoved === 'no')).toEqual(
    [],
  )
}
