// The build puts these in the globals' place, in the hosted page alone. So the module makes its own
// requests, and no package code has a way to be handed an answer.

const DEADLINE_MS = 60_000
const started = new Map<string, Promise<Response>>()

export class Request extends globalThis.Request {
  readonly key: string

  constructor(url: string, init?: RequestInit) {
    super(url, init)
    this.key = `${this.url} ${init?.body}`
  }
}

/** Reads the body now, so that the module can go on without waiting for another task. */
async function readAhead(response: Response): Promise<Response> {
  const text = await response.text()
  return Object.assign(response, { text: async () => text })
}

/** Starts a request that the module is about to make. */
export function prefetch(url: string, init: RequestInit = {}): void {
  const request = new Request(url, { ...init, signal: AbortSignal.timeout(DEADLINE_MS) })
  const sent = globalThis.fetch(request)
  const response = init.body ? sent.then(readAhead) : sent
  // Reported when the module takes it.
  response.catch(() => {})
  started.set(request.key, response)
}

/** An early answer serves once, and only the very same request. */
export function fetch(input: Request | string, init?: RequestInit): Promise<Response> {
  const request = typeof input === 'string' ? new Request(input, init) : input
  const early = started.get(request.key)
  started.delete(request.key)
  return early ?? globalThis.fetch(request)
}

// This file imports nothing and runs as soon as it arrives, so the longest download starts here.
try {
  if (/^#\/(refund|resume)\b/.test(location.hash)) prefetch(WASM_URLS.refund)
} catch {
  // A browser that is too old for this must still reach main.ts, which says that the page failed.
}
