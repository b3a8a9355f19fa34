// Nodes that lag, lie by omission, limit, fail and reorganise.
import { toHex, zeroHash } from 'viem'
import {
  actThen,
  connect,
  connectAndSend,
  cutConnection,
  expect,
  expectNeverCalledUnpaid,
  expectNotice,
  expectNoWayToSend,
  expectPaid,
  expectStatus,
  httpAnswer,
  part,
  RpcError,
  returnToTab,
  sendButton,
  test,
} from './support/index.ts'

/** With no hash, only the logs can show the transfer. */
const sendWithoutHash = actThen(() => null)

/** Waits until the card has been given this many more answers to a method. */
async function afterCalls({ node }, method: string, count: number) {
  const wanted = node.callsTo(method).length + count
  await expect.poll(() => node.callsTo(method).length).toBeGreaterThan(wanted)
}

test('a node that fails after the send is replaced by the next', async ({
  page,
  wallet,
  site,
  network,
  newNetwork,
  newRefund,
}) => {
  site.config.rpcUrls = [network.rpcUrl, (await newNetwork()).rpcUrl]
  wallet.on('eth_sendTransaction', (call, proceed) => {
    network.node.on('*', cutConnection)
    return sendWithoutHash(call, proceed)
  })
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await expectPaid(page)
})

test('a node that is behind does not hide an earlier refund', async ({
  page,
  site,
  sandbox,
  network,
  merchant,
  payer,
  newNetwork,
  newRefund,
}) => {
  const { url } = await newRefund()
  const stuckAt = toHex(await sandbox.client.getBlockNumber({ cacheTime: 0 }))
  network.node.on('eth_getBlockByNumber', ({ method }, proceed) =>
    proceed({ method, params: [stuckAt, false] }),
  )
  network.node.on('eth_getLogs', () => [])
  site.config.rpcUrls = [network.rpcUrl, (await newNetwork()).rpcUrl]
  await sandbox.transfer(merchant.address, payer.address, '2.50')
  await sandbox.client.mine({ blocks: 100 })
  await page.goto(url)
  await expectStatus(page, 'duplicate')
})

test('false empty logs only delay the finding', async ({
  page,
  wallet,
  network,
  states,
  newRefund,
}) => {
  let hidden = 0
  network.node.on('eth_getLogs', async (_, proceed) => {
    const logs = await proceed()
    return logs.length > 0 && ++hidden <= 3 ? [] : logs
  })
  wallet.on('eth_sendTransaction', sendWithoutHash)
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await expectPaid(page)
  expect(hidden).toBeGreaterThan(3)
  expectNeverCalledUnpaid(states)
})

test('a log or receipt with a zero block hash is still pending', async ({
  page,
  wallet,
  network,
  states,
  newRefund,
}) => {
  await page.goto((await newRefund()).url)
  const unsealed = async (_, proceed) =>
    JSON.parse(JSON.stringify(await proceed()), (key, value) =>
      key === 'blockHash' ? zeroHash : value,
    )
  const mend = network.node.on('*', unsealed)
  await connectAndSend(page, wallet.name)
  await afterCalls(network, 'eth_getTransactionReceipt', 6)
  expect(states.at(-1)).toMatchObject({ status: 'pending', moneyMoved: 'maybe' })
  mend()
  await expectPaid(page)
})

test('a reorg goes back to pending, and the transfer is found again', async ({
  page,
  wallet,
  sandbox,
  states,
  newRefund,
}) => {
  const { client } = sandbox
  await page.goto((await newRefund()).url)
  await sandbox.pauseMining()
  await connectAndSend(page)
  await expectStatus(page, 'pending')
  await client.mine({ blocks: 1 })
  await expectStatus(page, 'confirming')
  const request = { method: 'eth_getRawTransactionByHash', params: [wallet.sent[0]] }
  const serializedTransaction = await client.request(request)

  await client.request({ method: 'anvil_reorg', params: [1, []] })
  await sandbox.resumeMining()
  await expectNotice(page, 'reorged')
  await expectNoWayToSend(page)
  await client.sendRawTransaction({ serializedTransaction })
  await expectPaid(page, wallet.sent[0])
  expectNeverCalledUnpaid(states)
})

test('range and batch limits are learned from the errors', async ({
  page,
  wallet,
  sandbox,
  network,
  newRefund,
}) => {
  network.limits.batch = 3
  await sandbox.client.mine({ blocks: 120 })
  let refused = 0
  network.node.on('eth_getLogs', async ({ params: [{ fromBlock, toBlock }] }, proceed) => {
    const to = toBlock === 'latest' ? await proceed({ method: 'eth_blockNumber' }) : toBlock
    if (to - fromBlock < 100) return proceed()
    refused += 1
    throw new RpcError(-32602, 'query exceeds the free plan')
  })
  wallet.on('eth_sendTransaction', sendWithoutHash)
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await expectPaid(page)
  expect(refused).toBeGreaterThan(0)
})

test('a refund fits in 90 requests a minute, and reads no chain through the wallet', async ({
  page,
  wallet,
  network,
  newRefund,
}) => {
  const times: number[] = []
  page.on('request', (request) => request.url() === network.rpcUrl && times.push(Date.now()))
  const isOverLimit = () => times.filter((time) => time > Date.now() - 60_000).length > 90
  network.node.on('*', httpAnswer(429, { error: { code: -32005, message: 'limit' } }), isOverLimit)
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await expectStatus(page, 'refunded')
  expect(times).not.toEqual([])
  expect(isOverLimit()).toBe(false)
  expect(wallet.calls.length).toBeLessThan(20)
  expect(new Set(wallet.calls.map(({ method }) => method))).toEqual(
    new Set(['eth_requestAccounts', 'eth_accounts', 'eth_chainId', 'eth_sendTransaction']),
  )
})

test('a rate limit after the send is reported, and outlasted', async ({
  page,
  wallet,
  network,
  states,
  newRefund,
}) => {
  const prompt = wallet.hold('eth_sendTransaction')
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await prompt.reached
  const mend = network.node.on('*', httpAnswer(429, 'Too Many Requests'))
  prompt.release()
  await expect(part(page, 'warnings')).toContainText('too many requests')
  await expectStatus(page, 'pending')
  mend()
  await expectPaid(page)
  expectNeverCalledUnpaid(states)
})

test('a tab that becomes visible reads the chain at once, with its timers stopped', async ({
  page,
  wallet,
  sandbox,
  merchant,
  payer,
  newRefund,
}) => {
  await page.clock.install()
  await page.goto((await newRefund()).url)
  await connect(page, wallet.name)
  await expect(sendButton(page)).toBeEnabled()
  await page.clock.pauseAt((await page.evaluate('Date.now()')) + 5000)
  await sandbox.transfer(merchant.address, payer.address, '2.50')
  await returnToTab(page)
  await expectStatus(page, 'duplicate')
})

test('requests end once watching has ended, and reopening checks again', async ({
  page,
  wallet,
  newRefund,
}) => {
  await page.clock.install()
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await expectStatus(page, 'refunded')
  // Counted in the page, so that none is still on its way when the count is read.
  await page.evaluate(`{
    const { fetch } = window
    window.requests = 0
    window.fetch = (...args) => (requests++, fetch(...args))
  }`)
  await page.clock.runFor('02:00')
  const whileWatching = await page.evaluate('requests')
  expect(whileWatching).toBeGreaterThan(0)
  await page.clock.runFor('05:00')
  await returnToTab(page)
  expect(await page.evaluate('requests')).toBe(whileWatching)

  await wallet.send(wallet.sendRequests[0])
  await page.reload()
  await expectNotice(page, 'paid_twice')
})
