// Gives the sandbox's young chain a past: millions of empty blocks, 200 ms apart.
import { toHex } from 'viem'
import type { Sandbox } from '../e2e/support/sandbox.ts'
import { type Call, callNode, type Json, RpcError } from '../e2e/support/script.ts'

const PAST_BLOCKS = 30_000_000
const BLOCKS_A_SECOND = 5
const MAX_LOG_BLOCKS = 2_000

const isNumber = (tag: Json) => typeof tag === 'string' && tag.startsWith('0x')
const toReal = (tag: Json) => (isNumber(tag) ? toHex(Math.max(0, Number(tag) - PAST_BLOCKS)) : tag)
const toShown = (number: Json) => toHex(Number(number) + PAST_BLOCKS)

function renumbered(result: Json): Json {
  return JSON.parse(JSON.stringify(result), (key, value) =>
    (key === 'number' || key === 'blockNumber') && isNumber(value) ? toShown(value) : value,
  )
}

export async function longChain(sandbox: Sandbox) {
  const ask = (method: string, ...params: Json[]) =>
    callNode(sandbox.info.anvil_url, { method, params })
  const genesis = await ask('eth_getBlockByNumber', '0x0', false)
  const head = async () => toShown(await ask('eth_blockNumber'))
  /** The ranges that `eth_getLogs` has answered for, with when. */
  const searched: { from: number; to: number; at: number }[] = []
  let held: Json

  async function logs(filter: Json) {
    const ends = [filter.fromBlock, filter.toBlock].map((tag) => (isNumber(tag) ? tag : head()))
    const [from, to] = (await Promise.all(ends)).map(Number)
    if (to - from >= MAX_LOG_BLOCKS) {
      throw new RpcError(-32614, 'eth_getLogs is limited to a 2,000 range', undefined, 413)
    }
    searched.push({ from, to, at: Date.now() })
    if (to < PAST_BLOCKS) return []
    const [fromBlock, toBlock] = [toReal(filter.fromBlock), toReal(filter.toBlock)]
    return renumbered(await ask('eth_getLogs', { ...filter, fromBlock, toBlock }))
  }

  async function block(tag: string, withTransactions: boolean) {
    const age = isNumber(tag) ? PAST_BLOCKS - Number(tag) : 0
    if (age <= 0)
      return renumbered(await ask('eth_getBlockByNumber', toReal(tag), withTransactions))
    const timestamp = toHex(Number(genesis.timestamp) - Math.ceil(age / BLOCKS_A_SECOND))
    return { ...genesis, number: tag, hash: toHex(Number(tag), { size: 32 }), timestamp }
  }

  return {
    async answer({ method, params = [] }: Call): Promise<Json> {
      if (method === 'eth_blockNumber') return head()
      if (method === 'eth_getLogs') return logs(params[0])
      if (method === 'eth_getBlockByNumber') return block(params[0], params[1])
      // Calls that read an account or simulate take their block second.
      const real = params.map((param: Json, index: number) => (index === 1 ? toReal(param) : param))
      const result = renumbered(await ask(method, ...real))
      const isHeld = method === 'eth_getTransactionByHash' && params[0] === held?.hash
      return isHeld ? (result ?? held) : result
    },
    /** Shows a transaction as waiting in the pool, until the real chain has it. */
    hold(transaction: Json) {
      held = { ...transaction, blockHash: null, blockNumber: null, transactionIndex: null }
    },
    /** How many different blocks had been searched by then. */
    blocksSearchedBy(time: number): number {
      let [count, reached] = [0, 0]
      const ranges = searched.filter(({ at }) => at <= time).sort((a, b) => a.from - b.from)
      for (const { from, to } of ranges) {
        count += Math.max(0, to - Math.max(from - 1, reached))
        reached = Math.max(reached, to)
      }
      return count
    },
  }
}
