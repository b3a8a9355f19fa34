// Starts the module's first requests while its wasm is still downloading.
import { ENDPOINTS } from '../../src/js/generated/endpoints.ts'
import type { NetworkOptions } from '../../src/js/options.ts'
import { refundInUrl } from '../../src/js/route.ts'
import { prefetch } from './early-fetch.ts'

/** Anything less plain waits for the module's own checks. */
const PLAIN_TOKEN = /^p2refund[\w.-]{1,4000}$/

/** The module's first call to each node. If that changes, this merely goes unused, and a test fails. */
const GREETING =
  '[{"jsonrpc":"2.0","method":"eth_getBlockByNumber","params":["latest",false],"id":0},{"jsonrpc":"2.0","method":"eth_chainId","params":[],"id":1}]'

function post(url: string, body: string): void {
  const headers = { 'content-type': 'application/json' }
  prefetch(url, { method: 'POST', headers, body, credentials: 'omit', redirect: 'error' })
}

export function startEarly(settings: NetworkOptions): void {
  const { token = '' } = refundInUrl(location.hash)
  if (!PLAIN_TOKEN.test(token)) return
  const { network, sandboxApiUrl = '', rpcUrls } = settings
  const { resolve, nodes } = ENDPOINTS[network]
  post(sandboxApiUrl + resolve, JSON.stringify({ refund_token: token }))
  for (const url of rpcUrls ?? nodes.map((node) => sandboxApiUrl + node)) post(url, GREETING)
}
