// Compiled by types.spec.ts, and never run.
import { createRefund, mountRefund, type RefundState, type Status } from 'usdc-refund'
import { mountHostedRefund } from 'usdc-refund/hosted'
import { openRefund } from 'usdc-refund/opener'
import { RefundCard, useRefund } from 'usdc-refund/react'
import type { EIP1193Provider, WalletClient } from 'viem'

type Same<A, B> = [A, B] extends [B, A] ? (0 extends 1 & A ? false : true) : false
type StateOf<S extends Status> = Extract<RefundState, { status: S }>

true satisfies Same<RefundState['status'], Status>
true satisfies Same<StateOf<'refunded'>['txHash'], string>
true satisfies Same<StateOf<'refunded'>['moneyMoved'], 'yes'>
true satisfies Same<StateOf<'pending'>['txHash'], string | null>
true satisfies Same<StateOf<'unknown'>['moneyMoved'], 'maybe'>
true satisfies Same<StateOf<'duplicate'>['duplicate']['amount'], string>

const network = 'base'
const refund = await mountRefund(element, { network, token })
const { state } = refund
// @ts-expect-error: no terms while loading
state.terms.payer
if (state.status === 'review') {
  state.terms.payer satisfies string
  // @ts-expect-error: frozen
  state.terms.payer = ''
}
// @ts-expect-error: no such status
state.status === 'cancelled'
// @ts-expect-error: nothing can be passed to a send
refund.send({ to: '0x' })
// @ts-expect-error: needs the text
refund.submitHash()
refund.connect('0') satisfies Promise<boolean>
document.addEventListener('refund:change', ({ detail }) => {
  true satisfies Same<typeof detail, RefundState>
})

// @ts-expect-error: needs a network
createRefund({ token })
// @ts-expect-error: needs a token or resume
createRefund({ network })
// @ts-expect-error: not both
createRefund({ network, token, resume: '0x' })
// @ts-expect-error: the sandbox needs its address
createRefund({ network: 'sandbox', token })
// @ts-expect-error: and no other network takes one
createRefund({ network, token, sandboxApiUrl: '' })
// @ts-expect-error: no such message
createRefund({ network, token, messages: { sned: '' } })
// @ts-expect-error: a lock that forgets to answer
createRefund({ network, token, beforeSend: async () => {} })
// @ts-expect-error: the token comes from the URL
mountHostedRefund(element, { network, token })

declare const provider: EIP1193Provider
declare const client: WalletClient
createRefund({ network, token, provider })
createRefund({ network, token, provider: client })
// @ts-expect-error: a promise that was not awaited
createRefund({ network, token, provider: Promise.resolve(provider) })

const result = await openRefund({ url: '/', token: Promise.resolve(token) }).result
true satisfies Same<typeof result.status, Status>

export function Component() {
  const hook = useRefund({ network, token: null, provider: null })
  if (hook.refund) true satisfies Same<typeof hook.state, RefundState>
  return <RefundCard network={network} provider={provider} onChange={({ status }) => status} />
}
