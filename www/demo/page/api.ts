/** Calls the shop's own server. A refusal is thrown with the server's words. */
export async function api<Answer>(path: string, request: object = {}): Promise<Answer> {
  const response = await fetch(`/api/${path}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(request),
    signal: AbortSignal.timeout(30_000),
  }).catch(() => {
    throw new Error('The shop’s server does not answer. Is `npm start` still running?')
  })
  const answer = await response.json()
  if (!response.ok) throw new Error(answer)
  return answer
}

/** Runs an action, and shows why it failed, if it does. */
export async function reportTo(alert: Element, action: () => Promise<unknown>): Promise<void> {
  alert.textContent = ''
  try {
    await action()
  } catch (error) {
    alert.textContent = (error as Error).message
  }
}
