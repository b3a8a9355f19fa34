// The browser's side of the integration, as a popup and as an embedded card.
import { mountRefund } from 'usdc-refund'
import { openRefund } from 'usdc-refund/opener'
import type { OrderView } from '../server/routes.ts'
import { api } from './api.ts'

/** Asks the shop's server for a refund: `key` names it in the books. */
export type Prepare = () => Promise<{ key: string; token: string }>

function integration(order: OrderView, prepared: ReturnType<Prepare>) {
  const call = async <Answer>(path: string, request: object) =>
    api<Answer>(`refund/${path}`, { key: (await prepared).key, ...request })
  const verify = (txHash: string) => call<object>('verify', { txHash })
  let reported: string | null = null
  return {
    options: {
      reference: `Order ${order.number}`,
      settlement: { txHash: order.paymentHash },
      beforeSend: ({ id }: { id: string }) => call<boolean>('lock', { id }),
      verify,
    },
    /** With the hash, the server can finish alone if this window closes. */
    onChange({ txHash }: { txHash: string | null }) {
      if (!txHash || txHash === reported) return
      reported = txHash
      verify(txHash).catch(() => {
        reported = null
      })
    },
  }
}

/** Must be called inside the click, or the browser blocks the popup. */
export async function refundInPopup(order: OrderView, prepare: Prepare): Promise<void> {
  const prepared = prepare()
  const { options, onChange } = integration(order, prepared)
  const token = prepared.then(({ token }) => token)
  const popup = openRefund({ ...options, url: SETTINGS.hostedUrl, token, onChange })
  await Promise.all([token, popup.result])
}

const cards = new WeakMap<Element, { destroy(): void }>()

export async function refundInPage(order: OrderView, prepare: Prepare, slot: HTMLElement) {
  const prepared = prepare()
  const { options, onChange } = integration(order, prepared)
  const { token } = await prepared
  const element = document.createElement('div')
  slot.replaceChildren(element)
  const card = await mountRefund(element, {
    ...options,
    token,
    network: 'sandbox',
    sandboxApiUrl: SETTINGS.apiUrl,
    merchants: [order.merchant],
    statusUrl: SETTINGS.hostedUrl,
  })
  cards.get(slot)?.destroy()
  cards.set(slot, card)
  card.subscribe(onChange)
  element.scrollIntoView({ block: 'nearest' })
}
