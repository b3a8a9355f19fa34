// The refund from start to end, for the three peers that have no framework.
import {
  checkAccount,
  checkBeforeSend,
  checkLastHour,
  checkPaid,
  describe,
  ensure,
  greet,
  type Hex,
  type Reads,
  resolve,
  statusOf,
  type Terms,
  type Transfer,
} from './refund.ts'
import { CHAIN_ID } from './settings.ts'
import { clicked, show } from './view.ts'

export type Provider = { request(call: { method: string; params?: unknown }): Promise<unknown> }

export type Wallet = {
  connect(): Promise<string | undefined>
  chainId(): Promise<number>
  switchChain(): Promise<unknown>
  send(terms: Terms): Promise<Hex>
}

export type Library = Reads & {
  wallet(provider: Provider): Wallet
  /** Waits for the receipt, and gives its USDC transfers. */
  mined(hash: Hex): Promise<Transfer[]>
}

async function refund(library: Library): Promise<void> {
  let found: { info: { name: string }; provider: Provider } | undefined
  addEventListener('eip6963:announceProvider', (event) => {
    found ??= (event as CustomEvent).detail
  })
  dispatchEvent(new Event('eip6963:requestProvider'))

  const shown = resolve().then((terms) => {
    show('checking', 'Checking…', describe(terms))
    return terms
  })
  const [terms, head] = await Promise.all([shown, greet(library)])
  await checkLastHour(library, terms, head)
  ensure(found, 'No wallet was found.')
  show('review', 'Connect the wallet that was paid.')

  await clicked(`Connect ${found.info.name}`)
  const wallet = library.wallet(found.provider)
  checkAccount(terms, await wallet.connect())
  if ((await wallet.chainId()) !== CHAIN_ID) await wallet.switchChain()

  await clicked('Send refund')
  await checkBeforeSend(library, terms, head)
  show('signing', 'Confirm in your wallet.')
  const hash = await wallet.send(terms)
  show('pending', `Sent: ${hash}`)
  checkPaid(terms, await library.mined(hash))
  show('refunded', `Refunded: ${hash}`)
}

export function start(library: Library): void {
  refund(library).catch((error) => show(statusOf(error), error.message))
}
