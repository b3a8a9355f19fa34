// Builds nodes. Text is only ever set as text.

export type Child = Node | string | false | null | undefined
type Attributes = Record<string, string | boolean | ((event: Event) => void)>

const present = (children: Child[]) => children.filter((child): child is Node | string => !!child)

/** A function among the attributes listens for the event of that name. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag)
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value)
    else if (value !== false) element.setAttribute(name, value === true ? '' : value)
  }
  element.append(...present(children))
  return element
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...present(children))
}

/** Leaves equal text alone, so that a screen reader does not say it again. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text
}

export function button(label: string, click: () => void): HTMLButtonElement {
  return el('button', { type: 'button', class: 'action', click }, label)
}

export function outsideLink(href: string, ...children: Child[]): HTMLAnchorElement {
  return el('a', { href, target: '_blank', rel: 'noopener noreferrer' }, ...children)
}

export function field(label: string, control: HTMLElement): HTMLLabelElement {
  return el('label', { class: 'field' }, el('span', {}, label), control)
}

export function fact(term: string, ...value: Child[]): HTMLDivElement {
  return el('div', {}, el('dt', {}, term), el('dd', {}, ...value))
}

export function select(choices: Record<string, string>, change: () => void): HTMLSelectElement {
  const options = Object.entries(choices).map(([value, label]) => el('option', { value }, label))
  return el('select', { change }, ...options)
}

export function addStyles(...styles: string[]): void {
  document.head.append(el('style', {}, ...styles))
}

export function download(name: string, file: Blob): void {
  const href = URL.createObjectURL(file)
  el('a', { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}
