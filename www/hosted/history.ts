// The merchant's history: #/history.

import type { RefundRecord } from '../../src/js/generated/read-only.ts'
import type { Status } from '../../src/js/generated/types.ts'
import { listRefunds, type RefundHistory } from '../../src/js/history.ts'
import type { NetworkOptions } from '../../src/js/options.ts'
import {
  badge,
  type Column,
  PAYER_COLUMN,
  pagedTable,
  referenceLabel,
  showFrame,
  small,
  type Tone,
} from './parts/books.ts'
import { button, download, el, field, fill, outsideLink, select } from './parts/dom.ts'
import { count, localTime, messageOf, nodeProblem, usdc } from './parts/words.ts'

/** Every status that a stored refund can have. */
const STATUSES = {
  attention: ['Needs attention', 'bad'],
  duplicate: ['Possibly paid', 'warn'],
  unknown: ['Outcome unknown', 'warn'],
  pending: ['Pending', 'warn'],
  confirming: ['Confirming', 'warn'],
  declined: ['Declined in wallet', 'quiet'],
  review: ['Set aside', 'quiet'],
  failed: ['Failed', 'bad'],
  refunded: ['Refunded', 'good'],
} as const satisfies Partial<Record<Status, [string, Tone]>>

const FILTERS = {
  all: 'All',
  unfinished: 'Unfinished',
  ...Object.fromEntries(Object.entries(STATUSES).map(([status, [label]]) => [status, label])),
}
const MONEY = { no: 'No money moved', maybe: 'Money may have moved', yes: 'Money moved' }
const ONLY_THIS_BROWSER =
  'This list knows only the refunds made in this browser. Those from another device, or from before its data was cleared, are not here. '

function links(refund: RefundRecord, explorerUrl: string) {
  const { id, status, txHash, logIndex } = refund
  return [
    status !== 'refunded' && el('a', { href: `#/resume/${encodeURIComponent(id)}` }, 'Reopen'),
    logIndex !== null && el('a', { href: `#/status/${txHash}/${logIndex}` }, 'Receipt'),
    txHash && outsideLink(`${explorerUrl}/tx/${txHash}`, 'Explorer'),
  ]
}

const columns = (explorerUrl: string): Column<RefundRecord>[] => [
  {
    name: 'Refund',
    cell: ({ reference, startedAt }) => [referenceLabel(reference), small(localTime(startedAt))],
  },
  PAYER_COLUMN,
  { name: 'Amount', isNumber: true, cell: ({ amount }) => [usdc(amount)] },
  {
    name: 'Status',
    cell: ({ status, moneyMoved, unchecked }) => [
      badge(STATUSES[status as keyof typeof STATUSES]),
      status !== 'refunded' && small(MONEY[moneyMoved]),
      unchecked && small('Not fully checked'),
    ],
  },
  {
    name: 'Open',
    cell: (refund) => [el('span', { class: 'links' }, ...links(refund, explorerUrl))],
  },
]

function remarks({ problem, unreadable, onOtherNetworks, refunds }: RefundHistory): string[] {
  const unchecked = refunds.filter((refund) => refund.unchecked).length
  return [
    problem && nodeProblem(problem),
    unchecked &&
      `${count(unchecked, 'unfinished refund')} could not be fully checked. Reopen one to follow it.`,
    unreadable && `${count(unreadable, 'record')} could not be read: damaged, or too new.`,
    onOtherNetworks && `Not shown: ${count(onOtherNetworks, 'record')} of another network.`,
  ].filter((remark) => typeof remark === 'string')
}

function searchableList(first: RefundHistory) {
  let history = first
  let matching: RefundRecord[] = []
  const table = pagedTable('Refunds', columns(history.explorerUrl))
  const search = el('input', {
    type: 'search',
    placeholder: 'Reference, wallet or hash',
    input: () => refresh(),
  })
  const filter = select(FILTERS, () => refresh())
  const save = button('Export CSV', async () =>
    download('refund-history.csv', await history.toCsv(matching)),
  )

  function refresh(keepPlace = false) {
    const wanted = filter.value
    matching = (search.value ? history.search(search.value) : history.refunds).filter(
      ({ status }) =>
        wanted === 'all' || wanted === status || (wanted === 'unfinished' && status !== 'refunded'),
    )
    const isWhole = matching.length === history.refunds.length
    save.textContent = isWhole ? 'Export CSV' : `Export ${count(matching.length)} as CSV`
    save.disabled = matching.length === 0
    table.show(matching, keepPlace)
  }

  const tools = el(
    'div',
    { class: 'tools' },
    field('Search', search),
    field('Status', filter),
    save,
  )
  return {
    element: el('div', { class: 'panel' }, tools, table.element),
    update(next: RefundHistory) {
      history = next
      refresh(true)
    },
  }
}

export async function show(container: HTMLElement, settings: NetworkOptions) {
  const notices = el('div', { role: 'status' })
  const content = el('div', { 'data-state': 'loading' })
  const auditLink = el('a', { href: '#/audit' }, 'To check those too, run an audit.')
  const scope = el('p', { class: 'lead' }, ONLY_THIS_BROWSER, auditLink)
  showFrame(container, 'history', scope, notices, content)
  void load(settings, notices, content)
}

async function load(settings: NetworkOptions, notices: HTMLElement, content: HTMLElement) {
  let list: ReturnType<typeof searchableList> | undefined
  function present(history: RefundHistory, state: string) {
    content.dataset.state = state
    if (history.refunds.length === 0) {
      const hint = el('p', { class: 'small' }, 'A refund appears here once you press Send.')
      return fill(
        content,
        el('div', { class: 'panel empty' }, el('h3', {}, 'No refunds yet'), hint),
      )
    }
    list ??= searchableList(history)
    list.update(history)
    if (!list.element.isConnected) fill(content, list.element)
  }
  const warn = (text: string, canRetry: boolean) => {
    const retry = canRetry && button('Try again', () => location.reload())
    fill(notices, text && el('div', { class: 'notice warn' }, el('p', {}, text), retry))
  }

  try {
    const history = await listRefunds({
      ...settings,
      wasmUrl: WASM_URLS.books,
      onStored(stored) {
        present(stored, 'checking')
        const text = `Checking unfinished refunds on ${stored.networkLabel}…`
        fill(notices, el('p', { class: 'notice' }, text))
      },
    })
    present(history, 'ready')
    warn(remarks(history).join(' '), history.problem !== null)
  } catch (error) {
    content.dataset.state = 'error'
    warn(messageOf(error), true)
  }
}
