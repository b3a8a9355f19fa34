// The package's flow under the peers' view, with its default, inlined wasm.
import { createRefund, type RefundState } from 'usdc-refund'
import { API_URL, NODE_URL, token } from './settings.ts'
import { clicked, show } from './view.ts'

const options = { token, network: 'sandbox', sandboxApiUrl: API_URL, rpcUrls: [NODE_URL] } as const

createRefund(options).then((refund) => {
  let offered: string | undefined
  refund.subscribe(({ status, notice, terms, actions }: RefundState) => {
    const termsText = terms && `Refund ${terms.amount} USDC to ${terms.payer}`
    show(notice.code === 'checking' ? 'checking' : status, notice.message, termsText)
    const next = (['send', 'connect'] as const).find((action) => actions.includes(action))
    if (!next || next === offered) return
    offered = next
    clicked(next === 'send' ? 'Send refund' : 'Connect').then(() => refund[next]())
  })
})
