// Nothing but the signed token names the recipient, the token stays secret, and text stays text.
import {
  card,
  connect,
  connectAndSend,
  expect,
  expectNotice,
  expectNoWayToSend,
  expectPaid,
  expectStatus,
  httpAnswer,
  newAccount,
  part,
  refuse,
  sendButton,
  test,
  transferData,
  Wallet,
} from './support/index.ts'
import { readJournal, writeRecord } from './support/journal.ts'

const stranger = newAccount().address
const OTHER_TERMS = { recipient: stranger, to: stranger, payer: stranger, amount: '9' }

function expectOnlySignedTransfer(wallet, payer) {
  const data = transferData(payer.address, '2.50')
  expect(wallet.sendRequests).toMatchObject([{ data }])
}

test('an option that names the terms is refused by every entry point', async ({
  page,
  shop,
  site,
  network,
  newRefund,
}) => {
  const { token } = await newRefund()
  await page.goto(shop.url)
  const settings = { network: 'sandbox', sandboxApiUrl: network.url }
  for (const [name, value] of Object.entries({ ...OTHER_TERMS, apiUrl: network.url })) {
    const messages = await page.evaluate(
      async ({ settings, token, url, extra }) => {
        const { createRefund, mountRefund } = await import('/pkg/index.js')
        const { mountHostedRefund } = await import('/pkg/hosted.js')
        const { openRefund } = await import('/pkg/opener.js')
        const element = document.querySelector('#refund')
        const starts = [
          async () => createRefund({ ...settings, token, ...extra }),
          async () => mountRefund(element, { ...settings, token, ...extra }),
          async () => mountHostedRefund(element, { ...settings, ...extra }),
          async () => openRefund({ url, token, ...extra }),
        ]
        return Promise.all(starts.map((start) => start().catch((error) => error.message)))
      },
      { settings, token, url: site.url, extra: { [name]: value } },
    )
    expect(messages).toEqual(Array(4).fill(expect.stringContaining(`"${name}" cannot be set`)))
  }
  expect(network.api.calls).toEqual([])
})

test('neither the URL nor a message changes the terms or the API', async ({
  openAsPlugin,
  wallet,
  payer,
  newRefund,
  newNetwork,
}) => {
  const other = await newNetwork()
  const claims = { ...OTHER_TERMS, apiUrl: other.url, sandboxApiUrl: other.url }
  const url = (await newRefund()).url.replace('#', `?${new URLSearchParams(claims)}#`)
  const popup = await openAsPlugin(url, { ...claims, terms: claims, rpcUrls: [other.rpcUrl] })
  await connectAndSend(popup)
  await expectPaid(popup)
  expectOnlySignedTransfer(wallet, payer)
  expect([...other.api.calls, ...other.node.calls]).toEqual([])
})

test("a verifier's answer for another payer needs attention, and changes nothing", async ({
  openPopup,
  wallet,
  payer,
  newRefund,
}) => {
  const refund = await newRefund()
  const verify = async (hash) => ({ ...(await refund.verify(hash)), payer: stranger })
  const { popup } = await openPopup({ token: refund.token, verify })
  await connectAndSend(popup)
  await expectNotice(popup, 'verify_mismatch')
  await expect(part(popup, 'payer')).toHaveText(payer.address)
  expectOnlySignedTransfer(wallet, payer)
})

test('a stored record with another payer cannot be sent, by its link or by its id', async ({
  page,
  site,
  wallet,
  payer,
  newRefund,
}) => {
  wallet.once('eth_sendTransaction', refuse())
  const { url } = await newRefund()
  await page.goto(url)
  await connectAndSend(page)
  await expectStatus(page, 'declined')
  await page.goto(`${site.url}config.js`)
  const [record] = await readJournal(page)
  const changed = JSON.stringify(record).replaceAll(
    payer.address.toLowerCase(),
    stranger.toLowerCase(),
  )
  await writeRecord(page, JSON.parse(changed))

  await page.goto(url)
  await expectNotice(page, 'terms_changed')
  await expectNoWayToSend(page)
  await page.goto(`${site.url}#/resume/${record.id}`)
  await expect(card(page)).toContainText('only follows the refund')
  await expect(page.getByRole('button', { name: /^(Connect|Send|Continue)/ })).toHaveCount(0)
  expectOnlySignedTransfer(wallet, payer)
})

test('no token reaches storage, the DOM, an event, the console, a URL, the shop or a node', async ({
  openPopup,
  context,
  wallet,
  network,
  states,
  newRefund,
}) => {
  const [logged, requested] = [[], []]
  context.on('console', (message) => logged.push(message.text()))
  context.on('request', (request) => requested.push(request.url().split('#')[0], request.headers()))
  const { token, settlement } = await newRefund()
  const { popup, messages } = await openPopup({ token, settlement })
  const markup = () => card(popup).evaluate((host) => host.shadowRoot.innerHTML)
  await expect(part(popup, 'hand-off')).toBeVisible()
  const inReview = await markup()
  await connectAndSend(popup)
  await expectStatus(popup, 'refunded')

  const journal = await readJournal(popup)
  expect(journal).toHaveLength(1)
  expect(states.at(-1).status).toBe('refunded')
  const places = {
    journal,
    storage: await context.storageState(),
    session: await popup.evaluate('({ ...sessionStorage })'),
    dom: [inReview, await markup(), await popup.content()],
    messages: await messages(),
    calls: [network.node.calls, wallet.calls],
    ...{ states, logged, requested },
  }
  for (const [place, content] of Object.entries(places)) {
    for (const secret of [token, settlement.intent]) {
      expect(JSON.stringify(content), place).not.toContain(secret.slice(-24))
    }
  }
})

test('markup from a shop, a wallet or the API is shown as text', async ({
  openPopup,
  context,
  sandbox,
  merchant,
  network,
  newRefund,
}) => {
  const markup = '<b id=planted>x</b>'
  await new Wallet(sandbox, merchant, `\u202e${markup}`).install(context)
  const { token } = await newRefund()
  const { popup } = await openPopup({ token, reference: `${markup}\u202e` })
  await expect(part(popup, 'reference')).toHaveJSProperty('textContent', markup)
  await expect(part(popup, 'wallet-name')).toHaveJSProperty('textContent', `Connect ${markup}`)
  await connect(popup, markup)
  await expect(sendButton(popup)).toBeEnabled()
  await expect(popup.locator('#planted')).toHaveCount(0)

  network.api.on('resolve', httpAnswer(400, { error: markup }))
  await popup.reload()
  await expectNotice(popup, 'api_unavailable')
  await expect(popup.locator('#planted')).toHaveCount(0)
})
