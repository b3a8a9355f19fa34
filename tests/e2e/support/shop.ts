// The least that a shop can be: an empty page on its own origin, with the package under /pkg/.
import type { Page } from '@playwright/test'
import { type Content, listen, readIn, sendFile } from '../../../scripts/serve.ts'
import type { Json } from './script.ts'

const PAGE = `<!doctype html><html lang="en"><title>Shop</title><link rel="icon" href="data:,">
<main><h1>Shop</h1><button id="open">Refund</button><div id="refund"></div></main>
<script>
  window.messages = []
  addEventListener('message', (event) => messages.push(event.data))
</script>`

export type OpenOptions = {
  url: string
  token: string
  settlement?: { txHash: string; intent?: string }
  reference?: string
  /** These two run in the test process, as they would on a shop's server. */
  verify?: (refundTxHash: string) => Promise<Json>
  beforeSend?: (refund: { id: string }) => Promise<boolean>
}

export type Shop = Awaited<ReturnType<typeof startShop>>
export type Opened = Awaited<ReturnType<Shop['open']>>

export async function startShop() {
  const files: Record<string, Content> = { 'index.html': PAGE }
  const headers: Record<string, string> = {}
  const server = await listen(async (_, response, path) => {
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value)
    const name = path.slice(1) || 'index.html'
    const packaged = name.startsWith('pkg/') ? await readIn('.', name) : undefined
    return sendFile(response, name, files[name] ?? packaged)
  })

  /** Loads the shop in `page`, and calls `openRefund` inside a real click. */
  async function open(page: Page, { verify, beforeSend, ...options }: OpenOptions) {
    if (!page.url().startsWith(server.url)) await page.goto(server.url)
    const relays: Record<string, string> = {}
    for (const [option, callback] of Object.entries({ verify, beforeSend })) {
      if (!callback) continue
      relays[option] = `${option}${Math.random()}`
      await page.exposeFunction(relays[option], callback)
    }
    await page.evaluate(`import('/pkg/opener.js').then(({ openRefund }) => {
      const options = ${JSON.stringify(options)}
      for (const [option, name] of ${JSON.stringify(Object.entries(relays))}) options[option] = window[name]
      window.changes = []
      document.querySelector('#open').onclick = () => {
        window.refund = openRefund({ ...options, onChange: (change) => changes.push(change) })
      }
    })`)
    const [popup] = await Promise.all([page.waitForEvent('popup'), page.click('#open')])
    // It opens blank, and is then taken to the page.
    await popup.waitForURL(/#\/refund\//, { waitUntil: 'commit' })
    return {
      popup,
      result: (): Promise<Json> => page.evaluate('refund.result'),
      /** All that `onChange` was given. */
      changes: (): Promise<Json[]> => page.evaluate('changes'),
      /** Every message that the shop's window received. */
      messages: (): Promise<Json[]> => page.evaluate('messages'),
    }
  }

  return { ...server, files, headers, open }
}
