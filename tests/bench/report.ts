// The figures as Markdown, each beside its target.
import { readFileSync } from 'node:fs'
import { arch, cpus, totalmem, type } from 'node:os'
import { join } from 'node:path'
import { DOWN_KBIT, ROUND_TRIP_MS, UP_KBIT } from './link.ts'
import { PAGES, type PageName } from './pages.ts'
import { CPU_SLOWDOWN } from './visit.ts'

/** Each figure's heading, and its decimal places. */
const FIGURES = {
  kB: ['Loaded, kB of brotli', 1],
  termsMs: ['Terms shown, ms', 0],
  checkedMs: ['Terms shown and checks done, ms', 0],
  clickMs: ["Send to the wallet's request, ms", 0],
  clickRequests: ['Requests in that time', 0],
  shownMs: ['Mined to shown, ms', 0],
  taskMs: ['Longest task, ms', 0],
  taskCpuMs: ['Longest by CPU time, ms', 0],
  layoutShift: ['Layout shift', 4],
  requests: ['Requests in a refund', 0],
  preflights: ['Preflights besides', 0],
  afterward: ['Requests after watching', 0],
  perMinute: ['Requests a minute in a long wait', 0],
} as const

type Figure = keyof typeof FIGURES
export type Sample = Partial<Record<Figure, number>>
export type Samples = Partial<Record<PageName, Sample[]>>

export function table(head: string[], rows: unknown[][]): string {
  return [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n')
}

const sorted = (samples: Sample[] = [], figure: Figure) =>
  samples.flatMap((sample) => sample[figure] ?? []).sort((a, b) => a - b)

/** NaN if there are no values. */
const median = (values: number[]) =>
  (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2

/** Medians, with the least and the greatest where they differ. */
export function comparison(samples: Samples): string {
  const pages = Object.entries(samples)
  const figures = (Object.keys(FIGURES) as Figure[]).filter((figure) => figure in pages[0][1][0])
  const cell = (values: number[], places: number) => {
    const picked = [median(values), values[0], values.at(-1)]
    const [middle, least, most] = picked.map((value) => value.toFixed(places))
    return least === most ? middle : `${middle} (${least}–${most})`
  }
  const rows = pages.map(([name, runs]) => [
    PAGES[name].title,
    ...figures.map((figure) => cell(sorted(runs, figure), FIGURES[figure][1])),
  ])
  return table(['Page', ...figures.map((figure) => FIGURES[figure][0])], rows)
}

/** Leaves out the targets whose figures were not measured. */
export function targets(samples: Samples): string {
  const of = (figure: Figure, page: PageName = 'ours') => median(sorted(samples[page], figure))
  const ratio = (figure: Figure, peer: PageName) => of(figure) / of(figure, peer)
  const row = (name: string, value: number, places: number, bound: string, limit: number) => {
    const isMet = bound === 'below' ? value < limit : value <= limit
    const cells = [name, value.toFixed(places), `${bound} ${limit}`, isMet ? 'pass' : 'miss']
    return Number.isNaN(value) ? [] : [cells]
  }
  const rows = [
    row('Loaded, kB of brotli', of('kB'), 1, 'at most', 60),
    row('Checks done, against React + wagmi', ratio('checkedMs', 'wagmi'), 2, 'at most', 0.5),
    row('Checks done, against viem', ratio('checkedMs', 'viem'), 2, 'below', 1),
    row('Mined to shown, against viem', ratio('shownMs', 'viem'), 2, 'at most', 0.5),
    // A second round trip cannot fit in less than this.
    row("Send to the wallet's request, ms", of('clickMs'), 0, 'below', 2 * ROUND_TRIP_MS),
    row(
      'Requests in a refund, with preflights',
      of('requests') + of('preflights'),
      0,
      'at most',
      40,
    ),
    row('Requests a minute in a long wait', of('perMinute'), 0, 'at most', 12),
    row('Requests after watching has ended', of('afterward'), 0, 'at most', 0),
    row('Longest task, unthrottled, ms', of('taskMs'), 0, 'at most', 50),
    row('Layout shift until the checks are done', of('layoutShift'), 4, 'at most', 0),
  ].flat()
  return rows.length > 0 ? table(['Hosted page', 'Reached', 'Target', 'Result'], rows) : ''
}

export function conditions(chromiumVersion: string): string {
  const manifest = JSON.parse(readFileSync(join(import.meta.dirname, 'package.json'), 'utf8'))
  const packages = Object.entries(manifest.dependencies).map((entry) => entry.join(' '))
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`
  return [
    `- ${cpus().length} cores of ${cpus()[0]?.model}, ${memory}, ${type()} ${arch()}`,
    `- Chromium ${chromiumVersion}, Node ${process.versions.node}, ${packages.join(', ')}`,
    `- HTTP/2 over TLS, ${ROUND_TRIP_MS} ms round trips, ${DOWN_KBIT} kbit/s down and ${UP_KBIT} up, a ${CPU_SLOWDOWN}x slower CPU, a cold cache`,
  ].join('\n')
}
