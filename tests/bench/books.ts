// Times the status page, the history and the audit in Chromium, on the built hosted page.
// By itself: npm run build && node --import tsx tests/bench/books.ts
import assert from 'node:assert/strict'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { loadavg, tmpdir } from 'node:os'
import { join } from 'node:path'
import { type Browser, chromium, expect, type Page } from '@playwright/test'
import { buildSandbox } from '../../scripts/sandbox-process.ts'
import { serveHostedPage } from '../../scripts/serve.ts'
import { ensureChromium, findChromium } from '../../scripts/toolchain.ts'
import { HEADER, locate, record, store } from '../e2e/support/books.ts'
import { newAccount, Sandbox } from '../e2e/support/sandbox.ts'
import { type MadeUpRefund, madeUpRefunds, serveChain, USDC } from './books-chain.ts'

const RUNS = 5

/** Medians, in milliseconds. */
export type Timing = {
  name: string
  /** Until the result is on the page, less `nodeMs`. */
  ms: number
  /** Time spent waiting for the node, where that is left out of `ms`. */
  nodeMs?: number
  /** The longest task on the page's thread. 0 if none reached 50 ms. */
  longestTaskMs: number
}
type Run = Omit<Timing, 'name'>

// Notes when each selector first matches, and the longest task. Text, so that no compiler alters it.
const PROBE = `
  performance.setResourceTimingBufferSize(100000)
  const probe = (window.probe = { longestTaskMs: 0, shown: {} })
  new PerformanceObserver((tasks) => {
    for (const { duration } of tasks.getEntries()) probe.longestTaskMs = Math.max(probe.longestTaskMs, duration)
  }).observe({ type: 'longtask' })
  addEventListener('change', () => { probe.chosenAt = performance.now(); probe.longestTaskMs = 0 }, true)
  new MutationObserver(() => {
    for (const selector of ['tbody tr', '.amount:not(:empty)']) {
      if (!(selector in probe.shown) && document.querySelector(selector)) {
        probe.shown[selector] = 0
        requestAnimationFrame(() => setTimeout(() => (probe.shown[selector] = performance.now())))
      }
    }
  }).observe(document, { childList: true, subtree: true })`

/** Once `selector` is painted: the time since the file was chosen, or else since navigation. */
async function whenShown(page: Page, selector: string): Promise<Run> {
  const at = `probe.shown[${JSON.stringify(selector)}]`
  await expect.poll(() => page.evaluate(at), { intervals: [200], timeout: 300_000 }).toBeTruthy()
  return page.evaluate(
    `({ ms: ${at} - (probe.chosenAt ?? 0), longestTaskMs: probe.longestTaskMs })`,
  )
}

async function timed(name: string, run: () => Promise<Run>): Promise<Timing> {
  const runs: Run[] = []
  while (runs.length < RUNS) runs.push(await run())
  const median = (key: keyof Run) =>
    Math.round(runs.map((each) => each[key] ?? 0).sort((a, b) => a - b)[RUNS >> 1])
  const nodeMs = runs[0].nodeMs === undefined ? {} : { nodeMs: median('nodeMs') }
  return { name, ms: median('ms'), ...nodeMs, longestTaskMs: median('longestTaskMs') }
}

async function withPage<Result>(
  browser: Browser,
  sandboxApiUrl: string,
  use: (page: Page, open: (route: string) => Promise<unknown>) => Promise<Result>,
): Promise<Result> {
  const site = await serveHostedPage({ network: 'sandbox', sandboxApiUrl })
  const page = await browser.newPage()
  await page.addInitScript(PROBE)
  const open = (route: string) => page.goto('about:blank').then(() => page.goto(site.url + route))
  return use(page, open).finally(() => page.close().then(site.close))
}

async function timeStatus(browser: Browser): Promise<Timing> {
  const sandbox = await Sandbox.start()
  const [merchant, payer] = [newAccount().address, newAccount().address]
  await sandbox.fund(merchant)
  const { hash, logIndex } = await locate(sandbox, await sandbox.transfer(merchant, payer, '2.50'))
  return withPage(browser, sandbox.info.api_url, (page, open) =>
    timed('Status page, until the amount shows', async () => {
      await open(`#/status/${hash}/${logIndex}`)
      return whenShown(page, '.amount:not(:empty)')
    }),
  ).finally(sandbox.stop)
}

function timeHistory(browser: Browser, nodeUrl: string, refunds: MadeUpRefund[]): Promise<Timing> {
  const records = refunds.map(({ transfers, ...rest }) =>
    record(USDC, { ...rest, mined: transfers[0] }),
  )
  const count = refunds.length.toLocaleString('en')
  return withPage(browser, nodeUrl, async (page, open) => {
    await open('#/history')
    await page.getByText('No refunds yet').waitFor()
    await store(page, records)
    return timed(`History of ${count} records, until rows show`, async () => {
      await open('#/history')
      const run = await whenShown(page, 'tbody tr')
      await page.getByText(`Showing 50 of ${count}`).waitFor()
      return run
    })
  })
}

async function timeAudit(
  browser: Browser,
  nodeUrl: string,
  refunds: MadeUpRefund[],
  format: string,
) {
  const rows = refunds.map(({ reference, merchant, payer, amount, began, transfers }, index) => {
    const owed_at = new Date(began.time * 1000).toISOString()
    const refund_hash = (index % 2 && transfers[0]?.hash) || ''
    return { reference, merchant, payer, amount, owed_at, refund_hash }
  })
  const folder = mkdtempSync(join(tmpdir(), 'audit-'))
  const file = join(folder, `owed.${format.toLowerCase()}`)
  const csv = () => [HEADER, ...rows.map((row) => Object.values(row).join())].join('\n')
  writeFileSync(file, format === 'CSV' ? csv() : JSON.stringify(rows, null, 2))
  const expected = [1, 1, 0, 0, 98].map((share) => (share * rows.length) / 100)
  const waited = `performance.getEntriesByName('${nodeUrl}/rpc').reduce((ms, entry) => ms + entry.duration, 0)`
  return withPage(browser, nodeUrl, (page, open) =>
    timed(`Audit of ${rows.length.toLocaleString('en')} rows of ${format}`, async () => {
      await open('#/audit')
      await page.getByLabel('Choose a file').setInputFiles(file)
      const run = await whenShown(page, 'tbody tr')
      const counts = await page.locator('.tiles strong').allTextContents()
      assert.deepEqual(
        counts,
        expected.map((count) => count.toLocaleString('en')),
      )
      const nodeMs: number = await page.evaluate(waited)
      return { ...run, ms: run.ms - nodeMs, nodeMs }
    }),
  ).finally(() => rmSync(folder, { recursive: true }))
}

/** Expects dist/ to be built. */
export async function benchBooks(): Promise<Timing[]> {
  ensureChromium()
  buildSandbox()
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  })
  try {
    const timings = [await timeStatus(browser)]
    for (const count of [100, 10_000, 100_000]) {
      const refunds = madeUpRefunds(count)
      const node = await serveChain(refunds)
      try {
        if (count <= 10_000) timings.push(await timeHistory(browser, node.url, refunds))
        for (const format of count > 100 ? ['CSV', 'JSON'] : ['CSV']) {
          timings.push(await timeAudit(browser, node.url, refunds, format))
        }
      } finally {
        node.close()
      }
    }
    return timings
  } finally {
    await browser.close()
  }
}

if (process.argv[1] === import.meta.filename) {
  console.table(await benchBooks())
  console.log(`Medians of ${RUNS} runs. Load average: ${loadavg()[0].toFixed(1)}`)
}
