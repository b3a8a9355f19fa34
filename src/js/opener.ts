// The shop's side of the popup. It loads no wasm.
import { RefundError } from './errors.ts'
import { A_FUNCTION, checkOptions, invalid, matches, type NoTerms } from './options.ts'
import {
  type Hello,
  isHash,
  type PageMessage,
  type RefundProgress,
  type Reply,
  SHOP_LOCKS,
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
  /**
   * Ends `refunded`, `attention` or `refused`; `unknown` if the window closes before that. It
   * rejects only if the token's promise fails, and the popup then never had a refund.
   */
  result: Promise<RefundProgress>
  close(): void
}

const isToken = matches(/^p2refund/)
const A_TOKEN = 'a refund token or a promise of one'
const isFinal = ({ status }: RefundProgress) => /refunded|attention|refused/.test(status)

/** Answers the page's call on the port that came with it. */
async function relay(port: MessagePort | undefined, call: () => unknown) {
  const reply = (reply: Reply) => port?.postMessage(JSON.parse(JSON.stringify(reply)))
  try {
    reply({ value: await call() })
  } catch (thrown) {
    // Where P2Flux's answer may be; its SDK keeps it in `raw`. The rest may be private.
    const { raw, error, code } = Object(thrown)
    reply({ thrown: raw ?? { error, code } })
  }
}

/** Talks to the popup until it closes, and resolves with the first final progress. */
function follow(popup: Window, origin: string, options: OpenRefundOptions) {
  const { settlement, reference, verify, beforeSend } = options
  const hello: Hello = {
    type: 'p2flux.hello',
    settlement: settlement && { ...settlement },
    reference,
    verify: !!verify,
    beforeSend: !!beforeSend,
    progress: true,
  }
  return new Promise<RefundProgress>((resolve) => {
    let last: RefundProgress = { status: 'unknown', moneyMoved: 'maybe', txHash: null, id: null }
    // The window can be taken to another refund, which must not lock or settle this order.
    let isOurs = true
    let wasClosed = false
    const ended = new AbortController()
    const { signal } = ended

    function report(change: Partial<RefundProgress>, isOver = false) {
      last = Object.freeze({ ...last, ...change })
      if (isFinal(last) || isOver) resolve(last)
      options.onChange?.(last)
    }

    function listen({ source, origin: from, data, ports }: MessageEvent<PageMessage | null>) {
      if (source !== popup || from !== origin) return
      if (data?.type === 'p2flux.ready') {
        // The window outlives this page, so the popup could not tell by itself that nobody listens.
        const { port1, port2 } = new MessageChannel()
        addEventListener('pagehide', () => port1.postMessage('gone'), { signal })
        popup.postMessage(hello, origin, [port2])
      } else if (data?.type === 'usdc-refund.call') {
        const callback = data.callback === 'verify' ? verify : beforeSend
        relay(ports[0], () => isOurs && callback?.(data.argument))
      } else if (data?.type === 'usdc-refund.progress') {
        isOurs = !last.id || last.id === data.progress.id
        // A reloaded page knows less at first than the shop already does.
        if (isOurs && !(last.txHash && data.progress.status === 'loading')) report(data.progress)
      } else if (!last.id && !isFinal(last) && isHash(data?.tx_hash)) {
        // P2Flux's own checkout says only this much.
        const txHash = data?.tx_hash as string
        if (data?.type === 'p2flux.refund.sent') report({ status: 'pending', txHash })
        if (data?.type === 'p2flux.refund.confirmed') {
          report({ status: 'refunded', moneyMoved: 'yes', txHash })
        }
      }
    }

    addEventListener('message', listen, { signal })
    const watching = setInterval(() => {
      // One more turn, for the messages that were posted just before it closed.
      if (wasClosed) {
        clearInterval(watching)
        ended.abort()
        // A closed window proves nothing: its wallet may still have the request.
        const moneyMoved = last.moneyMoved === 'yes' ? 'yes' : 'maybe'
        if (!isFinal(last)) report({ status: 'unknown', moneyMoved }, true)
      }
      wasClosed = popup.closed
    }, 250)
  })
}

/** Call this inside a click, or the browser blocks the popup. */
export function openRefund(options: OpenRefundOptions): RefundPopup {
  const checked = checkOptions(
    options,
    {
      url: [
        'an http(s) URL or a path, with no fragment',
        matches(/^(https?:\/\/[^\s#]|\/)[^\s#]*$/),
      ],
      token: [A_TOKEN, (value) => isToken(value) || Object(value).then],
      onChange: A_FUNCTION,
      ...SHOP_RULES,
    },
    ['url', 'token'],
  )
  const page = new URL(checked.url, location.href)
  if (checked.beforeSend) page.searchParams.set(SHOP_LOCKS, '1')
  const popup = open('', '', 'width=460,height=680')
  if (!popup) {
    throw new RefundError(
      'popup_blocked',
      'The browser blocked the refund window. Allow popups for this site, and click again.',
    )
  }

  const outcome = follow(popup, page.origin, checked)
  const opened = Promise.resolve(checked.token)
    .then((token) => {
      if (!isToken(token)) invalid(`"token" must be ${A_TOKEN}.`)
      if (!popup.closed) popup.location.replace(`${page}#/refund/${encodeURIComponent(token)}`)
      return outcome
    })
    .catch((error) => {
      // It never held a refund, so its closing is no news.
      checked.onChange = undefined
      popup.close()
      throw error
    })
  return { result: Promise.race([opened, outcome]), close: () => popup.close() }
}
