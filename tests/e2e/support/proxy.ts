// Stands between the browser and the sandbox, so that a test can watch and break the traffic.
import { text } from 'node:stream/consumers'
import { listen } from '../../../scripts/serve.ts'
import type { Sandbox } from './sandbox.ts'
import { callNode, HttpAnswer, type Json, RpcError, Script } from './script.ts'

const CORS = {
  'access-control-allow-origin': '*',
  'access-control-allow-headers': 'content-type',
  'access-control-max-age': '600',
}

export type SandboxProxy = Awaited<ReturnType<typeof startProxy>>

export async function startProxy(sandbox: Sandbox) {
  const api = new Script(async ({ method, params }) => {
    const { status, body } = await sandbox.api(method, params)
    if (status !== 200) throw new HttpAnswer(status, body)
    return body
  })
  const node = new Script((call) => callNode(sandbox.info.rpc_url, call))
  const limits = { batch: 10 }

  async function answerCall({ id, method, params }: Json): Promise<HttpAnswer> {
    try {
      const result = await node.answer({ method, params })
      return new HttpAnswer(200, { jsonrpc: '2.0', id, result })
    } catch (error) {
      if (!(error instanceof RpcError)) throw error
      return new HttpAnswer(error.httpStatus, { jsonrpc: '2.0', id, error })
    }
  }

  async function answer(path: string, body: Json): Promise<HttpAnswer> {
    const control = path.split('/sandbox/')[1]
    if (control) return new HttpAnswer(200, await sandbox.control(control, body))
    if (path !== '/rpc') {
      const method = path.replace('/v1/refunds/', '')
      return new HttpAnswer(200, await api.answer({ method, params: body }))
    }
    if (!Array.isArray(body)) return answerCall(body)
    if (body.length > limits.batch) {
      const error = { code: -32014, message: `maximum ${limits.batch} calls in 1 batch` }
      return new HttpAnswer(200, { jsonrpc: '2.0', id: null, error })
    }
    const answers = []
    for (const call of body) answers.push((await answerCall(call)).body)
    return new HttpAnswer(200, answers)
  }

  const server = await listen(async (request, response, path) => {
    if (request.method === 'OPTIONS') return response.writeHead(204, CORS).end()
    if (request.method === 'GET') {
      return response.writeHead(307, { location: sandbox.info.api_url + path }).end()
    }
    const { status, body } = await answer(path, JSON.parse(await text(request))).catch((thrown) => {
      if (thrown instanceof HttpAnswer) return thrown
      throw thrown
    })
    if (status === 0) return response.destroy()
    const isText = typeof body === 'string'
    response.writeHead(status, {
      ...CORS,
      'content-type': isText ? 'text/html' : 'application/json',
    })
    return response.end(isText ? body : JSON.stringify(body))
  })
  return { ...server, rpcUrl: `${server.url}/rpc`, api, node, limits }
}
