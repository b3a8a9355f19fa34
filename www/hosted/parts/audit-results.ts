// An audit's findings: the answer first, then the sums, then the rows.
import type { AuditReport, AuditRow, AuditSummary, Verdict } from '../../../src/js/read-only.ts'
import {
  badge,
  type Column,
  PAYER_COLUMN,
  pagedTable,
  referenceLabel,
  small,
  type Tone,
} from './books.ts'
import { button, download, el, fact, field, outsideLink, select } from './dom.ts'
import * as words from './words.ts'

const { count, duration, usdc } = words

/** In the order in which rows are shown. */
const VERDICTS = {
  missing: ['Missing', 'bad'],
  paid_twice: ['Paid twice', 'bad'],
  wrong_amount: ['Wrong amount', 'bad'],
  could_not_check: ['Could not check', 'warn'],
  refunded: ['Refunded', 'good'],
} as const satisfies Record<Verdict, [string, Tone]>
const ORDER = Object.keys(VERDICTS) as Verdict[]
const MAX_LISTED = 5

type Run = { fileName: string; isLocal: boolean; rerun: () => void }

const talliesOf = (summary: AuditSummary) => ({
  missing: summary.missing,
  paid_twice: summary.paidTwice,
  wrong_amount: summary.wrongAmount,
  could_not_check: summary.couldNotCheck,
  refunded: summary.refunded,
})
const delay = (seconds: number) => (seconds === 0 ? 'At once' : duration(seconds))

function headline({ summary, stopped, problem }: AuditReport): string {
  const { all, refunded, couldNotCheck } = summary
  const wrong = all.count - refunded.count - couldNotCheck.count
  const ofAll = `of ${count(all.count, 'refund')}`
  if (wrong) return `${count(wrong)} ${ofAll} ${wrong === 1 ? 'needs' : 'need'} attention`
  if (couldNotCheck.count) return `${count(couldNotCheck.count)} ${ofAll} could not be checked`
  const found = all.count === 1 ? 'The refund' : `All ${count(all.count)} refunds`
  return stopped || problem ? `${found} went out` : `${found} went out, exactly once`
}

function period({ scanned, networkLabel }: AuditReport): string {
  if (!scanned) return `Nothing on ${networkLabel} was searched.`
  const [from, to] = [scanned.fromTime, scanned.toTime].map(words.timeWithZone)
  const blocks = `blocks ${count(scanned.fromBlock)} to ${count(scanned.toBlock)}`
  return `Searched ${networkLabel} from ${from} to ${to} (${blocks}).`
}

function caveats(report: AuditReport, { isLocal, rerun }: Run) {
  const { stopped, problem, rowsWithoutZone, ignoredRows } = report
  const why = problem ? words.nodeProblem(problem) : 'You stopped the search.'
  const unfinished = `${why} Rows that it did not reach say "Could not check".`
  const zone = isLocal ? "this computer's zone" : 'UTC'
  const zoneless = `Read as ${zone}: ${count(rowsWithoutZone, 'time')} with no zone. If that is wrong, so are the times to refund.`
  const more = ignoredRows.length > MAX_LISTED ? ` and ${ignoredRows.length - MAX_LISTED} more` : ''
  const ignored = `Left out as a total or a remark: row ${ignoredRows.slice(0, MAX_LISTED).join(', ')}${more}.`
  return [
    (stopped || problem) &&
      el('div', { class: 'notice warn' }, el('p', {}, unfinished), button('Run again', rerun)),
    rowsWithoutZone > 0 && el('p', { class: 'notice' }, zoneless),
    ignoredRows.length > 0 && el('p', { class: 'notice' }, ignored),
  ]
}

function tiles(summary: AuditSummary): HTMLElement {
  const each = ORDER.map((verdict) => {
    const [[label, tone], tally] = [VERDICTS[verdict], talliesOf(summary)[verdict]]
    const tile = fact(label, el('strong', {}, count(tally.count)), small(usdc(tally.owed)))
    tile.className = tally.count ? tone : ''
    return tile
  })
  return el('dl', { class: 'tiles' }, ...each)
}

function figures({ all, stillOwed, overpaid, timeToRefund: times }: AuditSummary): HTMLElement {
  const part = (title: string, content: HTMLElement) => el('div', {}, el('h4', {}, title), content)
  const list = (facts: Record<string, string>) =>
    el('dl', { class: 'facts' }, ...Object.entries(facts).map(([name, text]) => fact(name, text)))
  const money = list({
    'Owed in all': usdc(all.owed),
    Paid: usdc(all.paid),
    'Still owed': usdc(stillOwed),
    Overpaid: usdc(overpaid),
  })
  const timing = times
    ? list({
        Fastest: delay(times.min),
        Median: delay(times.median),
        '9 in 10 within': delay(times.p90),
        Slowest: delay(times.max),
        'Over a minute': `${count(times.overAMinute)} of ${count(times.count)}`,
      })
    : el('p', { class: 'small' }, 'No refunded row has a time of day to measure from.')
  return el('div', { class: 'figures' }, part('Money', money), part('Time to refund', timing))
}

function columns(explorerUrl: string): Column<AuditRow>[] {
  return [
    {
      name: 'Refund',
      cell: ({ reference, row, owedAt, owedOn }) => [
        referenceLabel(reference),
        small(`Row ${row} · ${owedOn ? words.date(owedOn) : words.localTime(owedAt)}`),
      ],
    },
    PAYER_COLUMN,
    { name: 'Owed', isNumber: true, cell: ({ amount }) => [usdc(amount)] },
    {
      name: 'Paid',
      isNumber: true,
      cell: ({ paid, verdict, transfers }) => [
        verdict === 'could_not_check' && transfers.length === 0 ? 'Unknown' : usdc(paid),
        ...transfers
          .slice(0, MAX_LISTED)
          .map(({ txHash }) =>
            small(outsideLink(`${explorerUrl}/tx/${txHash}`, words.shortened(txHash))),
          ),
        transfers.length > MAX_LISTED && small(`and ${count(transfers.length - MAX_LISTED)} more`),
      ],
    },
    {
      name: 'Verdict',
      cell: ({ verdict, secondsToRefund: seconds, notes }) => [
        badge(VERDICTS[verdict]),
        seconds !== null && small(seconds ? `After ${duration(seconds)}` : 'At once'),
        ...notes.map(({ message }) => el('span', { class: 'small note' }, message)),
      ],
    },
  ]
}

function rows(report: AuditReport): HTMLElement {
  const table = pagedTable('Rows', columns(report.explorerUrl))
  const labels = Object.fromEntries(ORDER.map((verdict) => [verdict, VERDICTS[verdict][0]]))
  const refresh = () => {
    const wanted = ORDER.filter((verdict) => [verdict, 'all'].includes(filter.value))
    const groups = wanted.map((verdict) => report.rows.filter((row) => row.verdict === verdict))
    // On a long list, flat() is many times slower.
    table.show(groups.reduce((all, group) => all.concat(group)))
  }
  const filter = select({ all: 'All, problems first', ...labels }, refresh)
  const save = async () => download('refund-audit.csv', await report.toCsv())
  refresh()
  const tools = el('div', { class: 'tools' }, field('Show', filter), button('Export CSV', save))
  return el('div', { class: 'panel' }, tools, table.element)
}

export function results(report: AuditReport, run: Run): HTMLElement {
  const overview = el(
    'div',
    { class: 'panel' },
    el('h3', { class: 'answer', tabindex: '-1' }, headline(report)),
    el('p', { class: 'small' }, el('bdi', {}, run.fileName), ` · ${period(report)}`),
    ...caveats(report, run),
    tiles(report.summary),
    figures(report.summary),
  )
  return el('div', {}, overview, rows(report))
}
