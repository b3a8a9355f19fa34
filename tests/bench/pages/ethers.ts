// ethers 6, which batches reads by itself.
import {
  BrowserProvider,
  Contract,
  type EventLog,
  JsonRpcProvider,
  type TransactionReceipt,
  toQuantity,
} from 'ethers'
import { start } from './flow.ts'
import { ensure, type Hex, same } from './refund.ts'
import { CHAIN_ID, NODE_URL, USDC } from './settings.ts'

const ABI = [
  'function balanceOf(address) view returns (uint256)',
  'function transfer(address, uint256) returns (bool)',
  'event Transfer(address indexed from, address indexed to, uint256 value)',
]
const node = new JsonRpcProvider(NODE_URL, CHAIN_ID, { staticNetwork: true, batchMaxCount: 10 })
const usdc = new Contract(USDC, ABI, node)
// The estimate serves as the simulation, and saves the signer a round trip for its own.
let gasLimit: bigint

start({
  chainId: async () => Number(await node.send('eth_chainId', [])),
  async head() {
    const block = await node.getBlock('latest')
    ensure(block, 'The node has no block.')
    return { number: block.number, time: block.timestamp }
  },
  balance: ({ merchant }) => usdc.balanceOf(merchant),
  async simulate({ merchant, payer, amount }) {
    gasLimit = await usdc.transfer.estimateGas(payer, amount, { from: merchant })
  },
  async transfers({ merchant, payer }, from, to) {
    const events = await usdc.queryFilter(usdc.filters.Transfer(merchant, payer), from, to)
    return events.map((event) => (event as EventLog).args.toObject())
  },
  async mined(hash) {
    // As `tx.wait()` does. `waitForTransaction` loses a further poll on so fast a chain.
    const receipt =
      (await node.getTransactionReceipt(hash)) ??
      (await new Promise<TransactionReceipt>((resolve) => node.once(hash, resolve)))
    const logs = receipt.logs.filter(({ address }) => same(address, USDC))
    return logs.flatMap((log) => usdc.interface.parseLog(log)?.args.toObject() ?? [])
  },
  wallet(provider) {
    const wallet = new BrowserProvider(provider, 'any')
    let signer: Awaited<ReturnType<typeof wallet.getSigner>>
    return {
      async connect() {
        signer = await wallet.getSigner()
        return signer.address
      },
      chainId: async () => Number((await wallet.getNetwork()).chainId),
      switchChain: () =>
        wallet.send('wallet_switchEthereumChain', [{ chainId: toQuantity(CHAIN_ID) }]),
      async send({ payer, amount }) {
        const options = { gasLimit, chainId: CHAIN_ID }
        const transaction = await usdc.transfer.populateTransaction(payer, amount, options)
        return (await signer.sendUncheckedTransaction(transaction)) as Hex
      },
    }
  },
})
