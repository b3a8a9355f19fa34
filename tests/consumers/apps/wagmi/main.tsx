import { QueryClient, QueryClientProvider } from '@tanstack/react-query'
import { StrictMode, useEffect, useState } from 'react'
import { createRoot } from 'react-dom/client'
import { RefundCard, type RefundCardProps } from 'usdc-refund/react'
import type { EIP1193Provider } from 'viem'
import { createConfig, http, useConnect, useConnection, useConnectors, WagmiProvider } from 'wagmi'
import { foundry } from 'wagmi/chains'

declare const refundOptions: RefundCardProps

const config = createConfig({ chains: [foundry], transports: { [foundry.id]: http() } })

function Shop() {
  const { mutate: connect } = useConnect()
  const { connector } = useConnection()
  const [provider, setProvider] = useState<EIP1193Provider>()
  useEffect(() => {
    connector?.getProvider().then((found) => setProvider(found as EIP1193Provider))
  }, [connector])

  return (
    <>
      {useConnectors().map((choice) => (
        <button key={choice.uid} type="button" onClick={() => connect({ connector: choice })}>
          Sign in with {choice.name}
        </button>
      ))}
      <RefundCard {...refundOptions} provider={provider} />
    </>
  )
}

createRoot(document.querySelector('#refund') as Element).render(
  <StrictMode>
    <WagmiProvider config={config}>
      <QueryClientProvider client={new QueryClient()}>
        <Shop />
      </QueryClientProvider>
    </WagmiProvider>
  </StrictMode>,
)
