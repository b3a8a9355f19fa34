import { card, expect, test } from './support/index.ts'

test('the first requests start before the wasm has arrived, and are not repeated', async ({
  page,
  newRefund,
  network,
  payer,
}) => {
  const asked = () => [network.api.calls.length, network.node.callsTo('eth_chainId').length]
  const downloads: string[] = []
  await page.route('**/*.wasm', async (route) => {
    downloads.push(route.request().url())
    await expect.poll(asked).toEqual([1, 1])
    await route.continue()
  })
  await page.goto((await newRefund()).url)
  await expect(card(page)).toContainText(payer.address)
  await expect(card(page)).toContainText('No wallet found')
  expect(asked()).toEqual([1, 1])
  expect(downloads).toHaveLength(1)
})

test("a buyer who is sent on to the checkout is spared the refund's wasm", async ({
  page,
  site,
}) => {
  site.config.checkoutUrl = '/checkout/pay/'
  site.files['pay/index.html'] = 'The checkout'
  const asked: string[] = []
  page.on('request', (request) => asked.push(request.url()))
  await page.goto(`${site.url}#/pay/abc`)
  await expect(page.getByText('The checkout')).toBeVisible()
  expect(asked.filter((url) => url.includes('/assets/')).length).toBeGreaterThan(0)
  expect(asked.filter((url) => url.endsWith('.wasm'))).toEqual([])
})
