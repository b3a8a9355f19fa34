// The sandbox's node, explorer and controls, and its life as a process.
import { parseAbi, toHex, zeroHash } from 'viem'
import { startSandbox } from '../../scripts/sandbox-process.ts'
import {
  callNode,
  expect,
  newAccount,
  postJson,
  test,
  transferData,
  usdc,
} from './support/index.ts'

test('the node has the limits of Base’s public one', async ({ sandbox }) => {
  const url = sandbox.info.rpc_url
  const logs = (to) => ({
    method: 'eth_getLogs',
    params: [{ fromBlock: '0x1', toBlock: toHex(to) }],
  })
  await expect(callNode(url, logs(2001))).rejects.toMatchObject({ code: -32614, httpStatus: 413 })
  expect((await postJson(url, { jsonrpc: '2.0', id: 1, ...logs(2000) })).status).toBe(200)

  const call = { jsonrpc: '2.0', id: 1, method: 'eth_chainId' }
  expect(await (await postJson(url, Array(10).fill(call))).json()).toHaveLength(10)
  const refused = await postJson(url, Array(11).fill(call))
  expect([refused.status, (await refused.json()).error.code]).toEqual([200, -32014])

  for (const method of ['anvil_mine', 'eth_sendTransaction']) {
    await expect(callNode(url, { method, params: [] })).rejects.toMatchObject({ code: -32601 })
  }
})

test('blocks follow the clock, and the last 250 keep their state', async ({ sandbox, payer }) => {
  const { client } = sandbox
  const before = await client.getBlock()
  await sandbox.pauseMining()
  for (let block = 0; block < 250; block++) await client.request({ method: 'evm_mine' })
  const nonce = client.getTransactionCount({
    address: payer.address,
    blockNumber: before.number + 1n,
  })
  expect(await nonce).toBe(0)
  expect(Number((await client.getBlock()).timestamp)).toBeLessThanOrEqual(Date.now() / 1000 + 1)
})

test('a pause with a length ends by itself', async ({ sandbox }) => {
  const head = () => sandbox.client.getBlockNumber({ cacheTime: 0 })
  const askedAt = Date.now()
  await sandbox.control('mining', { on: false, seconds: 2 })
  await expect.poll(head).toBeGreaterThan(await head())
  expect(Date.now() - askedAt).toBeGreaterThanOrEqual(2000)
  await expect(sandbox.control('mining', { on: true, seconds: 2 })).rejects.toThrow('a pause')
})

test('381 payments are made in one request', async ({ sandbox, payer }) => {
  const merchant = newAccount().address
  const order = { merchant, payer: payer.address, amount: '1' }
  const payments = await sandbox.payAll(Array(381).fill(order))
  expect(new Set(payments.map((payment) => payment.tx_hash)).size).toBe(381)
  expect(await sandbox.balanceOf(merchant)).toBe(381n * usdc('0.99'))
})

test('a 2-of-3 Safe pays, and the explorer shows it', async ({ sandbox, payer }) => {
  const safe = await sandbox.createSafe()
  const abi = parseAbi([
    'function getThreshold() view returns (uint256)',
    'function getOwners() view returns (address[])',
  ])
  const read = (functionName) => sandbox.client.readContract({ address: safe, abi, functionName })
  expect(await read('getThreshold')).toBe(2n)
  expect(await read('getOwners')).toHaveLength(3)

  await sandbox.fund(safe, '5')
  const data = transferData(payer.address, '2.50')
  const { tx_hash } = await sandbox.executeInSafe(safe, { to: sandbox.info.usdc, data })
  expect(await sandbox.balanceOf(payer.address)).toBe(usdc('2.50'))

  const explore = (hash) => fetch(`${sandbox.info.api_url}/tx/${hash}`)
  expect(await (await explore(tx_hash)).text()).toMatch(
    RegExp(`2.50 USDC.*${safe}.*${payer.address}`),
  )
  expect((await explore(zeroHash)).status).toBe(404)
})

test('anvil ends even when the sandbox is killed outright', async () => {
  const { info, child } = await startSandbox()
  const chainId = () =>
    callNode(info.anvil_url, { method: 'eth_chainId', params: [] }).catch(() => 'gone')
  expect(await chainId()).toBe('0x7a69')
  child.kill('SIGKILL')
  await expect.poll(chainId).toBe('gone')
})
