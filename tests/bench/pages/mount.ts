// The package's card, with its default, inlined wasm.
import { mountRefund } from 'usdc-refund'
import { API_URL, main, NODE_URL, token } from './settings.ts'

mountRefund(main, { token, network: 'sandbox', sandboxApiUrl: API_URL, rpcUrls: [NODE_URL] })
