// `RefundCard` and `useRefund`, always under StrictMode.
import { join } from 'node:path'
import { buildSync } from 'esbuild'
import { createElement } from 'react'
import { renderToString } from 'react-dom/server'
import { RefundCard, useRefund } from 'usdc-refund/react'
import { root } from '../../../scripts/shell.ts'
import {
  test as base,
  card,
  connectAndSend,
  expect,
  expectStatus,
  part,
  sendButton,
} from './support.ts'

let bundle: string | undefined

const test = base.extend<{ openReact: () => Promise<void> }>({
  openReact: async ({ page, openShop }, use) => {
    bundle ??= buildSync({
      entryPoints: [join(root, 'tests/e2e/package/react-page.ts')],
      define: { 'process.env.NODE_ENV': '"development"' },
      bundle: true,
      logLevel: 'error',
      write: false,
    }).outputFiles[0].text
    const warnings = []
    page.on('console', (message) => {
      const isReacts = message.type() === 'error' && !message.text().startsWith('Failed to load')
      if (isReacts) warnings.push(message.text())
    })
    await use(async () => {
      await openShop()
      await page.addScriptTag({ content: bundle })
    })
    expect(warnings).toEqual([])
  },
})

test('it renders on the server without the token, hydrates, and refunds once', async ({
  page,
  wallet,
  newRefund,
  openReact,
  network,
  sandboxOptions,
}) => {
  const props = { token: (await newRefund()).token, className: 'wide' }
  const html = renderToString(createElement(RefundCard, { ...sandboxOptions, ...props }))
  expect(html).toBe('<div class="wide"></div>')
  const Status = () => `${useRefund({ ...sandboxOptions, token: props.token }).state}`
  expect(renderToString(createElement(Status))).toBe('null')

  await openReact()
  await page.evaluate(
    ({ html, props }) => {
      slot.innerHTML = html
      hydrate(RefundCard, { ...props, onChange: (state) => Object.assign(window, { state }) })
    },
    { html, props },
  )
  await connectAndSend(page)
  await expect.poll(() => page.evaluate('window.state?.status')).toBe('refunded')
  await expect(part(page, 'card')).toHaveCount(1)
  expect(network.api.callsTo('resolve')).toHaveLength(1)
  expect(wallet.sent).toHaveLength(1)
})

test('it idles without a token, restarts for a new one, and never shows the old terms', async ({
  page,
  newRefund,
  openReact,
  network,
}) => {
  const [first, second] = [await newRefund(), await newRefund({ refund: '4.00' })]
  await openReact()
  for (const token of [undefined, null, '']) {
    await page.evaluate((token) => render(Headless, { token, resume: token }), token)
    await expect(page.locator('output')).toHaveText('idle')
  }
  expect([...network.api.calls, ...network.node.calls]).toEqual([])

  for (const { token } of [first, second]) {
    await page.evaluate((token) => render(Headless, { token }), token)
    await expect(page.locator('output')).toHaveText('review')
  }
  const renders = await page.evaluate('renders')
  expect(renders).toContainEqual([second.token, '4.00'])
  expect(renders).not.toContainEqual([second.token, '2.50'])
  expect(network.api.callsTo('resolve')).toHaveLength(2)

  await page.evaluate(() => render(Headless, { token: null }))
  await expect(page.locator('output')).toHaveText('idle')
})

test('inline callbacks and a late provider restart nothing, and the newest callbacks run', async ({
  page,
  wallet,
  newRefund,
  openReact,
  network,
}) => {
  const { token, verify, settlement } = await newRefund()
  await page.exposeFunction('verify', verify)
  wallet.connected = true
  await openReact()
  await page.evaluate(
    ({ token, settlement }) => {
      window.calls = new Set()
      window.show = (turn, provider) =>
        render(RefundCard, {
          token,
          provider,
          settlement: { ...settlement },
          messages: { retry: 'Again' },
          beforeSend: () => Boolean(calls.add(`beforeSend ${turn}`)),
          verify: (hash) => calls.add(`verify ${turn}`) && verify(hash),
        })
      show(1, null)
    },
    { token, settlement },
  )
  await expect(part(page, 'connect')).toBeVisible()
  await page.evaluate('show(2, ethereum)')
  await expect(sendButton(page)).toBeEnabled()
  await page.evaluate('show(3, ethereum)')
  await sendButton(page).click()
  await expectStatus(page, 'refunded')
  expect(await page.evaluate('[...calls]')).toEqual(['beforeSend 3', 'verify 3'])
  expect(network.api.callsTo('resolve')).toHaveLength(1)
})

test('a provider that is written inline stays one wallet', async ({
  page,
  wallet,
  newRefund,
  openReact,
}) => {
  const { token } = await newRefund()
  wallet.connected = true
  await openReact()
  await page.evaluate((token) => render(Headless, { token, wrap: ethereum.request }), token)
  await expect.poll(() => page.evaluate('hook.state?.actions')).toContain('send')
  expect(await page.evaluate('hook.refund.send()')).toBe(true)
  await expect(page.locator('output')).toHaveText('refunded')
  expect(await page.evaluate('walletsInUse.size')).toBe(1)
})

test('after a reload, resume picks the refund up, and cannot send', async ({
  page,
  wallet,
  newRefund,
  openReact,
  sandbox,
}) => {
  const { token } = await newRefund()
  await openReact()
  await page.evaluate((token) => {
    render(RefundCard, { token, onChange: ({ id }) => sessionStorage.setItem('id', id) })
  }, token)
  await sandbox.pauseMining()
  await connectAndSend(page)
  await expectStatus(page, 'pending')

  await openReact()
  await page.evaluate(() => render(RefundCard, { token: null, resume: sessionStorage.id }))
  await expectStatus(page, 'pending')
  await expect(sendButton(page)).toBeHidden()
  await sandbox.resumeMining()
  await expectStatus(page, 'refunded')
  await expect(card(page)).toContainText(wallet.sent[0])
  expect(wallet.sent).toHaveLength(1)
})

test('unmounting destroys the refund', async ({ page, wallet, newRefund, openReact }) => {
  const { token } = await newRefund()
  wallet.connected = true
  await openReact()
  await page.evaluate((token) => render(Headless, { token, provider: ethereum }), token)
  await expect.poll(() => page.evaluate('hook.state?.actions')).toContain('send')
  expect(await page.evaluate('unmount(), hook.refund.send()')).toBe(false)
  expect(await page.evaluate('ethereum.listenerCount("accountsChanged")')).toBe(0)
})

test('wasm that does not load is an error value, and an alert in the card', async ({
  page,
  openReact,
}) => {
  const props = { token: 'p2refund1.x', wasmUrl: '/missing.wasm' }
  await openReact()
  await page.evaluate((props) => render(Headless, props), props)
  await expect(page.locator('output')).toHaveText('wasm_load_failed')
  await page.evaluate((props) => render(RefundCard, props), props)
  await expect(page.getByRole('alert')).toContainText('The WebAssembly file did not load')
})

test('a mistake throws on mounting, before there is a token', async ({
  page,
  openReact,
  guard,
}) => {
  await openReact()
  await page.evaluate(() => render(RefundCard, { amount: '5' }))
  await expect.poll(() => guard.faults.join()).toContain('"amount" cannot be set')
  guard.faults.length = 0
})
