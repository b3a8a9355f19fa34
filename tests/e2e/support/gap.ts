// anvil mines a few hundred blocks a second, so days of empty blocks are played by the proxy.
import { pad, toHex } from 'viem'
import type { SandboxProxy } from './proxy.ts'
import type { Sandbox } from './sandbox.ts'
import { type Json, RpcError } from './script.ts'

const BLOCKS_PER_SECOND = 5
const MAX_RANGE = 2000

/** Lets `seconds` pass, with their blocks. Needs `ownChain`, and works once per node. */
export async function skipBlocks(sandbox: Sandbox, { node }: SandboxProxy, seconds: number) {
  await sandbox.pauseMining()
  const before = await sandbox.client.getBlock()
  const [last, size] = [Number(before.number), seconds * BLOCKS_PER_SECOND]
  const isInGap = (number: number) => number > last && number <= last + size
  const toReal = (number: number) => (number > last ? Math.max(last, number - size) : number)

  function renumbered(result: Json): Json {
    return JSON.parse(JSON.stringify(result), (key, value) =>
      /^(number|blockNumber)$/.test(key) && value > last ? toHex(Number(value) + size) : value,
    )
  }

  node.on('*', async (_, proceed) => renumbered(await proceed()))
  node.on('eth_getBlockByNumber', async ({ method, params: [tag, full] }, proceed) => {
    const number = Number(tag)
    if (!isInGap(number)) {
      const params = [tag === 'latest' ? tag : toHex(toReal(number)), full]
      return renumbered(await proceed({ method, params }))
    }
    const time = Number(before.timestamp) + Math.floor((number - last) / BLOCKS_PER_SECOND)
    return { number: tag, hash: pad(toHex(number)), timestamp: toHex(time), transactions: [] }
  })
  node.on('eth_getLogs', async ({ method, params: [filter] }, proceed) => {
    const head = async () => Number(await sandbox.client.getBlockNumber({ cacheTime: 0 })) + size
    const from = Number(filter.fromBlock)
    const to = filter.toBlock === 'latest' ? await head() : Number(filter.toBlock)
    if (to - from >= MAX_RANGE) {
      throw new RpcError(-32614, 'eth_getLogs is limited to a 2,000 range', undefined, 413)
    }
    if (isInGap(from) && isInGap(to)) return []
    const range = {
      fromBlock: toHex(toReal(from) + Number(isInGap(from))),
      toBlock: toHex(toReal(to)),
    }
    return renumbered(await proceed({ method, params: [{ ...filter, ...range }] }))
  })
  await sandbox.skipTime(seconds)
  await sandbox.resumeMining()
}
