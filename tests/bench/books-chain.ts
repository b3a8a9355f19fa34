// A shop's refunds over a month, and a node that serves them with Base's limits. It stands in for
// the sandbox, which would take too long to mine 100,000 transfers.
import { createHash } from 'node:crypto'
import { text } from 'node:stream/consumers'
import { getAddress, type Hex, pad, parseUnits, toHex } from 'viem'
import { listen } from '../../scripts/serve.ts'
import type { Mined } from '../e2e/support/books.ts'
import type { Json } from '../e2e/support/script.ts'

export const USDC = '0x036CbD53842c5426634e7929541eC2318f3dCF7e'
const TRANSFER = '0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef'
const HEAD = 30_000_000
const BLOCK_SECONDS = 2
const MONTH_OF_BLOCKS = (30 * 86_400) / BLOCK_SECONDS
const HEAD_TIME = Math.floor(Date.now() / 1000)

const digest = (seed: string): Hex => `0x${createHash('sha256').update(seed).digest('hex')}`
const pick = (seed: string, bound: number) => Number(digest(seed).slice(0, 12)) % bound
const wallet = (seed: string) => getAddress(digest(seed).slice(0, 42))
const timeOf = (block: number) => HEAD_TIME - (HEAD - block) * BLOCK_SECONDS

export type MadeUpRefund = ReturnType<typeof madeUpRefunds>[number]

/** Three merchants and returning payers. One refund in 100 is missing, and one is paid twice. */
export function madeUpRefunds(count: number) {
  const merchants = ['a', 'b', 'c'].map(wallet)
  return Array.from({ length: count }, (_, index) => {
    const block = HEAD - 1000 - pick(`block ${index}`, MONTH_OF_BLOCKS)
    const transfers = Array.from({ length: [0, 2][index % 100] ?? 1 }, (_, turn): Mined => {
      const mined = block + 1 + pick(`delay ${index} ${turn}`, 90)
      const hashes = { hash: digest(`tx ${index} ${turn}`), blockHash: digest(`${mined}`) }
      return { ...hashes, logIndex: index % 500, block: mined, time: timeOf(mined) }
    })
    return {
      id: digest(`id ${index}`),
      reference: `Order ${100_000 + index}`,
      merchant: merchants[index % merchants.length],
      payer: wallet(`payer ${pick(`payer ${index}`, count * 2)}`),
      amount: ((100 + pick(`amount ${index}`, 50_000)) / 100).toFixed(2),
      began: { block, time: timeOf(block) },
      transfers,
    }
  })
}

export function serveChain(refunds: MadeUpRefund[]) {
  const logsByThousand = new Map<number, { block: number; log: Json }[]>()
  for (const { merchant, payer, amount, transfers } of refunds) {
    for (const { hash, block, blockHash, logIndex, time } of transfers) {
      const log = {
        address: USDC.toLowerCase(),
        topics: [TRANSFER, pad(merchant).toLowerCase(), pad(payer).toLowerCase()],
        data: pad(toHex(parseUnits(amount, 6))),
        blockHash,
        blockNumber: toHex(block),
        blockTimestamp: toHex(time),
        transactionHash: hash,
        transactionIndex: '0x1',
        logIndex: toHex(logIndex),
        removed: false,
      }
      const key = Math.floor(block / 1000)
      if (!logsByThousand.has(key)) logsByThousand.set(key, [])
      logsByThousand.get(key)?.push({ block, log })
    }
  }

  function answer({ method, params: [first] }: Json) {
    const numberOf = (tag: string) => (tag === 'latest' ? HEAD : Number(tag))
    if (method === 'eth_chainId') return { result: toHex(31337) }
    if (method === 'eth_getBlockByNumber') {
      const block = numberOf(first)
      const [number, timestamp] = [toHex(block), toHex(timeOf(block))]
      return { result: { number, timestamp, hash: digest(`${block}`) } }
    }
    if (method !== 'eth_getLogs') return { result: null }
    const [from, to] = [first.fromBlock, first.toBlock].map(numberOf)
    if (to - from >= 2000) return { error: { code: -32614, message: 'limited to a 2,000 range' } }
    const near = [0, 1, 2].flatMap(
      (step) => logsByThousand.get(Math.floor(from / 1000) + step) ?? [],
    )
    return {
      result: near.filter(({ block }) => block >= from && block <= to).map(({ log }) => log),
    }
  }

  return listen(async (request, response) => {
    response.setHeader('access-control-allow-origin', '*')
    response.setHeader('access-control-allow-headers', 'content-type')
    response.setHeader('access-control-max-age', '600')
    if (request.method === 'OPTIONS') return response.end()
    const body = JSON.parse(await text(request))
    const respond = (call: Json) => ({ jsonrpc: '2.0', id: call.id, ...answer(call) })
    return response.end(JSON.stringify(Array.isArray(body) ? body.map(respond) : respond(body)))
  })
}
