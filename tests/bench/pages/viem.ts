// Tree-shaken viem: bare clients, and only the actions that are used.
import { createClient, custom } from 'viem'
import {
  getChainId,
  requestAddresses,
  switchChain,
  waitForTransactionReceipt,
  writeContract,
} from 'viem/actions'
import { start } from './flow.ts'
import { chain, readsOn, transferCall, transfersIn, transport } from './viem-reads.ts'

const client = createClient({ chain, transport })

start({
  ...readsOn(client),
  mined: (hash) => waitForTransactionReceipt(client, { hash }).then(transfersIn),
  wallet(provider) {
    const wallet = createClient({ chain, transport: custom(provider) })
    return {
      connect: async () => (await requestAddresses(wallet))[0],
      chainId: () => getChainId(wallet),
      switchChain: () => switchChain(wallet, chain),
      send: (terms) => writeContract(wallet, transferCall(terms)),
    }
  },
})
