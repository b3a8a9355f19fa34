// One merchant's visit to one page: a new tab, a new refund, and new origins, so nothing is cached.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { BrowserContext } from '@playwright/test'
import { buildSync } from 'esbuild'
import { keccak256, toHex } from 'viem'
import { serveHostedPage } from '../../scripts/serve.ts'
import { startProxy } from '../e2e/support/proxy.ts'
import { newAccount, type Sandbox } from '../e2e/support/sandbox.ts'
import type { Json } from '../e2e/support/script.ts'
import { Link } from './link.ts'
import { longChain } from './long-chain.ts'
import { type Exchange, startOrigin } from './origin.ts'
import { filesOf, type PageName } from './pages.ts'

export const CPU_SLOWDOWN = 4
const PATIENCE_MS = 90_000
const PROBE = buildSync({
  entryPoints: [join(import.meta.dirname, 'probe.ts')],
  write: false,
}).outputFiles[0].text

export type Stage = { profile: BrowserContext; sandbox: Sandbox }
export type Refund = Awaited<ReturnType<typeof newRefund>>
export type Visit = Awaited<ReturnType<typeof startVisit>>

export async function newRefund(sandbox: Sandbox) {
  const [merchant, payer] = [newAccount(), newAccount().address]
  await sandbox.fund(merchant.address)
  const token = await sandbox.token({ merchant: merchant.address, payer, amount: '2.50' })
  return { merchant, payer, token }
}

/** The page, the API and the node are three origins, as in production. */
async function startServers(sandbox: Sandbox, name: PageName) {
  const [link, log] = [new Link(), [] as Exchange[]]
  const [proxy, chain] = await Promise.all([startProxy(sandbox), longChain(sandbox)])
  proxy.node.on('*', chain.answer)
  const api = await startOrigin('api', proxy.url, link, log)
  const node = await startOrigin('node', proxy.url, link, log)
  const config = { network: 'sandbox', sandboxApiUrl: api.url, rpcUrls: [`${node.url}/rpc`] }
  const files = await serveHostedPage(config)
  Object.assign(files.files, await filesOf(name))
  files.files['index.html'] &&= String(files.files['index.html'])
    .replace('https://api.invalid', api.url)
    .replace('https://node.invalid', node.url)
  // The peers' pages hold these hints. Ours gets them from the header that docs/hosting.md gives.
  if (name === 'ours') {
    files.headers.link = [api, node]
      .map(({ url }) => `<${url}>; rel=preconnect; crossorigin`)
      .join()
  }
  const site = await startOrigin('site', files.url, link, log)
  const close = () => {
    for (const server of [site, api, node, files, proxy]) server.close()
  }
  return { link, log, chain, url: site.url + new URL(files.url).pathname, close }
}

async function startVisit({ profile, sandbox }: Stage, name: PageName, refund: Refund) {
  const servers = await startServers(sandbox, name)
  const page = await profile.newPage()
  const devtools = await profile.newCDPSession(page)
  const wallet = { account: refund.merchant.address, chainId: toHex(sandbox.info.chain_id) }
  await page.addInitScript(`{ const WALLET = ${JSON.stringify(wallet)}; ${PROBE} }`)
  page.on('pageerror', (error) => console.error(`${name}: ${error.stack}`))

  /** Calls probe.ts. Playwright's locators would run scripts of their own in the page. */
  async function probe(method: string, argument = ''): Promise<Json> {
    const expression = `probe.${method}(${JSON.stringify(argument)})`
    const options = { expression, awaitPromise: true, returnByValue: true }
    const late = sleep(PATIENCE_MS, undefined, { ref: false })
    const answer = await Promise.race([devtools.send('Runtime.evaluate', options), late])
    if (answer && !answer.exceptionDetails) return answer.result.value
    throw new Error(`${name}: ${expression} failed at:\n${await page.evaluate('probe.text()')}`)
  }

  return {
    ...servers,
    ...refund,
    page,
    probe,
    async slowDown({ line, cpu }: { line: boolean; cpu: boolean }) {
      servers.link.isSlow = line
      await devtools.send('Emulation.setCPUThrottlingRate', { rate: cpu ? CPU_SLOWDOWN : 1 })
    },
    /** Returns once the page shows `status`, with the time at which it did. */
    async open(status = 'review'): Promise<number> {
      const url = `${servers.url}#/refund/${encodeURIComponent(refund.token)}`
      await page.goto(url, { waitUntil: 'commit' })
      return probe('when', status)
    },
    async connect() {
      await probe('press', 'Connect')
      await probe('offers', 'Send refund')
    },
    /** Clicks Send. The wallet gives its hash after `promptMs`; the transaction waits for `mine`. */
    async send(promptMs: number) {
      const clickedAt: number = await probe('press', 'Send refund')
      const { at, transaction } = await probe('when', 'request')
      const { to, data } = transaction
      const request = { account: refund.merchant, to, data }
      const prepared = await sandbox.client.prepareTransactionRequest(request)
      const signed = await sandbox.client.signTransaction(prepared)
      await sleep(Math.max(0, at + promptMs - Date.now()))
      const hash = keccak256(signed)
      const from = refund.merchant.address
      servers.chain.hold({
        hash,
        from,
        to,
        input: data,
        nonce: toHex(prepared.nonce),
        value: '0x0',
      })
      await probe('answer', hash)
      return { clickedAt, askedAt: at as number, signed }
    },
    /** Mines the transaction at once, and returns when that was. */
    async mine(serializedTransaction: `0x${string}`): Promise<number> {
      await sandbox.client.sendRawTransaction({ serializedTransaction })
      await sandbox.client.request({ method: 'evm_mine', params: [] })
      return Date.now()
    },
    close: () => page.close().finally(servers.close),
  }
}

export async function withVisit<Result>(
  stage: Stage,
  name: PageName,
  use: (visit: Visit) => Promise<Result>,
  refund?: Refund,
): Promise<Result> {
  const visit = await startVisit(stage, name, refund ?? (await newRefund(stage.sandbox)))
  return use(visit).finally(visit.close)
}
