import { RefundError } from './errors.ts'
import { checkNetworkOptions } from './options.ts'
import { checkElement, loadRefundWasm, type Refund, startRefund } from './refund.ts'
import { checkRefundOptions, PAGE_RULES, type PageOptions } from './refund-options.ts'
import { refundInUrl } from './route.ts'
import { SHOP_LOCKS } from './shop.ts'
import { callShop } from './shop-window.ts'

export type HostedOptions = PageOptions

/**
 * A checkout's refund route: the card for `#/refund/<token>` or `#/resume/<id>`, and the messages
 * to the shop's window. Take the options from your deployment, never from the URL or the opener.
 */
export function mountHostedRefund(element: Element, options: HostedOptions): Promise<Refund> {
  const settings = checkNetworkOptions(options, PAGE_RULES)
  checkElement(element)
  if (top !== self) {
    throw new RefundError(
      'framed',
      'A refund cannot be sent from inside another page. Open its link in a window of its own.',
    )
  }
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
    const awaitsShop = !!shop || page.searchParams.has(SHOP_LOCKS)
    // This window asks the shop before it hands the link on.
    page.searchParams.delete(SHOP_LOCKS)
    const link = route.token && page.href
    const relays = shop && {
      verify: shop.relay('verify'),
      beforeSend: shop.relay<boolean>('beforeSend'),
    }
    const [refund, opener] = startRefund(
      { ...checked, ...relays, link },
      element,
      awaitsShop,
      ended,
    )
    if (shop) {
      shop.hello.then((hello) => {
        opener.greet(hello)
        refund.subscribe((state) => shop.report(state) || opener.lose())
      })
    }
    return refund
  }

  return mount().catch((error) => {
    ended.abort()
    throw error
  })
}
