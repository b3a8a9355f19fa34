// Records the calls to a wallet, node or API, and lets a test decide the answers.

// biome-ignore lint/suspicious/noExplicitAny: tests read and forge JSON of every shape
export type Json = any
export type Call = { method: string; params: Json }
/** Returns the result or throws the error. `proceed` gives the honest answer, to this or another call. */
export type Handler = (call: Call, proceed: (call?: Call) => Promise<Json>) => Json

export class Script {
  readonly calls: Call[] = []
  #rules: { applies: (call: Call) => boolean; handler: Handler }[] = []

  constructor(private honest: (call: Call) => Promise<Json>) {}

  callsTo(method: string): Call[] {
    return this.calls.filter((call) => call.method === method)
  }

  /** Handles a method, or '*', until the returned function is called. The newest rule wins. */
  on(method: string, handler: Handler, matches = (_: Call) => true): () => void {
    const applies = (call: Call) => [call.method, '*'].includes(method) && matches(call)
    const rule = { applies, handler }
    this.#rules.push(rule)
    return () => {
      this.#rules = this.#rules.filter((other) => other !== rule)
    }
  }

  once(method: string, handler: Handler): void {
    const remove = this.on(method, (call, proceed) => {
      remove()
      return handler(call, proceed)
    })
  }

  /** Keeps the next call waiting, like an open prompt, until `release` says how it ends. */
  hold(method: string, matches = (_: Call) => true) {
    let release: (handler: Handler) => void
    const released = new Promise<Handler>((resolve) => {
      release = resolve
    })
    const reached = new Promise<Call>((resolve) => {
      const wait: Handler = async (call, proceed) => {
        remove()
        resolve(call)
        return (await released)(call, proceed)
      }
      const remove = this.on(method, wait, matches)
    })
    return { reached, release: (handler: Handler = honestly) => release(handler) }
  }

  async answer(call: Call): Promise<Json> {
    this.calls.push(call)
    const rule = this.#rules.findLast(({ applies }) => applies(call))
    return (rule?.handler ?? honestly)(call, (other = call) => this.honest(other))
  }
}

/** Throw it for a JSON-RPC error. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: Json,
    readonly httpStatus = 200,
  ) {
    super(message)
  }

  toJSON() {
    return { code: this.code, message: this.message, data: this.data }
  }
}

/** Throw it for a whole HTTP answer. A text body goes as it is; status 0 cuts the connection. */
export class HttpAnswer {
  constructor(
    readonly status: number,
    readonly body: Json = '',
  ) {}
}

const honestly: Handler = (_, proceed) => proceed()

export const silence: Handler = () => new Promise(() => {})

export function refuse(code = 4001, message = 'User rejected the request.'): Handler {
  return () => Promise.reject(new RpcError(code, message))
}

export function httpAnswer(status: number, body?: Json): Handler {
  return () => Promise.reject(new HttpAnswer(status, body))
}

export const cutConnection = httpAnswer(0)

/** Does what was asked, such as sending the money, and then answers as `handler` does. */
export function actThen(handler: Handler): Handler {
  return (call, proceed) => proceed().then(() => handler(call, proceed))
}

/** One JSON-RPC call to a real node. */
export async function callNode(url: string, { method, params }: Call): Promise<Json> {
  const response = await postJson(url, { jsonrpc: '2.0', id: 1, method, params })
  const { result, error } = await response.json()
  if (error) throw new RpcError(error.code, error.message, error.data, response.status)
  return result
}

export function postJson(url: string, body: Json): Promise<Response> {
  const headers = { 'content-type': 'application/json' }
  return fetch(url, { method: 'POST', headers, body: JSON.stringify(body) })
}
