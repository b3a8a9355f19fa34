// One order's box. Its nodes are made once and then patched, so that typing and focus survive.
import { AMOUNT_HINT, formatAmount, parseAmount } from '../amounts.ts'
import type { OrderView } from '../server/routes.ts'
import { api, reportTo } from './api.ts'
import { type Prepare, refundInPage, refundInPopup } from './refund.ts'

const RELEASE_QUESTION =
  'Release this order only if the wallet shows nothing sent and nothing pending. Otherwise the customer could be paid twice.'

const usdc = (units: string) => `${formatAmount(units)} USDC`
const shortened = (hex: string) => `${hex.slice(0, 6)}…${hex.slice(-4)}`
const lockedRefund = (order: OrderView) => order.refunds.find(({ state }) => state === 'locked')

function linkTo(hash: string, link = document.createElement('a')): HTMLAnchorElement {
  const href = `${SETTINGS.apiUrl}/tx/${hash}`
  return Object.assign(link, { href, target: '_blank', textContent: shortened(hash) })
}

function statusOf(order: OrderView): [label: string, tone: string] {
  if (lockedRefund(order)) return ['Refund under way', 'busy']
  if (order.refundable === order.price) return ['Paid', '']
  return [order.refundable === '0' ? 'Refunded' : 'Partly refunded', 'done']
}

function refundLine({ amount, state, txHash }: OrderView['refunds'][number]): HTMLElement {
  const line = document.createElement('li')
  line.append(`${state === 'refunded' ? 'Refunded' : 'Refunding'} ${usdc(amount)}`)
  if (txHash) line.append(' · ', linkTo(txHash))
  return line
}

export class OrderBox {
  readonly element: HTMLElement

  constructor(private order: OrderView) {
    const template = document.querySelector('#order') as HTMLTemplateElement
    this.element = document.importNode(template.content, true).firstElementChild as HTMLElement
    this.element.ariaLabel = `Order ${order.number}`
    const kind = order.isSubscription ? 'Subscription charge' : 'One-time payment'
    const safe = order.paidToSafe ? ' to a 2-of-3 Safe' : ''
    this.#part('item').textContent = order.item
    this.#part('kind').textContent = `Order ${order.number} · ${kind}${safe}`
    this.#part('price').textContent = usdc(order.price)
    Object.assign(this.#part('payer'), { textContent: shortened(order.payer), title: order.payer })
    linkTo(order.paymentHash, this.#part('payment'))
    this.#part('signers').hidden = !order.paidToSafe
    this.#listen()
    this.#show()
  }

  update(order: OrderView): void {
    const before = this.order
    this.order = order
    if (JSON.stringify(order) !== JSON.stringify(before)) this.#show(before)
  }

  #part<Part extends HTMLElement = HTMLInputElement>(name: string): Part {
    return this.element.querySelector(`[data-part=${name}]`) as Part
  }

  #show(before?: OrderView): void {
    const { order } = this
    const [label, tone] = statusOf(order)
    this.#part('status').textContent = label
    this.#part('status').dataset.tone = tone
    this.#part('balance').textContent = usdc(order.payerBalance)
    const started = order.refunds.filter(({ state }) => state !== 'reserved')
    this.#part('refunds').replaceChildren(...started.map(refundLine))
    this.#part('locked').hidden = !lockedRefund(order)
    this.#part('form').hidden = Boolean(lockedRefund(order)) || order.refundable === '0'
    if (order.refundable !== before?.refundable) {
      this.#part('amount').value = formatAmount(order.refundable)
    }
  }

  #listen(): void {
    const on = (name: string, type: string, action: () => Promise<unknown>) =>
      this.#part(name).addEventListener(type, (event) => {
        event.preventDefault()
        reportTo(this.#part('error'), action)
      })
    const order = this.order.number
    const locked = () => ({ key: lockedRefund(this.order)?.key })

    on('form', 'submit', async () => {
      const amount = this.#part('amount').value
      if (parseAmount(amount) === undefined) throw new Error(AMOUNT_HINT)
      await this.#open(() => api('refund/start', { order, amount }))
    })
    // The lock stays with the first card, so this one can find the transfer but send none.
    on('reopen', 'click', () => this.#open(() => api('refund/reopen', locked())))
    on('release', 'click', async () => {
      if (confirm(RELEASE_QUESTION)) await api('refund/release', locked())
    })
    on('file', 'change', async () => {
      const file = await this.#part('file').files?.[0]?.text()
      this.#part('file').value = ''
      if (file !== undefined) await api('sandbox/sign', { order, file })
    })
  }

  #open(prepare: Prepare): Promise<void> {
    return document.querySelector('[value=embedded]:checked')
      ? refundInPage(this.order, prepare, this.#part('card'))
      : refundInPopup(this.order, prepare)
  }
}
