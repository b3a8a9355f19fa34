// The bookkeeper's audit: #/audit.

import { auditRefunds } from '../../src/js/audit.ts'
import { AuditFileError } from '../../src/js/audit-error.ts'
import type { AuditProgress, DateOrder } from '../../src/js/generated/read-only.ts'
import type { NetworkOptions } from '../../src/js/options.ts'
import { results } from './parts/audit-results.ts'
import { showFrame } from './parts/books.ts'
import { button, download, el, field, fill, select, setText } from './parts/dom.ts'
import { sampleFile } from './parts/sample.ts'
import { duration, messageOf } from './parts/words.ts'

const PURPOSE =
  'Did every refund that you owe go out, exactly once? Your list stays in this browser: only questions about its wallets and hashes go to the network.'
const FORMAT =
  'CSV or JSON with reference, merchant, payer, amount, owed_at and, if you have it, refund_hash. Up to 250,000 rows and 64 MB.'
const PHASES: Record<AuditProgress['phase'], string> = {
  reading: 'Reading the file',
  scanning: 'Searching the chain',
  hashes: 'Looking up hashes',
  rescanning: 'Searching again for what was not found',
  matching: 'Matching transfers to rows',
}
const DATE_ORDERS = {
  '': 'As the file shows',
  'day-first': '1 February',
  'month-first': '2 January',
}

function progressPanel(fileName: string, stop: () => void) {
  const phase = el('h3', { id: 'phase' }, PHASES.reading)
  const bar = el('progress', { 'aria-labelledby': 'phase' })
  const estimate = el('p', { class: 'small' }, fileName)
  const foot = el('div', { class: 'foot' }, estimate, button('Stop', stop))
  return {
    element: el('div', { class: 'panel' }, el('div', { role: 'status' }, phase), bar, foot),
    update({ phase: name, fraction, secondsLeft }: AuditProgress) {
      setText(phase, PHASES[name])
      if (secondsLeft === null) bar.removeAttribute('value')
      else bar.value = fraction
      const left = `${Math.floor(fraction * 100)}% done, about ${duration(secondsLeft ?? 0)} left`
      setText(estimate, secondsLeft === null ? fileName : left)
    },
  }
}

function refusal(fileName: string, error: unknown): HTMLElement {
  const problems = error instanceof AuditFileError ? error.problems : []
  const messages = problems.length ? problems.map(({ message }) => message) : [messageOf(error)]
  const needsOrder = problems.some(({ code }) => code === 'ambiguous_date')
  return el(
    'div',
    { class: 'panel' },
    el('h3', { tabindex: '-1' }, el('bdi', {}, fileName), ' was not checked'),
    needsOrder && el('p', { class: 'notice warn' }, 'Choose above what 01/02 means in this file.'),
    el('ul', { class: 'problems' }, ...messages.map((message) => el('li', {}, message))),
  )
}

function chooser(choose: (file: File) => void, ...options: HTMLElement[]): HTMLElement {
  const take = (file?: File) => file && choose(file)
  const input = el('input', {
    type: 'file',
    accept: '.csv,.tsv,.txt,.json,.jsonl',
    class: 'unseen',
    change() {
      take(input.files?.[0])
      // So that choosing the same file again, once mended, counts as a change.
      input.value = ''
    },
  })
  const getSample = () => download('sample-refunds.csv', sampleFile())
  const pick = el('label', { class: 'action primary' }, input, 'Choose a file')
  const dropping = {
    dragover: (event: Event) => event.preventDefault(),
    drop(event: Event) {
      event.preventDefault()
      take((event as DragEvent).dataTransfer?.files[0])
    },
  }
  return el(
    'div',
    { class: 'panel', ...dropping },
    el('h3', {}, 'Refunds that you owe'),
    el('p', { class: 'small' }, FORMAT),
    el(
      'div',
      { class: 'tools' },
      el('div', { class: 'actions' }, pick, button('Download a sample', getSample)),
      el('div', { class: 'actions' }, ...options),
    ),
  )
}

export async function show(container: HTMLElement, settings: NetworkOptions) {
  let chosen: File | undefined
  let running: AbortController | undefined
  const output = el('div', { 'data-state': 'idle' })
  const rerun = () => chosen && run(chosen)
  const dateOrder = select(DATE_ORDERS, rerun)
  const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone
  const timeZone = select({ utc: 'UTC', local: `This computer's (${ownZone})` }, rerun)

  async function run(file: File) {
    running?.abort()
    const controller = new AbortController()
    const isLocal = timeZone.value === 'local'
    const progress = progressPanel(file.name, () => controller.abort())
    running = controller
    chosen = file
    output.dataset.state = 'running'
    fill(output, progress.element)
    const [state, outcome] = await auditRefunds({
      ...settings,
      wasmUrl: WASM_URLS.books,
      file,
      dateOrder: (dateOrder.value || undefined) as DateOrder | undefined,
      timeZone: isLocal ? 'local' : 'utc',
      onProgress: progress.update,
      signal: controller.signal,
    }).then(
      (report) => ['done', results(report, { fileName: file.name, isLocal, rerun })] as const,
      (error) => ['refused', refusal(file.name, error)] as const,
    )
    if (running !== controller) return
    output.dataset.state = state
    fill(output, outcome)
    // Arrow keys in a list of options start a run each, and must not lose their place.
    if (!(document.activeElement instanceof HTMLSelectElement)) output.querySelector('h3')?.focus()
  }

  const options = [
    field('The date 01/02 means', dateOrder),
    field('Times without a zone', timeZone),
  ]
  const purpose = el('p', { class: 'lead' }, PURPOSE)
  showFrame(container, 'audit', purpose, chooser(run, ...options), output)
}
