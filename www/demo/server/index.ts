// Starts the demo: the shop on one origin, and the hosted page on another.
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import * as esbuild from 'esbuild'
import { generatePrivateKey, privateKeyToAddress } from 'viem/accounts'
import type { SandboxInfo } from '../../../scripts/sandbox-process.ts'
import { listen, readIn, sendFile, serveHostedPage } from '../../../scripts/serve.ts'
import { root } from '../../../scripts/shell.ts'
import { Books, Refusal } from './books.ts'
import { Refunds } from './refunds.ts'
import { type Route, routes } from './routes.ts'
import { Stage } from './stage.ts'

export type Settings = {
  hostedUrl: string
  apiUrl: string
  rpcUrl: string
  walletKey: `0x${string}`
}

/** Bundled in memory, so that the sandbox wallet is in no file that could be shipped. */
async function bundle(entry: string, settings: Settings): Promise<string> {
  const { outputFiles } = await esbuild.build({
    entryPoints: [join(root, 'www/demo', entry)],
    define: { SETTINGS: JSON.stringify(settings) },
    loader: { '.html': 'text' },
    // Without the project's path aliases, `usdc-refund` is the built package, as for any shop.
    tsconfigRaw: {},
    bundle: true,
    minify: true,
    write: false,
  })
  return outputFiles.map(({ text }) => text).join('')
}

async function answer(route: Route, body: Promise<unknown>): Promise<[number, unknown]> {
  try {
    return [200, (await route(Object(await body))) ?? null]
  } catch (error) {
    if (error instanceof Refusal || error instanceof SyntaxError) return [400, error.message]
    console.error(error)
    return [500, 'The shop’s server failed. Its terminal has the cause.']
  }
}

/** `apiUrl` lets a test stand between the demo and the sandbox. */
export async function startDemo(sandbox: SandboxInfo, apiUrl = sandbox.api_url) {
  const books = new Books()
  const refunds = new Refunds(books, apiUrl)
  const stage = new Stage(books, sandbox)
  const api = routes(books, refunds, stage)

  const hosted = await serveHostedPage({
    network: 'sandbox',
    sandboxApiUrl: apiUrl,
    get recipients() {
      return [...new Set(books.orders.map((order) => order.merchant))]
    },
  })
  const walletKey = generatePrivateKey()
  const settings = { hostedUrl: hosted.url, apiUrl, rpcUrl: `${apiUrl}/rpc`, walletKey }
  const [wallet, shopScript] = await Promise.all([
    bundle('wallet/index.ts', settings),
    bundle('page/index.ts', settings),
    stage.open(privateKeyToAddress(walletKey)),
  ])
  const scripts: Record<string, string> = { 'sandbox-wallet.js': wallet, 'shop.js': shopScript }
  hosted.files['sandbox-wallet.js'] = wallet
  hosted.files['index.html'] = String(await readIn('dist', 'index.html')).replace(
    '</title>',
    '</title><script defer src="sandbox-wallet.js"></script>',
  )

  const shop = await listen(async (request, response, path) => {
    const route = api[path]
    // Another site's form cannot send this type.
    if (route && request.headers['content-type'] === 'application/json') {
      const [status, body] = await answer(route, json(request))
      response.writeHead(status, { 'content-type': 'application/json' })
      return response.end(JSON.stringify(body))
    }
    const name = path.slice(1) || 'index.html'
    const isScript = Object.hasOwn(scripts, name)
    return sendFile(response, name, isScript ? scripts[name] : await readIn('www/demo/page', name))
  })
  const reconciling = setInterval(() => refunds.reconcile(), 3000)

  function close(): void {
    clearInterval(reconciling)
    shop.close()
    hosted.close()
  }
  return { url: shop.url, hostedUrl: hosted.url, books, close }
}
