// Loopback web servers for the demo and the tests.
import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { extname, join } from 'node:path'
import { promisify } from 'node:util'
import { brotliCompress } from 'node:zlib'
import { root } from './shell.ts'

export type Server = { url: string; close(): void }
export type Content = string | Uint8Array

const TYPES: Record<string, string> = {
  '.css': 'text/css',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
}

export async function listen(
  handle: (request: IncomingMessage, response: ServerResponse, path: string) => Promise<unknown>,
  port = 0,
): Promise<Server> {
  const server = createServer(async (request, response) => {
    try {
      await handle(request, response, new URL(request.url ?? '/', 'http://127.0.0.1').pathname)
    } catch (error) {
      // After `close`, what a request was waiting for may have stopped too.
      if (server.listening) console.error(error)
      response.destroy()
    }
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  }
}

/** A file under a folder of the project, if it is there. */
export function readIn(folder: string, name: string): Promise<Content | undefined> {
  return readFile(join(root, folder, join('/', name))).catch(() => undefined)
}

const compressed = new Map<string, Promise<Buffer>>()

/** Sends a file with brotli, or 404 if it has no content. */
export async function sendFile(response: ServerResponse, name: string, content?: Content) {
  if (content === undefined) return response.writeHead(404).end('Not found')
  response.setHeader('content-type', TYPES[extname(name)] ?? 'application/octet-stream')
  if (!response.req.headers['accept-encoding']?.includes('br')) return response.end(content)
  const key = Buffer.from(content).toString('latin1')
  if (!compressed.has(key)) compressed.set(key, promisify(brotliCompress)(content))
  return response.setHeader('content-encoding', 'br').end(await compressed.get(key))
}

export type Config = { sandboxApiUrl?: string; rpcUrls?: string[]; [setting: string]: unknown }

/** The hosted page. `config`, `files` and `headers` may be changed while it runs. */
export type Site = Server & {
  config: Config
  /** Served in place of dist/'s file of that name; `undefined` is a 404. */
  files: Record<string, Content | undefined>
  /** Added to, or in place of, the usual headers. */
  headers: Record<string, string>
}

const SUB_PATH = '/checkout/'

/** The policy under which P2Flux's checkout runs. */
function checkoutPolicy({ sandboxApiUrl, rpcUrls }: Config): string {
  const urls = [sandboxApiUrl ?? [], rpcUrls ?? []].flat().filter((url) => URL.canParse(url))
  return [
    "default-src 'self'",
    "script-src 'self' 'wasm-unsafe-eval'",
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    `connect-src 'self' ${urls.map((url) => new URL(url).origin).join(' ')}`,
    "frame-ancestors 'none'",
  ].join('; ')
}

/** Serves dist/ under a sub-path, as a checkout would. The site's `url` ends in a slash. */
export async function serveHostedPage(config: Config): Promise<Site> {
  const find = (name: string) => {
    if (Object.hasOwn(site.files, name)) return site.files[name]
    if (name === 'config.js') return `window.__P2FLUX_CHECKOUT__ = ${JSON.stringify(site.config)}`
    return readIn('dist', name)
  }
  const server = await listen(async (_, response, path) => {
    const headers = { 'content-security-policy': checkoutPolicy(site.config), ...site.headers }
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value)
    const name = path.slice(SUB_PATH.length).replace(/(^|\/)$/, '$1index.html')
    return sendFile(response, name, path.startsWith(SUB_PATH) ? await find(name) : undefined)
  })
  const site: Site = { ...server, url: server.url + SUB_PATH, config, files: {}, headers: {} }
  return site
}
