// `mountHostedRefund` as one route of a checkout that has others.
import { confirmed, sent } from '../support/plugin.ts'
import { startShop } from '../support/shop.ts'
import { test as base, card, connectAndSend, expect, expectStatus } from './support.ts'

const PAGE = `<!doctype html><html lang="en"><title>Checkout</title><link rel="icon" href="data:,">
<main></main><script type="module" src="router.js"></script>`

const router = (options: object) => `
  const main = document.querySelector('main')
  let refund
  sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1
  async function route() {
    refund?.destroy()
    main.replaceChildren()
    if (!/^#\\/(refund|resume)\\//.test(location.hash)) return main.append('Pay for ' + location.hash)
    const { mountHostedRefund } = await import('/pkg/hosted.js')
    const element = main.appendChild(document.createElement('div'))
    window.mount = () => mountHostedRefund(element, ${JSON.stringify(options)})
    try {
      window.refund = refund = await mount()
    } catch (error) {
      main.append(error.code)
    }
  }
  addEventListener('hashchange', route)
  route()`

const test = base.extend<{ checkout: string }>({
  checkout: async ({ sandboxOptions }, use) => {
    const server = await startShop()
    Object.assign(server.files, { 'index.html': PAGE, 'router.js': router(sandboxOptions) })
    await use(`${server.url}/`)
    server.close()
  },
})

test("the refund route pays, and tells the shop in P2Flux's messages", async ({
  page,
  shop,
  checkout,
  newRefund,
  wallet,
}) => {
  const { token, settlement } = await newRefund()
  const { popup, result, messages } = await shop.open(page, { url: checkout, token, settlement })
  await connectAndSend(popup)
  expect(await result()).toMatchObject({ status: 'refunded', txHash: wallet.sent[0] })
  await expect
    .poll(async () => (await messages()).filter(({ tx_hash }) => tx_hash))
    .toEqual([sent(wallet.sent[0]), confirmed(wallet.sent[0])])

  await popup.evaluate(() => location.assign(`#/resume/${refund.state.id}`))
  await expectStatus(popup, 'refunded')
})

test('other routes load none of it, and the router comes and goes with no reload', async ({
  page,
  checkout,
  newRefund,
}) => {
  const { token } = await newRefund()
  const requests = []
  page.on('request', (request) => requests.push(request.url()))
  await page.goto(`${checkout}#/pay/1`)
  await expect(page.locator('main')).toHaveText('Pay for #/pay/1')
  expect(requests.filter((url) => url.includes('/pkg/'))).toEqual([])

  await page.goto(`${checkout}#/refund/${token}`)
  await expectStatus(page, 'review')
  // The card that this replaces must let go of the fragment too.
  await page.evaluate('mount().then((second) => second.destroy())')
  await page.evaluate('location.hash = "#/pay/2"')
  await expect(page.locator('main')).toHaveText('Pay for #/pay/2')
  await page.goBack()
  await expectStatus(page, 'review')
  expect(await page.evaluate('sessionStorage.loads')).toBe('1')
})

test('with no router to destroy it, a new fragment reloads the page', async ({
  page,
  shop,
  sandboxOptions,
  newRefund,
}) => {
  const [first, second] = [await newRefund(), await newRefund({ refund: '4.00' })]
  shop.files['index.html'] = PAGE
  shop.files['router.js'] = router(sandboxOptions).replace(/addEventListener.*/, '')
  await page.goto(`${shop.url}/#/refund/${first.token}`)
  await expect(card(page)).toContainText('2.50 USDC')
  await page.evaluate((token) => location.assign(`#/refund/${token}`), second.token)
  await expect(card(page)).toContainText('4.00 USDC')
})

test('it refuses to run in a frame', async ({ page, shop, checkout, newRefund }) => {
  const { token } = await newRefund()
  shop.files['index.html'] = `<iframe src="${checkout}#/refund/${token}"></iframe>`
  await page.goto(shop.url)
  await expect(page.frameLocator('iframe').locator('main')).toHaveText('framed')
})
