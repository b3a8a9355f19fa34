// A shop's window that speaks only P2Flux's messages, as today's plugins do.
import type { Page } from '@playwright/test'
import type { Json } from './script.ts'

/** `page` must be on a shop. It gets `greet(fields)`, which posts a `hello`. */
export async function openFromPlugin(page: Page, url: string, hello: Json = {}) {
  const opened = page.waitForEvent('popup')
  await page.evaluate(
    ([url, hello]) => {
      window.popup = open('about:blank', '', 'width=460,height=680')
      window.greet = (fields) => popup.postMessage({ type: 'p2flux.hello', ...fields }, '*')
      addEventListener('message', ({ data }) => {
        if (hello && data.type === 'p2flux.ready') greet(hello)
      })
      popup.location = url
    },
    [url, hello],
  )
  return opened
}

/** What a shop's window has been told, apart from `ready`. */
export function results(page: Page): Promise<Json[]> {
  return page.evaluate(`messages.filter(({ type }) => type.startsWith('p2flux.refund'))`)
}

export const sent = (hash: string) => ({ type: 'p2flux.refund.sent', tx_hash: hash })
export const confirmed = (hash: string) => ({ type: 'p2flux.refund.confirmed', tx_hash: hash })
