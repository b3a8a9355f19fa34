import type { BrowserContext } from '@playwright/test'

const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]']

/** Collects what no test may cause: a request that leaves this machine, or an uncaught error. */
export class Guard {
  /** Must be empty when the test ends. A test that expects one removes it. */
  readonly faults: string[] = []

  watch(context: BrowserContext): void {
    context.on('weberror', (event) => this.faults.push(`Uncaught: ${event.error().stack}`))
    context.on('request', (request) => {
      const { hostname, origin } = new URL(request.url())
      if (hostname && !LOOPBACK.includes(hostname)) this.faults.push(`Request to ${origin}`)
    })
  }
}
