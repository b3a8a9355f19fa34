// The hosted page's settings, routes, and browsers that cannot run it.
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { root } from '../../scripts/shell.ts'
import { button, connect, expect, expectStatus, sendButton, test } from './support/index.ts'
import { expectAccessible } from './support/looks.ts'

test('a wrong config.js stops the page, and names the setting', async ({ page, site, network }) => {
  const good = { ...site.config }
  await page.goto(site.url)
  await expect(page.getByRole('main')).toContainText('This link names no refund')
  for (const [config, words] of [
    [undefined, 'config.js is missing'],
    [{}, '"network" must be'],
    [{ ...good, network: 'mainnet' }, '"network" must be'],
    [{ ...good, network: 'base' }, '"sandboxApiUrl" must be given with network'],
    [{ ...good, sandboxApiUrl: network.url.replace('//', '//me@') }, 'a loopback URL'],
    [{ ...good, apiUrl: network.url }, '"apiUrl" cannot be set'],
    [{ ...good, recipents: [] }, 'Unknown option "recipents"'],
    [{ ...good, recipients: ['0x12'] }, '"recipients" must be'],
    [{ ...good, rpcUrls: [] }, '"rpcUrls" must be'],
    [{ ...good, checkoutUrl: `${network.url}/pay/` }, '"checkoutUrl" must be'],
    [{ ...good, brand: { color: '#ffcc00' } }, '4.5:1 contrast'],
    [{ ...good, brand: { logo: `${network.url}/logo.svg` } }, '"logo" must be'],
  ]) {
    site.files['config.js'] = config && `window.__P2FLUX_CHECKOUT__ = ${JSON.stringify(config)}`
    await page.reload()
    await expect(page.getByRole('alert')).toContainText(words)
  }
  await expectAccessible(page)
  expect(network.node.calls).toEqual([])
})

test("the brand's name, logo and colour are shown", async ({ page, wallet, site, newRefund }) => {
  site.config.brand = { name: 'Kiln & <Co>', logo: 'logo.svg', color: '#0b6b3a' }
  site.files['logo.svg'] = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
  await page.goto((await newRefund()).url)
  await expect(page.locator('h1')).toHaveText('Kiln & <Co>')
  await expect(page.locator('h1 img')).toHaveJSProperty('naturalWidth', 9)
  await connect(page, wallet.name)
  await expect(sendButton(page)).toHaveCSS('background-color', 'rgb(11, 107, 58)')
})

test("the checkout's other routes are forwarded to it", async ({ page, site, newRefund }) => {
  site.config.checkoutUrl = '/checkout/pay/'
  site.files['pay/index.html'] = '<title>Pay</title>'
  await page.goto((await newRefund()).url)
  await expectStatus(page, 'review')
  await page.evaluate(`location.hash = '#/pay/p2f1.abc%2Bd'`)
  await expect(page).toHaveURL(`${site.url}pay/#/pay/p2f1.abc%2Bd`)
})

test('a new fragment shows the new refund alone', async ({ page, newRefund }) => {
  await page.goto((await newRefund()).url)
  await expect(page.getByRole('main')).toContainText('2.50 USDC')
  await page.goto((await newRefund({ refund: '7.00' })).url)
  await expect(page.getByRole('main')).toContainText('7.00 USDC')
  await expect(page.getByRole('main')).not.toContainText('2.50')
})

test('it refuses a frame, even where the host sends no policy', async ({
  page,
  shop,
  site,
  network,
  newRefund,
}) => {
  site.headers['content-security-policy'] = ''
  shop.files['index.html'] = `<iframe src="${(await newRefund()).url}"></iframe>`
  await page.goto(shop.url)
  await expect(page.frameLocator('iframe').getByRole('alert')).toContainText('inside another')
  expect(network.api.calls).toEqual([])
})

test('it says so when WebAssembly is off', async ({ page, newRefund }) => {
  await page.addInitScript('delete globalThis.WebAssembly')
  await page.goto((await newRefund()).url)
  await expect(page.getByRole('alert')).toContainText('WebAssembly is turned off')
})

test('a browser that is too old is not left loading', async ({ page, newRefund }) => {
  await page.addInitScript('delete AbortSignal.timeout')
  await page.goto((await newRefund()).url)
  await expect(page.getByRole('alert')).toContainText('Nothing has been sent')
})

test('it says so when the wasm does not load, and Retry recovers', async ({
  page,
  site,
  newRefund,
}) => {
  const wasm = readdirSync(join(root, 'dist/assets')).find((name) => /^refund-.*wasm$/.test(name))
  await page.goto((await newRefund()).url)
  for (const content of [undefined, '<!doctype html>']) {
    site.files[`assets/${wasm}`] = content
    await page.reload()
    await expect(page.getByRole('alert')).toContainText('The WebAssembly file did not load')
  }
  delete site.files[`assets/${wasm}`]
  site.headers['content-security-policy'] = "script-src 'self'"
  await page.reload()
  await expect(page.getByRole('alert')).toContainText('wasm-unsafe-eval')
  delete site.headers['content-security-policy']
  await button(page, 'Retry').click()
  await expectStatus(page, 'review')
})

test.describe(() => {
  test.use({ javaScriptEnabled: false })

  test('it says so when JavaScript is off', async ({ page, site }) => {
    await page.goto(site.url)
    expect(await page.getByRole('main').innerText()).toBe(
      'This page needs JavaScript. It has sent nothing.',
    )
  })
})
