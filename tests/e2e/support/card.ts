// The refund card, as its user sees it. Locators reach into its shadow root.
import { expect, type Page } from '@playwright/test'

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
