// The other specs trust these tools, so each is shown to work, and the guard to fail.
import {
  actThen,
  expect,
  httpAnswer,
  newAccount,
  refuse,
  test,
  transferData,
  usdc,
} from './support/index.ts'

const ask = (page, method, params?) =>
  page.evaluate((request) => window.ethereum.request(request).catch(({ code }) => ({ code })), {
    method,
    params,
  })

test('the wallet is announced, sends, and answers as scripted', async ({
  page,
  shop,
  wallet,
  sandbox,
  merchant,
  payer,
}) => {
  await page.goto(shop.url)
  const announced = await page.evaluate(`new Promise((resolve) => {
    addEventListener('eip6963:announceProvider', (event) => resolve(event.detail.info.name))
    dispatchEvent(new Event('eip6963:requestProvider'))
  })`)
  expect(announced).toBe('MetaMask')

  const data = transferData(payer.address, '1')
  const transfer = [{ from: merchant.address, to: sandbox.info.usdc, data }]
  expect(await ask(page, 'eth_sendTransaction', transfer)).toEqual({ code: 4100 })
  expect(await ask(page, 'eth_requestAccounts')).toEqual([merchant.address.toLowerCase()])

  const prompt = wallet.hold('eth_sendTransaction')
  const answer = ask(page, 'eth_sendTransaction', transfer)
  expect((await prompt.reached).params).toEqual(transfer)
  expect(wallet.sent).toEqual([])
  prompt.release(actThen(refuse()))
  expect(await answer).toEqual({ code: 4001 })
  await expect.poll(() => sandbox.balanceOf(payer.address)).toBe(usdc('1'))

  await page.evaluate(`window.events = []
    for (const name of ['accountsChanged', 'chainChanged']) ethereum.on(name, (to) => events.push(to))`)
  const other = newAccount()
  await wallet.changeAccount(other)
  await wallet.changeChain(1)
  await expect.poll(() => page.evaluate('events')).toEqual([[other.address.toLowerCase()], '0x1'])
})

test('the proxy relays the node until it is scripted', async ({ request, network }) => {
  const data = [{ jsonrpc: '2.0', id: 7, method: 'eth_chainId', params: [] }]
  network.node.once('*', httpAnswer(503, '<h1>Down</h1>'))
  expect((await request.post(network.rpcUrl, { data })).status()).toBe(503)
  const honest = await request.post(network.rpcUrl, { data })
  expect(await honest.json()).toEqual([{ jsonrpc: '2.0', id: 7, result: '0x7a69' }])
  expect(network.node.callsTo('eth_chainId')).toHaveLength(2)
})

test('the guard notices an uncaught error and a request for another host', async ({
  page,
  shop,
  guard,
}) => {
  // Answered here, so nothing is sent.
  await page.route('https://outside.invalid/', (route) => route.fulfill({ body: '' }))
  await page.goto(shop.url)
  await page.evaluate(`new Image().src = 'https://outside.invalid/'
    setTimeout(() => { throw new Error('planted') })`)
  await expect.poll(() => guard.faults.length).toBe(2)
  expect(guard.faults.splice(0).sort()).toEqual([
    'Request to https://outside.invalid',
    expect.stringContaining('planted'),
  ])
})
