import { checkNetworkOptions } from './options.ts'
import { checkElement, loadRefundWasm, type Refund, startRefund } from './refund.ts'
import { checkRefundOptions, PAGE_RULES, type PageOptions } from './refund-options.ts'
import { refundInUrl, refuseFrame } from './route.ts'
import { isHash, SHOP_LOCKS } from './shop.ts'
import { callShop } from './shop-window.ts'

/** A query parameter: the original payment, so that a phone checks the terms as this window did. */
const PAYMENT = 'payment'

export type HostedOptions = PageOptions

/** Not a timer, which a hidden tab would slow down. */
const nextTask = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel()
    port1.onmessage = resolve
    port2.postMessage(null)
  })

/**
 * A checkout's refund route: the card for `#/refund/<token>` or `#/resume/<id>`, and the messages
 * to the shop's window. Take the options from your deployment, never from the URL or the opener.
 */
export function mountHostedRefund(element: Element, options: HostedOptions): Promise<Refund> {
  const settings = checkNetworkOptions(options, PAGE_RULES)
  checkElement(element)
  refuseFrame()
  const route = refundInUrl(location.hash)
  const checked = checkRefundOptions({ ...settings, ...route })
  const ended = new AbortController()
  // A followed refund was not opened by its shop, whatever window it is in.
  const hasShop = route.token !== undefined && window.opener
  const shop = hasShop ? callShop(window.opener, ended.signal) : undefined
  addEventListener('hashchange', () => location.reload(), { signal: ended.signal })

  async function mount(): Promise<Refund> {
    await loadRefundWasm(checked.wasmUrl)
    const page = new URL(location.href)
    const query = page.searchParams
    const awaitsShop = !!shop || query.has(SHOP_LOCKS)
    // This window asks the shop before it hands the link on.
    query.delete(SHOP_LOCKS)
    const txHash = query.get(PAYMENT) as string
    const fromShop = shop
      ? { verify: shop.relay('verify'), beforeSend: shop.relay<boolean>('beforeSend') }
      : { settlement: isHash(txHash) ? { txHash } : undefined }
    const [refund, controls] = startRefund(
      { ...checked, ...fromShop, link: route.token && page.href },
      element,
      { opener: awaitsShop, ended, currentLink: () => page.href },
    )
    if (shop) {
      shop.hello.then((hello) => {
        const txHash = hello.settlement?.txHash as string
        if (isHash(txHash)) query.set(PAYMENT, txHash)
        controls.greet(hello)
        refund.subscribe((state) => shop.report(state) || controls.loseShop())
      })
    }
    // The terms may be here already, and then their checks leave within this task.
    await nextTask()
    controls.showCard()
    return refund
  }

  return mount().catch((error) => {
    ended.abort()
    throw error
  })
}
