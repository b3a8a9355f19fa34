// What the viem page and the wagmi page share.
import { erc20Abi as abi, type Client, http, parseEventLogs, type TransactionReceipt } from 'viem'
import {
  getBlock,
  getChainId,
  getContractEvents,
  readContract,
  simulateContract,
} from 'viem/actions'
import { base } from 'viem/chains'
import { type Reads, same, type Terms } from './refund.ts'
import { CHAIN_ID, NODE_URL, USDC } from './settings.ts'

/** Base, with its block time. The sandbox has no Multicall3, so reads share a JSON-RPC batch. */
export const chain = { ...base, id: CHAIN_ID, contracts: {} }
export const transport = http(NODE_URL, { batch: { batchSize: 10 } })

const usdc = { address: USDC, abi } as const

export const transferCall = ({ merchant, payer, amount }: Terms) =>
  ({ ...usdc, account: merchant, functionName: 'transfer', args: [payer, amount] }) as const

export function transfersIn({ logs }: Pick<TransactionReceipt, 'logs'>) {
  const events = parseEventLogs({ abi, eventName: 'Transfer', logs })
  return events.filter(({ address }) => same(address, USDC)).map(({ args }) => args)
}

export const readsOn = (client: Client): Reads => ({
  chainId: () => getChainId(client),
  async head() {
    const { number, timestamp } = await getBlock(client)
    return { number: Number(number), time: Number(timestamp) }
  },
  balance: ({ merchant }) =>
    readContract(client, { ...usdc, functionName: 'balanceOf', args: [merchant] }),
  simulate: (terms) => simulateContract(client, transferCall(terms)),
  async transfers({ merchant, payer }, from, to) {
    const events = await getContractEvents(client, {
      ...usdc,
      eventName: 'Transfer',
      args: { from: merchant, to: payer },
      fromBlock: BigInt(from),
      toBlock: to === undefined ? 'latest' : BigInt(to),
      strict: true,
    })
    return events.map(({ args }) => args)
  },
})
