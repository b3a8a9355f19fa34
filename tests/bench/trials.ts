// What is measured in one visit. Each trial also checks that the page did the work.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { usdc } from '../e2e/support/sandbox.ts'
import type { Json } from '../e2e/support/script.ts'
import { ROUND_TRIP_MS } from './link.ts'
import type { Exchange } from './origin.ts'
import type { Stage, Visit } from './visit.ts'

const HOUR_BLOCKS = 18_000
const MINUTE_MS = 60_000
/** The runs spread the time from the wallet's hash to the block evenly over this. */
export const MINING_SPREAD_MS = 2_000
/** How long a person takes over the terms, and again over the wallet's prompt. */
export const READING_MS = 5_000
/** Watching ends a minute after the refund; a request may still be on its way. */
const WATCHING_MS = MINUTE_MS + 2_000

const between = (log: Exchange[], from: number, to: number) =>
  log.filter(({ at }) => at >= from && at < to)
const isPreflight = ({ method }: Exchange) => method === 'OPTIONS'

/** No request may beat the line, and none to the API or the node may skip its preflight. */
async function checkLatency({ log, probe }: Visit): Promise<void> {
  for (const { name, duration, responseStatus } of await probe('requests')) {
    assert(!responseStatus || duration >= ROUND_TRIP_MS, `${name} took only ${duration} ms`)
  }
  for (const origin of ['api', 'node']) {
    const asked = log.filter((exchange) => exchange.origin === origin)
    const gap = asked.find((exchange) => !isPreflight(exchange)).at - asked[0].at
    assert(isPreflight(asked[0]) && gap >= ROUND_TRIP_MS, `The ${origin}'s preflight was free.`)
  }
}

export async function load(visit: Visit) {
  await visit.slowDown({ line: true, cpu: true })
  const checkedAt = await visit.open()
  const startedAt = await visit.probe('startedAt')
  const blocks = visit.chain.blocksSearchedBy(checkedAt)
  assert(blocks >= HOUR_BLOCKS, `Only ${blocks} blocks were searched.`)
  await visit.probe('offers', 'Connect')
  assert((await visit.probe('text')).replace(/\s/g, '').includes(visit.payer), 'No payer is shown.')
  await checkLatency(visit)
  const files = visit.log.filter(({ origin }) => origin === 'site')
  return {
    kB: files.reduce((sum, { bytes }) => sum + bytes, 0) / 1000,
    termsMs: (await visit.probe('when', 'terms')) - startedAt,
    checkedMs: checkedAt - startedAt,
  }
}

/** `share`, from 0 to 1, is this run's place in the spread of mining times. */
export async function send(visit: Visit, { sandbox }: Stage, share: number) {
  await visit.slowDown({ line: false, cpu: false })
  await visit.open()
  await visit.connect()
  while (Date.now() - visit.log.at(-1).at < 300) await sleep(50)
  await visit.slowDown({ line: true, cpu: true })
  const { clickedAt, askedAt, signed } = await visit.send(300)
  await sleep(share * MINING_SPREAD_MS)
  const minedAt = await visit.mine(signed)
  const shownAt = await visit.probe('when', 'transfer')
  assert.equal(await sandbox.balanceOf(visit.payer), usdc('2.50'))
  return {
    clickMs: askedAt - clickedAt,
    clickRequests: between(visit.log, clickedAt, askedAt).length,
    shownMs: shownAt - minedAt,
  }
}

/** From a trace, since a page is told only of tasks over 50 ms. */
function longestTask(events: Json[]) {
  // Only the page's own process: the browser has others, for its own interface.
  const commit = events.findLast(
    ({ name, args }) => name === 'CommitLoad' && args.data.url.startsWith('https:'),
  )
  const isOnMain = ({ pid, tid }: Json) => pid === commit.pid && tid === commit.tid
  const tasks = events.filter((event) => event.name === 'RunTask' && event.dur && isOnMain(event))
  assert(tasks.length > 0, 'The trace holds no task.')
  const longestMs = (field: string) =>
    tasks.reduce((longest, task) => Math.max(longest, task[field] ?? 0), 0) / 1000
  return { taskMs: longestMs('dur'), taskCpuMs: longestMs('tdur') }
}

export async function thread(visit: Visit, { profile }: Stage) {
  const browser = profile.browser()
  const categories = ['devtools.timeline', 'disabled-by-default-devtools.timeline']
  await browser.startTracing(visit.page, { categories })
  await visit.open()
  await visit.probe('offers', 'Connect')
  const shifts: { value: number }[] = await visit.probe('shifts')
  const layoutShift = shifts.reduce((sum, { value }) => sum + value, 0)
  await visit.connect()
  await visit.mine((await visit.send(0)).signed)
  await visit.probe('when', 'transfer')
  const { traceEvents } = JSON.parse(String(await browser.stopTracing()))
  return { ...longestTask(traceEvents), layoutShift }
}

async function sendAtHumanPace(visit: Visit) {
  await visit.open()
  await sleep(READING_MS)
  await visit.connect()
  return visit.send(READING_MS)
}

export async function ordinaryRefund(visit: Visit) {
  const { signed } = await sendAtHumanPace(visit)
  await sleep(MINING_SPREAD_MS / 2)
  await visit.mine(signed)
  const endsAt = (await visit.probe('when', 'refunded')) + WATCHING_MS
  await sleep(endsAt + MINUTE_MS / 2 - Date.now())
  const during = between(visit.log, 0, endsAt)
  const preflights = during.filter(isPreflight).length
  return {
    requests: during.length - preflights,
    preflights,
    afterward: visit.log.length - during.length,
  }
}

/** Counts the second minute of waiting for a transaction that never comes. */
export async function longWait(visit: Visit) {
  await sendAtHumanPace(visit)
  const sentAt = await visit.probe('when', 'pending')
  await sleep(2 * MINUTE_MS)
  return { perMinute: between(visit.log, sentAt + MINUTE_MS, sentAt + 2 * MINUTE_MS).length }
}
