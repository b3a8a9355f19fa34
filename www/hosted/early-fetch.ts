// The build puts this `fetch` in the global one's place, in the hosted page alone. So the module
// makes its own requests, and no package code has a way to be handed an answer.

const started = new Map<string, Promise<Response>>()

/** Starts a request that the module is about to make. */
export function prefetch(url: string, init: RequestInit = {}): void {
  const response = globalThis.fetch(url, init)
  // Reported when the module takes it.
  response.catch(() => {})
  started.set(`${new Request(url).url} ${init.body ?? ''}`, response)
}

/** An early answer serves once, and only the very same request. */
export async function fetch(input: Request | string, init?: RequestInit): Promise<Response> {
  const request = new Request(input, init)
  const key = started.size > 0 ? `${request.url} ${await request.clone().text()}` : ''
  const early = started.get(key)
  started.delete(key)
  return early ?? globalThis.fetch(request)
}
