// The orders page. It shows the server's books, and decides nothing itself.
import type { OrderView } from '../server/routes.ts'
import { api, reportTo } from './api.ts'
import { OrderBox } from './order.ts'

const find = <Found = HTMLElement>(selector: string) => document.querySelector(selector) as Found
const boxes = new Map<number, OrderBox>()

function show(order: OrderView): void {
  const known = boxes.get(order.number)
  if (known) {
    known.update(order)
    return
  }
  const box = new OrderBox(order)
  boxes.set(order.number, box)
  find('#orders').prepend(box.element)
}

async function refresh(): Promise<void> {
  let problem = ''
  try {
    for (const order of await api<OrderView[]>('orders')) show(order)
  } catch (error) {
    problem = (error as Error).message
  }
  if (find('#offline').textContent !== problem) find('#offline').textContent = problem
  setTimeout(refresh, 700)
}

for (const route of ['history', 'audit']) {
  find<HTMLAnchorElement>(`#${route}`).href = `${SETTINGS.hostedUrl}#/${route}`
}
find('#own-wallet').addEventListener('submit', (event) => {
  event.preventDefault()
  const merchant = find<HTMLInputElement>('[name=merchant]').value
  reportTo(find('#own-wallet .error'), () => api('sandbox/sell', { merchant }))
})
refresh()
