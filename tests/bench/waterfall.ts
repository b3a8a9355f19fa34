// One refund's requests and stages in order of time, for tuning.
import { setTimeout as sleep } from 'node:timers/promises'
import { ROUND_TRIP_MS } from './link.ts'
import type { Exchange } from './origin.ts'
import { table } from './report.ts'
import { MINING_SPREAD_MS, READING_MS } from './trials.ts'
import type { Visit } from './visit.ts'

function describe({ origin, method, path, body }: Exchange): string {
  if (origin !== 'node' || !body) return `${origin} ${method} ${path}`
  const names = [JSON.parse(body)].flat().map((call) => call.method.replace('eth_', ''))
  const count = (name: string) => names.filter((other) => other === name).length
  return `node ${[...new Set(names)].map((name) => `${count(name)} ${name}`).join(', ')}`
}

export async function waterfall(visit: Visit): Promise<string> {
  await visit.slowDown({ line: true, cpu: true })
  const checkedAt = await visit.open()
  await sleep(READING_MS / 2)
  await visit.connect()
  const { clickedAt, askedAt, signed } = await visit.send(300)
  await sleep(MINING_SPREAD_MS / 2)
  const stages = {
    'transfer mined': await visit.mine(signed),
    'terms shown': await visit.probe('when', 'terms'),
    'checks done': checkedAt,
    'Send clicked': clickedAt,
    'wallet asked': askedAt,
    'transfer shown': await visit.probe('when', 'transfer'),
    refunded: await visit.probe('when', 'refunded'),
  }
  for (const { at, value, moved } of await visit.probe('shifts')) {
    stages[`layout shift of ${value.toFixed(4)}: ${moved}`] = at
  }
  const startedAt = await visit.probe('startedAt')
  const seen = await visit.probe('requests')
  const ms = (time: number) => Math.round(time - startedAt)
  const rows = visit.log.map((exchange) => {
    const { at, answeredAt, bytes, path, method } = exchange
    const index = seen.findIndex(({ name }) => new URL(name).pathname === path)
    const [entry] = method === 'OPTIONS' || index < 0 ? [] : seen.splice(index, 1)
    const [asked, received] = [entry?.startTime, entry?.responseEnd].map((t) => t?.toFixed() ?? '')
    const serverMs = answeredAt ? answeredAt - at : ''
    return [asked, ms(at - ROUND_TRIP_MS / 2), received, serverMs, bytes, describe(exchange)]
  })
  for (const [name, at] of Object.entries(stages))
    rows.push(['', ms(at), '', '', '', `**${name}**`])
  rows.sort((a, b) => a[1] - b[1])
  return table(['Asked, ms', 'Left, ms', 'Received, ms', 'In server, ms', 'Bytes', 'What'], rows)
}
