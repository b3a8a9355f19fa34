// The sandbox wallet, for visitors who have none. Its key is made anew for each run of the demo.
import {
  type Address,
  createWalletClient,
  decodeFunctionData,
  erc20Abi,
  type Hex,
  http,
  toHex,
} from 'viem'
import { privateKeyToAccount } from 'viem/accounts'
import { foundry as chain } from 'viem/chains'
import { formatAmount } from '../amounts.ts'
import { approve } from './prompt.ts'

type Call = { to: Address; data: Hex }

const REPLACE_AFTER_MS = 3000
/** If this window closes first, the chain goes on and the original is mined. */
const LONGEST_HOLD_SECONDS = 15

const account = privateKeyToAccount(SETTINGS.walletKey)
const client = createWalletClient({ account, chain, transport: http(SETTINGS.rpcUrl) })
let accounts: Address[] = []

async function setMining(request: { on: boolean; seconds?: number }): Promise<void> {
  await fetch(`${SETTINGS.apiUrl}/sandbox/mining`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(request),
  })
}

/** Holds the chain, so that the original waits in the pool until a higher fee takes its nonce. */
async function sendAndReplace(call: Call, instead: Partial<Call>): Promise<Hex> {
  const original = await client.prepareTransactionRequest({ ...call, type: 'eip1559' })
  const replacement = {
    ...instead,
    gas: original.gas,
    nonce: original.nonce,
    maxFeePerGas: original.maxFeePerGas * 2n,
    maxPriorityFeePerGas: original.maxPriorityFeePerGas * 2n,
  }
  await setMining({ on: false, seconds: LONGEST_HOLD_SECONDS })
  const hash = await client.sendTransaction(original)
  const replace = () => client.sendTransaction(replacement).finally(() => setMining({ on: true }))
  setTimeout(replace, REPLACE_AFTER_MS)
  return hash
}

async function send({ to, data }: Call): Promise<Hex> {
  const [payer, units] = decodeFunctionData({ abi: erc20Abi, data }).args as [Address, bigint]
  const request = `Send ${formatAmount(units)} USDC to\n${payer}`
  const fault = await approve(request, { offerFaults: true })
  if (fault === 'none' || fault === 'lose') {
    const hash = await client.sendTransaction({ to, data })
    if (fault === 'lose') throw { code: -32603, message: 'The connection was lost.' }
    return hash
  }
  return sendAndReplace({ to, data }, fault === 'cancel' ? { to: account.address } : { to, data })
}

async function request({ method, params }: { method: string; params?: unknown[] }) {
  switch (method) {
    case 'eth_chainId':
      return toHex(chain.id)
    case 'eth_accounts':
      return accounts
    case 'eth_requestAccounts':
      if (accounts.length === 0) await approve(`Connect this page to\n${account.address}`)
      accounts = [account.address]
      return accounts
    case 'eth_sendTransaction':
      return send(params?.[0] as Call)
    default:
      throw { code: 4200, message: `The sandbox wallet does not support ${method}.` }
  }
}

function hasWallet(): boolean {
  let announced = false
  const notice = () => {
    announced = true
  }
  addEventListener('eip6963:announceProvider', notice, { once: true })
  dispatchEvent(new Event('eip6963:requestProvider'))
  return announced || 'ethereum' in window
}

if (!hasWallet()) {
  const icon =
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#facc15"/><path d="M6 8h12v9H6zm8 4.5h4" fill="none" stroke="#1f1b10" stroke-width="1.6" stroke-linejoin="round"/></svg>'
  const info = {
    uuid: crypto.randomUUID(),
    name: 'Sandbox wallet',
    rdns: 'localhost.sandbox',
    icon: `data:image/svg+xml,${encodeURIComponent(icon)}`,
  }
  // Its account and chain never change, so it has no events to report.
  const detail = Object.freeze({ info, provider: { request, on() {}, removeListener() {} } })
  const announce = () => dispatchEvent(new CustomEvent('eip6963:announceProvider', { detail }))
  addEventListener('eip6963:requestProvider', announce)
  announce()
  document.documentElement.dataset.sandboxWallet = ''
}
