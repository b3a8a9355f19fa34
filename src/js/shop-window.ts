// The hosted page's side of the popup's messages. `opener.ts` is the shop's.
import type { RefundState } from './generated/refund.ts'
import type { Callback, Hello, PageMessage, Reply } from './shop.ts'

const READY_EVERY_MS = 250

/** Starts calling the opener at once, so that its answer is there when the wasm is. */
export function callShop(shop: Window, signal: AbortSignal) {
  let origin: string | undefined
  let wantsProgress = false
  let hasLeft = false
  const isGone = () => hasLeft || shop.closed
  const told: Record<string, string> = {}

  const announce = () => shop.postMessage({ type: 'p2flux.ready' } satisfies PageMessage, '*')
  const repeating = setInterval(announce, READY_EVERY_MS)
  signal.addEventListener('abort', () => clearInterval(repeating))
  announce()

  const hello = new Promise<Hello>((resolve) => {
    const listen = ({ source, origin: from, data, ports }: MessageEvent) => {
      // An opaque origin cannot be addressed.
      if (origin || source !== shop || from === 'null' || data?.type !== 'p2flux.hello') return
      origin = from
      wantsProgress = data.progress === true
      // `openRefund` says goodbye on this port.
      if (ports[0]) ports[0].onmessage = () => (hasLeft = true)
      clearInterval(repeating)
      resolve(data)
    }
    addEventListener('message', listen, { signal })
  })

  /** Posts each kind of message only when it has changed. False if the shop is gone. */
  function tell(message: PageMessage): boolean {
    const text = JSON.stringify(message)
    if (told[message.type] === text) return true
    told[message.type] = text
    shop.postMessage(message, origin as string)
    return !isGone()
  }

  return {
    hello,

    /** False if the shop has gone without hearing the hash. */
    report({ status, moneyMoved, txHash, id }: RefundState): boolean {
      const progress = { status, moneyMoved, txHash, id }
      if (wantsProgress) tell({ type: 'usdc-refund.progress', progress })
      if (!txHash) return true
      const isTold = tell({ type: 'p2flux.refund.sent', tx_hash: txHash })
      if (status === 'refunded') tell({ type: 'p2flux.refund.confirmed', tx_hash: txHash })
      return isTold
    },

    relay:
      <Answer>(callback: Callback) =>
      (argument: unknown) =>
        new Promise<Answer>((resolve, reject) => {
          if (isGone()) return reject()
          const { port1, port2 } = new MessageChannel()
          port1.onmessage = ({ data }: MessageEvent<Reply>) => {
            port1.close()
            const reply: Reply = Object(data)
            if ('value' in reply) resolve(reply.value as Answer)
            else reject(reply.thrown)
          }
          const call = { type: 'usdc-refund.call', callback, argument }
          shop.postMessage(call, origin as string, [port2])
        }),
  }
}
