// An HTTP/2 origin at the far end of a link, as a CDN would be. It notes every request.
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { request as forward, type IncomingMessage } from 'node:http'
import { createSecureServer } from 'node:http2'
import type { AddressInfo } from 'node:net'
import { buffer } from 'node:stream/consumers'
import type { Link } from './link.ts'

export type Exchange = {
  origin: string
  method: string
  path: string
  body: string
  /** Of the answer's body, as sent. */
  bytes: number
  /** When the request reached the server, and when the answer left, in Unix milliseconds. */
  at: number
  answeredAt: number
}

/** Small records, so that a file can be read while it downloads. */
const TLS_RECORD_BYTES = 4_096
const OPENSSL = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1
  -subj /CN=127.0.0.1 -keyout - -out -`
const pem = execFileSync('openssl', OPENSSL.split(/\s+/), { stdio: 'pipe' })

/** `targetUrl` is the plain server that has the answers. */
export async function startOrigin(origin: string, targetUrl: string, link: Link, log: Exchange[]) {
  const server = createSecureServer({ key: pem, cert: pem, noDelay: true })
  server.on('secureConnection', (socket) => socket.setMaxSendFragment(TLS_RECORD_BYTES))
  server.on('request', async (request, response) => {
    const { method, url: path } = request
    const exchange = { origin, method, path, body: '', bytes: 0, at: Date.now(), answeredAt: 0 }
    log.push(exchange)
    try {
      exchange.body = String(await buffer(request))
      const headers = { 'accept-encoding': request.headers['accept-encoding'] ?? '' }
      const asked = forward(new URL(path, targetUrl), { method, headers }).end(exchange.body)
      const [answer] = (await once(asked, 'response')) as [IncomingMessage]
      const content = await buffer(answer)
      Object.assign(exchange, { bytes: content.length, answeredAt: Date.now() })
      const isForHttp2 = ([name]) => !/^(connection|keep-alive|transfer-encoding)$/.test(name)
      const kept = Object.fromEntries(Object.entries(answer.headers).filter(isForHttp2))
      response.writeHead(answer.statusCode, kept).end(content)
    } catch {
      // The page has aborted the request, or the visit is over.
      response.destroy()
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const near = await link.to((server.address() as AddressInfo).port)
  return {
    url: `https://127.0.0.1:${near.port}`,
    close() {
      near.close()
      server.close()
    },
  }
}
