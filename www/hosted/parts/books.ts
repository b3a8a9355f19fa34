// The frame and the table that the history and the audit share.
import baseStyles from './base.css'
import bookStyles from './books.css'
import { addStyles, button, type Child, el, fill, setText } from './dom.ts'
import { count, shortened } from './words.ts'

export type Tone = 'good' | 'warn' | 'bad' | 'quiet'

const PAGES = { history: 'Refund history', audit: 'Refund audit' }
const ROWS_AT_A_TIME = 50

export function showFrame(container: HTMLElement, page: keyof typeof PAGES, ...content: Child[]) {
  addStyles(baseStyles, bookStyles)
  document.title = PAGES[page]
  document.querySelector(`#nav a[href="#/${page}"]`)?.setAttribute('aria-current', 'page')
  fill(container, el('div', { class: 'reading books' }, el('h2', {}, PAGES[page]), ...content))
}

export const badge = ([label, tone]: readonly [string, Tone]) =>
  el('span', { class: `badge ${tone}` }, label)

export const small = (...children: Child[]) => el('span', { class: 'small' }, ...children)

export type Column<Item> = { name: string; isNumber?: boolean; cell: (item: Item) => Child[] }

export const referenceLabel = (reference: string) =>
  el('bdi', { class: 'name' }, reference || 'No reference')

export const PAYER_COLUMN: Column<{ payer: string }> = {
  name: 'To',
  cell: ({ payer }) => [el('code', { title: payer }, shortened(payer))],
}

/** Shows a long list a few rows at a time, so that its length costs nothing. */
export function pagedTable<Item>(caption: string, columns: Column<Item>[]) {
  let items: readonly Item[] = []
  const kind = ({ isNumber }: Column<Item>) => (isNumber ? 'number' : '')
  const headers = columns.map((it) => el('th', { scope: 'col', class: kind(it) }, it.name))
  const body = el('tbody')
  const head = el('thead', {}, el('tr', {}, ...headers))
  const table = el('table', { 'aria-label': caption }, head, body)
  const shown = el('p', { role: 'status', class: 'small' })
  const more = button('Show more', () => addRows(ROWS_AT_A_TIME)[0]?.focus())

  function addRows(amount: number): HTMLElement[] {
    const rows = items.slice(body.rows.length, body.rows.length + amount).map((item) => {
      const cells = columns.map((it) =>
        el('td', { 'data-label': it.name, class: kind(it) }, el('div', {}, ...it.cell(item))),
      )
      return el('tr', { tabindex: '-1' }, ...cells)
    })
    body.append(...rows)
    table.hidden = items.length === 0
    more.hidden = body.rows.length === items.length
    const summary = `Showing ${count(body.rows.length)} of ${count(items.length)}`
    setText(shown, items.length ? summary : 'No refund matches.')
    return rows
  }

  return {
    element: el('div', {}, table, el('div', { class: 'foot' }, shown, more)),
    /** `keepPlace` is for news about the same list: its length and the focused link stay. */
    show(next: readonly Item[], keepPlace = false) {
      const amount = Math.max(keepPlace ? body.rows.length : 0, ROWS_AT_A_TIME)
      const focused = body.querySelector<HTMLAnchorElement>('a:focus')?.href
      items = next
      body.replaceChildren()
      addRows(amount)
      if (focused) [...body.querySelectorAll('a')].find(({ href }) => href === focused)?.focus()
    },
  }
}
