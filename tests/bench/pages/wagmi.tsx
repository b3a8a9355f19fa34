// React with wagmi's hooks. Wallets are discovered, so no connector is bundled.
import { QueryClient, QueryClientProvider, useMutation, useQuery } from '@tanstack/react-query'
import { createRoot } from 'react-dom/client'
import {
  createConfig,
  useConnect,
  useConnection,
  useConnectors,
  useSwitchChain,
  useWaitForTransactionReceipt,
  useWriteContract,
  WagmiProvider,
} from 'wagmi'
import {
  checkAccount,
  checkBeforeSend,
  checkLastHour,
  checkPaid,
  describe,
  greet,
  type Head,
  resolve,
  statusOf,
  type Terms,
} from './refund.ts'
import { main } from './settings.ts'
import { chain, readsOn, transferCall, transfersIn, transport } from './viem-reads.ts'

const config = createConfig({
  chains: [chain],
  transports: { [chain.id]: transport },
  batch: { multicall: false },
})
const reads = readsOn(config.getClient())
const queries = new QueryClient({
  defaultOptions: { queries: { retry: false, staleTime: Number.POSITIVE_INFINITY } },
})

function useRefund() {
  const { address, chainId } = useConnection()
  const [switchChain, write] = [useSwitchChain(), useWriteContract()]
  const resolved = useQuery({ queryKey: ['terms'], queryFn: resolve })
  const greeted = useQuery({ queryKey: ['head'], queryFn: () => greet(reads) })
  const [terms, head] = [resolved.data as Terms, greeted.data as Head]
  const checks = useQuery({
    queryKey: ['checks'],
    queryFn: () => checkLastHour(reads, terms, head).then(() => true),
    enabled: resolved.isSuccess && greeted.isSuccess,
  })
  const send = useMutation({
    async mutationFn() {
      checkAccount(terms, address)
      if (chainId !== chain.id) await switchChain.mutateAsync({ chainId: chain.id })
      await checkBeforeSend(reads, terms, head)
      return write.mutateAsync({ ...transferCall(terms), chainId: chain.id })
    },
  })
  const receipt = useWaitForTransactionReceipt({
    hash: write.data,
    query: { select: (mined) => checkPaid(terms, transfersIn(mined)) },
  })

  const error = [resolved, greeted, checks, send, receipt].find((step) => step.error)?.error
  const stages = {
    refunded: receipt.isSuccess,
    pending: write.isSuccess,
    signing: !send.isIdle,
    review: checks.isSuccess,
    checking: resolved.isSuccess,
  }
  const stage = Object.entries(stages).find(([, isReached]) => isReached)?.[0] ?? 'loading'
  return { status: error ? statusOf(error) : stage, error, terms, hash: write.data, send }
}

function Refund() {
  const { status, error, terms, hash, send } = useRefund()
  const { isConnected } = useConnection()
  const [connectors, connect] = [useConnectors(), useConnect()]
  const connectButtons = connectors.map((connector) => (
    <button type="button" key={connector.uid} onClick={() => connect.mutate({ connector })}>
      Connect {connector.name}
    </button>
  ))
  const sendButton = (
    <button type="button" onClick={() => send.mutate()}>
      Send refund
    </button>
  )
  return (
    <div data-status={status}>
      <p>{terms && describe(terms)}</p>
      <p>{(error ?? connect.error)?.message ?? `${status} ${hash ?? ''}`}</p>
      {status === 'review' && (isConnected ? sendButton : connectButtons)}
    </div>
  )
}

createRoot(main).render(
  <WagmiProvider config={config}>
    <QueryClientProvider client={queries}>
      <Refund />
    </QueryClientProvider>
  </WagmiProvider>,
)
