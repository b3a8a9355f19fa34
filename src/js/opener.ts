// The shop's side of the popup. It loads no wasm.
import { RefundError } from './errors.ts'
import { A_FUNCTION, checkOptions, invalid, matches, type NoTerms } from './options.ts'
import {
  type Hello,
  type PageMessage,
  type RefundProgress,
  type Reply,
  SHOP_RULES,
  type ShopOptions,
} from './shop.ts'

export type { RefundProgress }

export type OpenRefundOptions = ShopOptions &
  NoTerms & {
    /** The hosted page's address. */
    url: string
    /** Pass a promise, so that the popup opens inside the click while your server prepares. */
    token: string | PromiseLike<string>
    onChange?: ((progress: RefundProgress) => void) | undefined
  }

export type RefundPopup = {
  /** Ends `refunded`, `attention` or `refused`; `unknown` if the window closes before that. */
  result: Promise<RefundProgress>
  close(): void
}

const isToken = matches(/^p2refund/)
const NOT_A_TOKEN = 'a refund token or a promise of one'

/** Call this inside a click, or the browser blocks the popup. */
export function openRefund(options: OpenRefundOptions): RefundPopup {
  const { url, token, onChange, settlement, reference, verify, beforeSend } = checkOptions(
    options,
    {
      url: ['an http(s) URL', matches(/^https?:\/\/[^\s#]+$/)],
      token: [NOT_A_TOKEN, (value) => isToken(value) || Object(value).then],
      onChange: A_FUNCTION,
      ...SHOP_RULES,
    },
    ['url', 'token'],
  )
  const { origin } = new URL(url)
  const popup = open('', '', 'width=460,height=680')
  if (!popup) throw new RefundError('popup_blocked', 'The browser blocked the refund window.')

  const result = new Promise<RefundProgress>((resolve, reject) => {
    let last: RefundProgress = { status: 'unknown', moneyMoved: 'maybe', txHash: null, id: null }
    const report = (progress: RefundProgress) => {
      last = progress
      if (/refunded|attention|refused/.test(last.status)) resolve(last)
      onChange?.(last)
    }

    async function listen({ source, origin: from, data, ports }: MessageEvent<PageMessage>) {
      if (source !== popup || from !== origin) return
      if (data?.type === 'p2flux.ready') {
        const relays = { verify: !!verify, beforeSend: !!beforeSend, progress: true }
        const hello: Hello = {
          type: 'p2flux.hello',
          settlement: settlement && { ...settlement },
          reference,
          ...relays,
        }
        popup?.postMessage(hello, origin)
      } else if (data?.type === 'usdc-refund.call') {
        const reply = (reply: Reply) => ports[0]?.postMessage(JSON.parse(JSON.stringify(reply)))
        try {
          const callback = data.callback === 'verify' ? verify : beforeSend
          reply({ value: await callback?.(data.argument) })
        } catch (error) {
          // P2Flux's SDK keeps the API's answer in `raw`. The rest may be private.
          reply({ thrown: Object(error).raw })
        }
      } else if (data?.type === 'usdc-refund.progress') {
        // The window may have been taken to another refund.
        if (!last.id || last.id === data.progress.id) report(data.progress)
      } else if (!last.id && data && 'tx_hash' in Object(data)) {
        // P2Flux's own checkout says only this much.
        const txHash = data.tx_hash
        if (data.type === 'p2flux.refund.sent') report({ ...last, status: 'pending', txHash })
        if (data.type === 'p2flux.refund.confirmed') {
          report({ ...last, status: 'refunded', moneyMoved: 'yes', txHash })
        }
      }
    }

    addEventListener('message', listen)
    const watching = setInterval(() => {
      if (!popup.closed) return
      clearInterval(watching)
      removeEventListener('message', listen)
      // A closed window proves nothing: its wallet may still have the request.
      resolve({
        ...last,
        status: 'unknown',
        moneyMoved: last.moneyMoved === 'yes' ? 'yes' : 'maybe',
      })
    }, 500)

    Promise.resolve(token)
      .then((token) => {
        if (!isToken(token)) invalid(`"token" must be ${NOT_A_TOKEN}.`)
        if (!popup.closed) popup.location.replace(`${url}#/refund/${encodeURIComponent(token)}`)
      })
      .catch((error) => {
        popup.close()
        reject(error)
      })
  })
  return { result, close: () => popup.close() }
}
