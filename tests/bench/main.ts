// Runs the parts that the arguments name, and prints Markdown. Progress goes to standard error.
import { loadavg } from 'node:os'
import { parseArgs } from 'node:util'
import { chromium } from '@playwright/test'
import { fail } from '../../scripts/shell.ts'
import { findChromium } from '../../scripts/toolchain.ts'
import { Sandbox } from '../e2e/support/sandbox.ts'
import { benchBooks } from './books.ts'
import { PAGES, type PageName } from './pages.ts'
import { comparison, conditions, type Sample, type Samples, table, targets } from './report.ts'
import * as trials from './trials.ts'
import { newRefund, type Stage, type Visit, withVisit } from './visit.ts'
import { waterfall } from './waterfall.ts'

const ALL = Object.keys(PAGES) as PageName[]
const COMPARED: PageName[] = ['ours', 'wagmi', 'viem', 'ethers', 'plain']
const FULL_RUN = ['load', 'send', 'thread', 'requests', 'books']
const USAGE = `Usage: npm run bench -- [PART…] [--runs 9] [--only PAGE,PAGE] [--no-build]

  load       bytes, and navigation to terms shown and checks done
  send       click to the wallet's request, and mined to shown
  thread     longest task and layout shift, with the CPU unthrottled
  requests   requests in a refund, after it, and in a long wait (one run, over two minutes)
  books      the status page, the history and the audit (takes no options)
  waterfall  one refund's requests, with times; only when named

Pages: ${ALL.join(', ')}`

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        runs: { type: 'string', default: '9' },
        only: { type: 'string' },
        'no-build': { type: 'boolean' },
        help: { type: 'boolean' },
      },
    })
    const only = values.only?.split(',') as PageName[] | undefined
    const unknown =
      positionals.find((part) => ![...FULL_RUN, 'waterfall'].includes(part)) ??
      only?.find((name) => !ALL.includes(name))
    if (unknown !== undefined) throw new Error(`There is no part or page "${unknown}".`)
    if (!/^[1-9]\d*$/.test(values.runs)) throw new Error('--runs takes a whole number above 0.')
    const parts = positionals.length > 0 ? positionals : FULL_RUN
    return { parts, only, runs: Number(values.runs), help: values.help }
  } catch (error) {
    fail(`${error.message}\n\n${USAGE}`)
  }
}

const { parts, only, runs, help } = readArguments()
const everything: Samples = {}

function record(samples: Samples): string {
  for (const [name, taken] of Object.entries(samples)) {
    everything[name] = [...(everything[name] ?? []), ...taken]
  }
  return comparison(samples)
}

/** A first visit, untimed: the page must find an earlier, equal transfer. It also warms brotli. */
async function prove(stage: Stage, name: PageName): Promise<void> {
  const refund = await newRefund(stage.sandbox)
  await stage.sandbox.transfer(refund.merchant.address, refund.payer, '2.50')
  const findDuplicate = async (visit: Visit) => {
    await visit.slowDown({ line: false, cpu: false })
    await visit.open('duplicate')
  }
  await withVisit(stage, name, findDuplicate, refund)
}

const proved = new Set<PageName>()

async function pagesFor(stage: Stage, usual: PageName[]): Promise<PageName[]> {
  for (const name of only ?? usual) {
    if (!proved.has(name)) await prove(stage, name)
    proved.add(name)
  }
  return only ?? usual
}

type Trial = (visit: Visit, stage: Stage, share: number) => Promise<Sample>

/** The pages take turns, so that a busy spell falls on all alike. */
async function interleave(stage: Stage, usual: PageName[], trial: Trial): Promise<string> {
  const pages = await pagesFor(stage, usual)
  const samples: Samples = Object.fromEntries(pages.map((name) => [name, []]))
  for (let run = 0; run < runs; run++) {
    console.error(`${trial.name}: run ${run + 1} of ${runs}`)
    const share = (run + 0.5) / runs
    for (const name of pages) {
      samples[name].push(await withVisit(stage, name, (visit) => trial(visit, stage, share)))
    }
  }
  return `${record(samples)}\n\nMedians of ${runs} runs, with the range.`
}

const PARTS: Record<string, (stage: Stage) => Promise<string>> = {
  load: (stage) => interleave(stage, ALL, trials.load),
  send: (stage) => interleave(stage, COMPARED, trials.send),
  thread: (stage) => interleave(stage, ['ours'], trials.thread),
  // These mostly wait, so the pages run side by side.
  async requests(stage) {
    const counted = (await pagesFor(stage, COMPARED)).map(async (name) => {
      const both = [trials.ordinaryRefund, trials.longWait].map((t) => withVisit(stage, name, t))
      return [name, [Object.assign({}, ...(await Promise.all(both)))]]
    })
    return record(Object.fromEntries(await Promise.all(counted)))
  },
  async books() {
    const rows = (await benchBooks()).map(({ name, ms, nodeMs = '', longestTaskMs }) => [
      name,
      ms,
      nodeMs,
      longestTaskMs || 'under 50',
    ])
    const head = ['Unthrottled', 'Time, ms', 'Waiting for the node besides, ms', 'Longest task, ms']
    return table(head, rows)
  },
  async waterfall(stage) {
    const tables = []
    for (const name of await pagesFor(stage, ['ours'])) {
      tables.push(`${PAGES[name].title}:\n\n${await withVisit(stage, name, waterfall)}`)
    }
    return tables.join('\n\n')
  },
}

async function measure(): Promise<void> {
  const sandbox = await Sandbox.start()
  // Not a private window, which ignores preconnect hints and keeps the journal in memory.
  const profile = await chromium.launchPersistentContext('', {
    viewport: { width: 460, height: 680 },
    executablePath: findChromium(),
    // No name resolves, and the loopback origins' certificate is made on the spot.
    args: [
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
      '--ignore-certificate-errors',
    ],
  })
  try {
    console.log(conditions(profile.browser().version()))
    for (const part of parts) {
      const figures = await PARTS[part]({ profile, sandbox })
      console.log(`\n### ${part}\n\n${figures}\n\nLoad average: ${loadavg()[0].toFixed(1)}.`)
    }
    const verdicts = targets(everything)
    if (verdicts) console.log(`\n### targets\n\n${verdicts}`)
  } finally {
    await profile.close().finally(sandbox.stop)
  }
}

if (help) console.log(USAGE)
else await measure()
