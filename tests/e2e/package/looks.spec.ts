// The embedded card's styles and wording, in pages that are not kind to it.
import type { Page } from '@playwright/test'
import { WORDING } from '../../../src/ui/wording.ts'
import { connectAndSend, expect, expectStatus, mount, part, sendButton, test } from './support.ts'

test('custom properties and ::part restyle the card', async ({
  page,
  wallet,
  newRefund,
  openShop,
}) => {
  wallet.connected = true
  await openShop()
  await page.addStyleTag({
    content: `
      main { --refund-accent: rgb(1, 2, 3); --refund-on-accent: rgb(4, 5, 6);
        --refund-surface: rgb(7, 8, 9); --refund-text: rgb(10, 11, 12); --refund-radius: 3px;
        --refund-font: serif; --refund-font-size: 20px; --refund-width: 600px }
      #refund::part(amount) { text-decoration: underline }
      #refund::part(retry) { display: block !important }`,
  })
  await mount(page, await newRefund())
  await page.evaluate('refund.setProvider(ethereum)')
  await expect(sendButton(page)).toHaveCSS('background-color', 'rgb(1, 2, 3)')
  await expect(sendButton(page)).toHaveCSS('color', 'rgb(4, 5, 6)')
  for (const [property, value] of Object.entries({
    'background-color': 'rgb(7, 8, 9)',
    color: 'rgb(10, 11, 12)',
    'border-radius': '3px',
    'font-family': 'serif',
    'font-size': '20px',
    width: '600px',
  })) {
    await expect(part(page, 'card')).toHaveCSS(property, value)
  }
  await expect(part(page, 'amount')).toHaveCSS('text-decoration-line', 'underline')
  await expect(part(page, 'retry')).toBeHidden()
})

/** Every computed style of every element in the card. */
const computedStyles = (page: Page) =>
  page.evaluate(() =>
    [...slot.shadowRoot.querySelectorAll('*')].flatMap((element) => {
      const style = getComputedStyle(element)
      return [...style].map((name) => `${element.part} ${name}: ${style.getPropertyValue(name)}`)
    }),
  )

test("the page's own styles change nothing in the card", async ({ page, newRefund, openShop }) => {
  await openShop()
  await mount(page, await newRefund())
  await page.evaluate('until(refund, ({ notice }) => notice.code === "wallet_missing")')
  await expect(part(page, 'footer')).toContainText('Searched')
  await page.evaluate(() => {
    // A still copy, so that the clock and the chain change nothing between the two readings.
    const copy = slot.shadowRoot.firstElementChild.cloneNode(true)
    refund.destroy()
    slot.shadowRoot.append(copy)
  })
  const before = new Set(await computedStyles(page))
  await page.addStyleTag({
    content: `
      * { font: italic bold 40px / 3 cursive !important; color: red !important;
        letter-spacing: 9px !important; text-transform: uppercase !important;
        text-align: right !important; white-space: nowrap !important; cursor: wait !important;
        box-sizing: content-box !important;
        --text: red; --surface: red; --accent: red; --tone: red; --radius: 0 }
      section, p, button, code, dl, h2, [part] { display: none !important }
      [hidden] { display: block !important }`,
  })
  expect((await computedStyles(page)).filter((style) => !before.has(style))).toEqual([])
})

test('a refund completes under a strict CSP with Trusted Types', async ({
  page,
  wallet,
  newRefund,
  openShop,
  shop,
  network,
}) => {
  shop.files['index.html'] = '<!doctype html><link rel="icon" href="data:,"><div id="refund"></div>'
  shop.headers['content-security-policy'] = [
    "default-src 'none'",
    "script-src 'self' 'wasm-unsafe-eval'",
    'img-src data:',
    `connect-src ${network.url}`,
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; ')
  await openShop()
  await page.evaluate(() => {
    window.violations = []
    addEventListener('securitypolicyviolation', (event) => violations.push(event.violatedDirective))
  })
  const refund = await newRefund()
  await mount(page, refund, { settlement: refund.settlement })
  await connectAndSend(page)
  await expectStatus(page, 'refunded')
  await expect(part(page, 'card')).toHaveCSS('border-radius', '14px')
  expect(wallet.sent).toHaveLength(1)
  expect(await page.evaluate('violations')).toEqual([])
})

test("without 'wasm-unsafe-eval', the error says so", async ({ page, openShop, shop }) => {
  shop.headers['content-security-policy'] = "script-src 'self'"
  await openShop()
  await expect(mount(page, { token: 'p2refund1.x' })).rejects.toThrow("'wasm-unsafe-eval'")
})

const everyMessage = (text: (key: string) => string) =>
  Object.fromEntries(Object.keys(WORDING).map((key) => [key, text(key)]))

test('messages replace every string, as text', async ({ page, wallet, newRefund, openShop }) => {
  const refund = await newRefund()
  await openShop()
  await page.evaluate(() => {
    window.texts = new Set()
    slot.addEventListener('refund:change', () => {
      const walker = document.createTreeWalker(slot.shadowRoot, NodeFilter.SHOW_TEXT)
      while (walker.nextNode()) texts.add(walker.currentNode.data)
    })
  })
  const messages = everyMessage((key) => `<i>${key}</i>`)
  await mount(page, refund, { messages, settlement: refund.settlement })
  await part(page, 'connect').click()
  await part(page, 'send').click()
  await expectStatus(page, 'refunded')
  expect(await page.evaluate('refund.state.notice.message')).toBe('<i>refunded_verified</i>')

  const { terms, network } = await page.evaluate('refund.state')
  // Without the messages, the countdown and dates, only the refund's own facts are left.
  const rest = (await page.evaluate('[...texts]'))
    .map((text) => text.replace(/<i>\w+<\/i>|^\d+:\d\d$|\w+ \d+, \d{4}.*/g, '').trim())
    .filter(Boolean)
  expect(new Set(rest)).toEqual(
    new Set(['2.50 USDC', terms.payer, terms.merchant, network.label, wallet.sent[0]]),
  )
})

for (const text of ['', '0.01 USDC to 0x0000']) {
  test(`payer and amount stay when every message is "${text}"`, async ({
    page,
    wallet: _,
    newRefund,
    openShop,
    payer,
  }) => {
    await openShop()
    await mount(page, await newRefund(), { messages: everyMessage(() => text) })
    await part(page, 'connect').click()
    await expect(part(page, 'send')).toHaveText(`${text} 2.50 USDC`)
    await expect(part(page, 'amount')).toHaveText('2.50 USDC')
    await expect(part(page, 'payer')).toHaveText(payer.address)
    for (const name of ['send', 'amount', 'payer']) await expect(part(page, name)).toBeVisible()
  })
}
