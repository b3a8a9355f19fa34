// Runs the integration guide's own server and pages, with only their addresses changed.
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { buildSync } from 'esbuild'
import { listen, sendFile } from '../../../scripts/serve.ts'
import { examplesIn, writeExamples } from './examples.ts'
import {
  test as base,
  card,
  connectAndSend,
  expect,
  expectStatus,
  type Json,
  sendButton,
  silence,
  usdc,
} from './support.ts'

const PAGE = `<!doctype html><link rel="icon" href="data:,"><button id="open">Open</button>
<div id="refund"></div><script src="/page.js"></script>`
const GLOBALS = `
  import { createRoot } from 'react-dom/client'
  import { refundInPage } from './embedded.ts'
  import { refundInPopup } from './popup.ts'
  import { Refund } from './Refund.tsx'
  const render = (props) => createRoot(document.querySelector('#refund')).render(<Refund {...props} />)
  Object.assign(window, { refundInPage, refundInPopup, render })`

type Guide = { url: string; routes: Json; newOrder: (kind?: string) => Promise<Json> }

const test = base.extend<{ guide: Guide }>({
  guide: async ({ sandbox, site, network, merchant, payer }, use, testInfo) => {
    const onSandbox = (code: string) =>
      code
        .replace('https://api-test.p2flux.com', network.url)
        .replace('https://refunds.example.com/', site.url)
        .replace("network: 'base-sepolia'", `network: 'sandbox', sandboxApiUrl: '${network.url}'`)
        .replace('network="base-sepolia"', `network="sandbox" sandboxApiUrl="${network.url}"`)
    const examples = examplesIn('docs/integration.md')
    writeExamples(
      testInfo.outputPath(),
      examples.map(({ path, code }) => ({ path, code: onSandbox(code) })),
    )
    const folder = testInfo.outputPath('docs/integration.md')
    const routes = await import(join(folder, 'refunds.ts'))
    const stdin = { contents: GLOBALS, resolveDir: folder, loader: 'jsx' } as const
    const built = buildSync({
      stdin,
      jsx: 'automatic',
      bundle: true,
      write: false,
      logLevel: 'error',
    })
    const files = { '/index.html': PAGE, '/page.js': built.outputFiles[0].text }

    const orders = []
    const server = await listen(async (request, response, path) => {
      const [, number, step] = /^\/api\/orders\/(\d+)\/(\w+)$/.exec(path) ?? []
      if (!step) return sendFile(response, path, files[path])
      try {
        response.end(JSON.stringify(await routes[step](orders[number], await json(request))))
      } catch ({ message }) {
        response.writeHead(409).end(message)
      }
    })
    async function newOrder(kind = 'one_time') {
      const parties = { merchant: merchant.address, payer: payer.address }
      const payment = await sandbox.pay({ ...parties, amount: '10.00', kind })
      orders.push({ payment, args: [orders.length, payment.tx_hash, '2500000'] })
      return orders.at(-1)
    }
    await use({ url: `${server.url}/index.html`, routes, newOrder })
    server.close()
  },
})

test("the popup refunds a subscription's charge, and the order takes no second refund", async ({
  page,
  guide,
  wallet,
}) => {
  const order = await guide.newOrder('subscription')
  await page.goto(guide.url)
  await page.evaluate((args) => {
    document.querySelector('#open').onclick = () => {
      window.result = refundInPopup(...args).catch(({ message }) => message)
    }
  }, order.args)
  const [popup] = await Promise.all([page.waitForEvent('popup'), page.click('#open')])
  await connectAndSend(popup)
  expect(await page.evaluate('result')).toBe('refunded')
  expect(order.refund).toMatchObject({ isSettled: true, txHash: wallet.sent[0] })

  await page.click('#open')
  expect(await page.evaluate('result')).toBe('This order has a refund.')
})

test('a second card cannot get the lock, and settles the order once the transfer is made', async ({
  page,
  guide,
  wallet,
  newProfile,
  sandbox,
  payer,
}) => {
  const order = await guide.newOrder()
  const prompt = wallet.hold('eth_sendTransaction')
  const elsewhere = await newProfile()
  await wallet.install(elsewhere)
  const second = await elsewhere.newPage()
  for (const each of [page, second]) {
    await each.goto(guide.url)
    await each.evaluate((args) => refundInPage(...args).then(() => {}), order.args)
  }
  await connectAndSend(page)
  const { params } = await prompt.reached
  await page.close()
  await connectAndSend(second)
  await expect(card(second)).toContainText('The shop stopped this send')

  prompt.release(silence)
  const txHash = await wallet.send(params[0])
  await second.getByRole('button', { name: 'This is that refund' }).click()
  await expectStatus(second, 'refunded')
  expect(order.refund).toMatchObject({ isSettled: true, txHash })
  expect(await sandbox.balanceOf(payer.address)).toBe(usdc('2.50'))

  // P2Flux would verify the same transfer for an equal order.
  const equal = await guide.newOrder()
  await guide.routes.prepare(equal, { amount: '2500000' })
  expect(await guide.routes.verify(equal, { txHash })).toEqual({
    error: 'REFUND_TRANSACTION_MISMATCH',
  })
})

test('the React example refunds, and resumes after a reload', async ({ page, guide, wallet }) => {
  const order = await guide.newOrder()
  const show = async () => {
    await page.goto(guide.url)
    await page.evaluate(([order, paymentHash, amount]) => {
      render({ order, paymentHash, amount })
    }, order.args)
  }
  await show()
  await page.getByRole('button', { name: 'Refund', exact: true }).click()
  await connectAndSend(page)
  await expectStatus(page, 'confirming')
  await show()
  await expectStatus(page, 'refunded')
  await expect(sendButton(page)).toBeHidden()
  expect(order.refund).toMatchObject({ isSettled: true, txHash: wallet.sent[0] })
})
