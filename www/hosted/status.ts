// The customer's page: #/status/<transaction hash>/<log index>.
import { RefundError } from '../../src/js/errors.ts'
import type { TransferStatus, WatchState } from '../../src/js/generated/read-only.ts'
import type { NetworkOptions } from '../../src/js/options.ts'
import { watchRefund } from '../../src/js/status.ts'
import baseStyles from './parts/base.css'
import { addStyles, button, el, fact, fill, outsideLink, setText } from './parts/dom.ts'
import statusStyles from './parts/status.css'
import { messageOf, nodeProblem, timeWithZone, usdc } from './parts/words.ts'

const ASK_THE_SHOP = 'Ask the shop that sent you this link.'
const WORDING: Record<TransferStatus, [title: string, detail: string]> = {
  loading: ['Looking up your refund', 'This takes a moment.'],
  unknown: [
    'Transaction not found',
    `{network} has no transaction with this hash. Check that the link is complete. ${ASK_THE_SHOP}`,
  ],
  pending: [
    'Waiting for the network',
    'This transaction is not in a block yet, so it has moved no money so far.',
  ],
  sent: ['Refund sent', 'It is on {network}, and should be confirmed in a few seconds.'],
  confirmed: ['Refund confirmed', 'The money has arrived. There is nothing you need to do.'],
  final: ['Refund complete', 'The money has arrived, and the transfer is final.'],
  reverted: ['Transaction failed', `It was reverted, so it moved no money. ${ASK_THE_SHOP}`],
  no_transfer: [
    'No USDC transfer here',
    `This link does not point to a transfer of USDC. ${ASK_THE_SHOP}`,
  ],
  other_sender: [
    'Not a refund from this shop',
    "This transfer was not sent from one of the shop's wallets.",
  ],
}
const STEPS = [
  ['sent', 'Sent', 'Recorded on the network'],
  ['confirmed', 'Confirmed', 'Takes a few seconds'],
  ['final', 'Final', 'Takes about 20 minutes'],
] as const
const MAX_OTHER_TRANSFERS = 10

function steps(status: TransferStatus): HTMLElement[] {
  const reached = STEPS.findIndex(([step]) => step === status)
  return STEPS.map(([, name, hint], index) => {
    const isDone = index <= reached
    const attributes = { 'data-done': isDone, 'aria-current': index === reached + 1 && 'step' }
    return el('li', attributes, el('strong', {}, name), el('span', {}, isDone ? 'Done' : hint))
  })
}

function facts({ transfer, txHash, networkLabel }: WatchState): (HTMLElement | null)[] {
  return [
    transfer && fact('To the wallet ending', el('code', {}, transfer.destinationEnding)),
    transfer && fact('Sent', timeWithZone(transfer.time)),
    fact('Network', networkLabel),
    fact('Transaction', el('code', { class: 'hash' }, txHash)),
  ]
}

function otherTransfers({ otherLogIndexes, txHash }: WatchState): (HTMLElement | string)[] {
  const links = otherLogIndexes
    .slice(0, MAX_OTHER_TRANSFERS)
    .map((index) => el('a', { href: `#/status/${txHash}/${index}` }, `Transfer ${index}`))
  return links.length ? ['The same transaction does hold USDC transfers:', ...links] : []
}

/** Built once. An update changes only what differs, so focus and a selection survive. */
function receipt() {
  const title = el('h2', {}, WORDING.loading[0])
  const amount = el('p', { class: 'amount' })
  const detail = el('p', { class: 'detail' })
  const others = el('p', { class: 'others' })
  const problem = el('p', { class: 'notice warn' })
  const testNetwork = el('p', { class: 'badge warn', hidden: true }, 'Test network: not real money')
  const progress = el('ol', { class: 'steps', 'aria-label': 'Progress', hidden: true })
  const details = el('dl', { class: 'facts', hidden: true })
  const explorer = outsideLink('', 'View on the explorer')
  explorer.className = 'action'
  const print = button('Print receipt', () => window.print())
  const again = button('Check again', () => location.reload())
  const actions = el('div', { class: 'actions', hidden: true }, explorer, print, again)
  const source = el('p', { class: 'small source' })
  const news = el('div', { role: 'status' }, title, amount, detail, others, problem)
  const card = el('div', { class: 'panel' }, testNetwork, news, progress, details, actions)
  const element = el('div', { class: 'reading receipt' }, card, source)

  function say(status: string, heading: string, text: string) {
    element.dataset.status = status
    document.title = heading
    setText(title, heading)
    setText(detail, text)
  }

  let shownFacts = ''
  function update(state: WatchState) {
    const { status, transfer, networkLabel, watching } = state
    const [heading, text] = WORDING[status]
    say(status, heading, text.replace('{network}', networkLabel))
    setText(amount, transfer ? usdc(transfer.amount) : '')
    setText(problem, state.problem ? `${nodeProblem(state.problem)} Trying again.` : '')
    const updates = watching ? ' It updates by itself.' : ''
    setText(source, `This page shows only what ${networkLabel}'s public record says.${updates}`)
    fill(progress, ...steps(status))
    const newFacts = JSON.stringify([transfer, state.otherLogIndexes])
    if (shownFacts !== newFacts) {
      shownFacts = newFacts
      fill(details, ...facts(state))
      fill(others, ...otherTransfers(state))
    }
    explorer.href = state.explorerUrl
    testNetwork.hidden = !state.isTestNetwork
    progress.hidden = !transfer && status !== 'pending'
    details.hidden = actions.hidden = false
    print.hidden = !transfer
    again.hidden = watching || status !== 'unknown'
  }

  function offerReload() {
    fill(actions, again)
    actions.hidden = false
  }
  return { element, update, say, offerReload }
}

/** `path` is what follows `#/status/`. */
export async function show(container: HTMLElement, settings: NetworkOptions, path: string) {
  addStyles(baseStyles, statusStyles)
  const page = receipt()
  fill(container, page.element)
  void follow(page, settings, path)
}

async function follow(page: ReturnType<typeof receipt>, settings: NetworkOptions, path: string) {
  const refuseLink = () =>
    page.say('bad_link', 'This link is incomplete', `Part of it may be cut off. ${ASK_THE_SHOP}`)

  // Mail programs take a sentence's full stop or bracket into a link.
  const [, txHash, index] = /^([^/]+)(?:\/(\d{1,9}))?[/.,)]*$/.exec(path) ?? []
  if (!txHash) return refuseLink()
  try {
    const logIndex = index === undefined ? undefined : Number(index)
    const watch = await watchRefund({ ...settings, wasmUrl: WASM_URLS.status, txHash, logIndex })
    watch.subscribe(page.update)
    page.update(watch.state)
  } catch (error) {
    if (error instanceof RefundError && error.code === 'invalid_option') return refuseLink()
    page.say('error', 'This page could not load', messageOf(error))
    page.offerReload()
  }
}
