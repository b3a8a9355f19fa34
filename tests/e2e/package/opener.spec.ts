// `openRefund`: against our hosted page, and against a page that posts what the test tells it to.
import type { Page } from '@playwright/test'
import { confirmed, sent } from '../support/plugin.ts'
import {
  test as base,
  card,
  connectAndSend,
  expect,
  expectStatus,
  type Json,
  sendButton,
} from './support.ts'

const TOKEN = 'p2refund1.k1.a+b'
const [HASH, OTHER_HASH] = ['a', 'b'].map((digit) => `0x${digit.repeat(64)}`)
const PUPPET = `<!doctype html><script>
  window.heard = []
  addEventListener('message', ({ data }) => heard.push(data))
</script>`

const test = base.extend<{ open: (options: Json, more?: string) => Promise<Page> }>({
  /** Clicks a button that calls `openRefund`. `more` is the source of further options. */
  open: ({ page, shop, site }, use) =>
    use(async (options, more = '{}') => {
      await page.goto(shop.url)
      await page.evaluate(`import('/pkg/opener.js').then(({ openRefund }) => {
    window.changes = []
    document.querySelector('#open').onclick = () => {
      const onChange = (change) => changes.push(change)
      window.refund = openRefund({ ...${JSON.stringify({ url: site.url, ...options })}, onChange, ...${more} })
      window.outcome = refund.result.catch(({ code, message }) => ({ code, message }))
    }
  })`)
      const [popup] = await Promise.all([page.waitForEvent('popup'), page.click('#open')])
      return popup
    }),
})

const post = (from: Page, message: Json) =>
  from.evaluate((message) => opener.postMessage(message, '*'), message)

test('the popup opens inside the click, and gets the token when it comes', async ({
  page,
  open,
  newRefund,
}) => {
  const { token } = await newRefund()
  const later = '{ token: new Promise((resolve) => { window.give = resolve }) }'
  const popup = await open({ reference: 'Order 9' }, later)
  expect(popup.url()).toBe('about:blank')
  await page.evaluate((token) => give(token), token)
  await expectStatus(popup, 'review')
  await expect(card(popup)).toContainText('Order 9')
  expect(JSON.stringify(await page.evaluate('messages'))).not.toContain(token)
})

for (const [name, ending, message] of [
  ['rejects', "reject(new Error('Already refunded.'))", 'Already refunded.'],
  ['gives a subscription token', "resolve('p2s2.secret')", '"token" must be a refund token'],
]) {
  test(`a token promise that ${name} closes the popup, and rejects the result`, async ({
    page,
    open,
  }) => {
    await page.clock.install()
    const later = `{ token: new Promise((resolve, reject) => { window.end = () => ${ending} }) }`
    const popup = await open({}, later)
    await Promise.all([popup.waitForEvent('close'), page.evaluate('end()')])
    expect((await page.evaluate('outcome')).message).toContain(message)
    await page.clock.runFor(2000)
    expect(await page.evaluate('changes')).toEqual([])
  })
}

test('a blocked popup is a clear error', async ({ page, shop, site }) => {
  // Playwright turns the popup blocker off; a sandboxed page is refused in the same way.
  shop.headers['content-security-policy'] = 'sandbox allow-scripts allow-same-origin'
  await page.goto(shop.url)
  const error = await page.evaluate(
    async (options) => {
      const { openRefund } = await import(`${location.origin}/pkg/opener.js`)
      try {
        openRefund(options)
      } catch ({ code, message }) {
        return { code, message }
      }
    },
    { url: site.url, token: TOKEN },
  )
  expect(error).toEqual({ code: 'popup_blocked', message: expect.stringContaining('Allow popups') })
})

test('a popup that closes with the wallet asking is unknown', async ({
  page,
  open,
  newRefund,
  wallet,
}) => {
  const { token } = await newRefund()
  wallet.hold('eth_sendTransaction')
  const popup = await open({ token })
  await connectAndSend(popup)
  await expect.poll(() => page.evaluate('changes.at(-1)?.status')).toBe('signing')
  await popup.close()
  const unknown = { status: 'unknown', moneyMoved: 'maybe', txHash: null, id: expect.any(String) }
  expect(await page.evaluate('outcome')).toEqual(unknown)
  expect(await page.evaluate('changes.at(-1)')).toEqual(unknown)
})

test('close() is unknown too, even before the token has come', async ({ page, open }) => {
  await open({}, '{ token: new Promise(() => {}) }')
  await page.evaluate('refund.close()')
  expect(await page.evaluate('outcome')).toMatchObject({ status: 'unknown', moneyMoved: 'maybe' })
})

test("under the shop's opener policy, the popup is heard or else unknown", async ({
  page,
  open,
  shop,
  newRefund,
}) => {
  const options = { token: (await newRefund()).token }
  shop.headers['cross-origin-opener-policy'] = 'same-origin-allow-popups'
  await open(options)
  await expect.poll(() => page.evaluate('changes.at(-1)?.status')).toBe('review')

  shop.headers['cross-origin-opener-policy'] = 'same-origin'
  await open(options)
  expect(await page.evaluate('outcome')).toMatchObject({ status: 'unknown', moneyMoved: 'maybe' })
})

test('a popup that is cut off from a locking shop does not send as a bare link would', async ({
  openPopup,
  shop,
  newRefund,
  wallet,
}) => {
  shop.headers['cross-origin-opener-policy'] = 'same-origin'
  const { token } = await newRefund()
  const { popup } = await openPopup({ token, beforeSend: async () => false })
  await expect(popup.getByText('The shop is not answering')).toBeVisible()
  expect(await popup.evaluate('opener')).toBeNull()
  await expect(popup.getByRole('button', { name: /^(Send|Connect)/ })).toHaveCount(0)
  expect(wallet.sent).toEqual([])
})

test('a bad token ends refused', async ({ page, open }) => {
  await open({ token: TOKEN })
  expect(await page.evaluate('outcome')).toMatchObject({ status: 'refused', moneyMoved: 'no' })
})

test("P2Flux's plain messages are understood, and a confirmed refund stays so", async ({
  page,
  open,
  shop,
}) => {
  await page.clock.install()
  shop.files['checkout.html'] = PUPPET
  const popup = await open({ url: '/checkout.html', token: TOKEN })
  await popup.waitForURL(`${shop.url}/checkout.html#/refund/p2refund1.k1.a%2Bb`)
  await post(popup, { type: 'p2flux.ready' })
  await expect.poll(() => popup.evaluate('heard[0]?.type')).toBe('p2flux.hello')
  for (const junk of [null, 'text', sent('<b>')]) {
    await post(popup, junk)
  }
  await post(popup, sent(HASH))
  await post(popup, confirmed(HASH))
  await post(popup, sent(OTHER_HASH))
  await expect.poll(() => page.evaluate('messages.length')).toBe(7)
  await popup.close()
  await page.clock.runFor(2000)

  const refunded = { status: 'refunded', moneyMoved: 'yes', txHash: HASH, id: null }
  expect(await page.evaluate('outcome')).toEqual(refunded)
  expect(await page.evaluate('changes')).toEqual([
    { status: 'pending', moneyMoved: 'maybe', txHash: HASH, id: null },
    refunded,
  ])
})

test('a message from another window, or from the popup on another origin, is ignored', async ({
  page,
  open,
  shop,
}) => {
  shop.files['checkout.html'] = PUPPET
  const popup = await open({ url: `${shop.url}/checkout.html`, token: TOKEN })
  await popup.waitForURL(/refund/)
  const [other] = await Promise.all([
    page.waitForEvent('popup'),
    page.evaluate(() => void window.open('/checkout.html')),
  ])
  await other.waitForURL(/checkout/)
  await post(other, confirmed(HASH))

  const elsewhere = `${shop.url.replace('127.0.0.1', 'localhost')}/checkout.html`
  await popup.evaluate((url) => location.assign(url), elsewhere)
  await popup.waitForURL(elsewhere)
  await post(popup, { type: 'p2flux.ready' })
  await post(popup, confirmed(HASH))

  await expect.poll(() => page.evaluate('messages.length')).toBe(3)
  expect(await page.evaluate('changes')).toEqual([])
  expect(await popup.evaluate('heard')).toEqual([])
})

test('beforeSend is relayed: a fault or a no stops the send, and a yes lets it go', async ({
  page,
  open,
  newRefund,
  wallet,
}) => {
  const { token } = await newRefund()
  const answers = `[() => Promise.reject(new Error('down')), () => false, () => 'true', () => true]`
  const relay = `{ beforeSend: ((answers) => ({ id }) => (window.locked = id, answers.shift()()))(${answers}) }`
  const popup = await open({ token }, relay)
  await connectAndSend(popup)
  for (const words of ['did not confirm', 'stopped this send', 'did not confirm']) {
    await expect(popup.getByRole('alert')).toContainText(words)
    expect(wallet.sent).toEqual([])
    await sendButton(popup).click()
  }
  const id = await page.evaluate('locked')
  expect(await page.evaluate('outcome')).toMatchObject({ status: 'refunded', id })
  expect(wallet.sent).toHaveLength(1)
})

const MISMATCH = "{ error: 'REFUND_TRANSACTION_MISMATCH' }"

for (const [name, body, status, words] of [
  ['returns a mismatch', `return ${MISMATCH}`, 'attention', 'is not the refund'],
  ['throws a mismatch', `throw ${MISMATCH}`, 'attention', 'is not the refund'],
  [
    "throws the SDK's error",
    `throw Object.assign(new Error('private'), { raw: ${MISMATCH} })`,
    'attention',
    'is not the refund',
  ],
  ['keeps failing', "throw new Error('private')", 'refunded', 'verifier could not be asked'],
]) {
  test(`a relayed verify that ${name} ends ${status}`, async ({
    page,
    open,
    newRefund,
    wallet,
  }) => {
    const { token } = await newRefund()
    const relay = `{ async verify(hash) { window.asked = hash; ${body} } }`
    const popup = await open({ token }, relay)
    await connectAndSend(popup)
    expect(await page.evaluate('outcome')).toMatchObject({ status, txHash: wallet.sent[0] })
    expect(await page.evaluate('asked')).toBe(wallet.sent[0])
    await expect(card(popup)).toContainText(words)
    await expect(card(popup)).not.toContainText('private')
  })
}

test('a popup that is taken to another refund cannot lock or settle this order', async ({
  page,
  open,
  newRefund,
  wallet,
}) => {
  const [ours, other] = [await newRefund(), await newRefund({ refund: '4.00' })]
  const relay = '{ beforeSend: () => (window.locked = true) }'
  const popup = await open({ token: ours.token }, relay)
  await expect.poll(() => page.evaluate('changes.at(-1)?.status')).toBe('review')
  await popup.evaluate((url) => location.assign(url), other.url)
  await expect(card(popup)).toContainText('4.00 USDC')
  await connectAndSend(popup)
  await expect(card(popup)).toContainText('The shop stopped this send')
  expect(await page.evaluate('window.locked')).toBeUndefined()
  expect(await page.evaluate('new Set(changes.map(({ id }) => id)).size')).toBe(1)
  expect(wallet.sent).toEqual([])
})
