// The floor: no library, and a receipt asked for once a block.
import { start } from './flow.ts'
import { ensure, type Hex, post, same, type Terms } from './refund.ts'
import { CHAIN_ID, NODE_URL, USDC } from './settings.ts'

const TRANSFER_TOPIC = '0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef'
const BLOCK_MS = 200
const BATCH_CALLS = 10

type Log = { address: string; topics: string[]; data: string }

const word = (value: string | bigint) => BigInt(value).toString(16).padStart(64, '0')
const quantity = (value: number) => `0x${value.toString(16)}`
const transaction = ({ merchant, payer, amount }: Terms) => ({
  from: merchant,
  to: USDC,
  data: `0xa9059cbb${word(payer)}${word(amount)}`,
})
const transfersIn = (logs: Log[]) =>
  logs
    .filter(({ address, topics }) => same(address, USDC) && topics[0] === TRANSFER_TOPIC)
    .map(({ topics, data }) => {
      const [, from, to] = topics.map((topic) => `0x${topic.slice(26)}`)
      return { from, to, value: BigInt(data) }
    })

let batch: { calls: object[]; answers: ReturnType<typeof post> } | undefined

/** Calls that are made together share a request. */
async function rpc(method: string, ...params: unknown[]) {
  if (!batch || batch.calls.length === BATCH_CALLS) {
    const calls: object[] = []
    const answers = Promise.resolve().then(() => {
      batch = undefined
      return post(NODE_URL, calls)
    })
    batch = { calls, answers }
  }
  const id = batch.calls.length
  batch.calls.push({ jsonrpc: '2.0', id, method, params })
  const { result, error } = (await batch.answers).find((answer: { id: number }) => answer.id === id)
  ensure(!error, error?.message)
  return result
}

start({
  chainId: async () => Number(await rpc('eth_chainId')),
  async head() {
    const { number, timestamp } = await rpc('eth_getBlockByNumber', 'latest', false)
    return { number: Number(number), time: Number(timestamp) }
  },
  balance: ({ merchant }) =>
    rpc('eth_call', { to: USDC, data: `0x70a08231${word(merchant)}` }, 'latest').then(BigInt),
  simulate: (terms) => rpc('eth_call', transaction(terms), 'latest'),
  transfers: ({ merchant, payer }, from, to) =>
    rpc('eth_getLogs', {
      address: USDC,
      topics: [TRANSFER_TOPIC, `0x${word(merchant)}`, `0x${word(payer)}`],
      fromBlock: quantity(from),
      toBlock: to === undefined ? 'latest' : quantity(to),
    }).then(transfersIn),
  async mined(hash) {
    for (;;) {
      const nextBlock = new Promise((resolve) => setTimeout(resolve, BLOCK_MS))
      const receipt = await rpc('eth_getTransactionReceipt', hash)
      if (receipt) return transfersIn(receipt.logs)
      await nextBlock
    }
  },
  wallet(provider) {
    const ask = (method: string, ...params: unknown[]) => provider.request({ method, params })
    const chainId = quantity(CHAIN_ID)
    return {
      connect: async () => ((await ask('eth_requestAccounts')) as string[])[0],
      chainId: async () => Number(await ask('eth_chainId')),
      switchChain: () => ask('wallet_switchEthereumChain', { chainId }),
      send: (terms) =>
        ask('eth_sendTransaction', { ...transaction(terms), chainId }) as Promise<Hex>,
    }
  },
})
