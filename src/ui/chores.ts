// What the card asks of the browser: a styled root, dates, the clipboard, downloads and a QR code.
import { invalid } from '../js/options.ts'
import css from './card.css'
import type { Say } from './wording.ts'

const FEEDBACK_MS = 2000
let sheet: CSSStyleSheet | undefined
let dates: Intl.DateTimeFormat | undefined

export function styledRoot(element: Element): ShadowRoot {
  let root = element.shadowRoot
  try {
    root ??= element.attachShadow({ mode: 'open' })
  } catch {
    invalid('The element must be one that can hold a shadow root, such as a <div>.')
  }
  if (!sheet) {
    // A constructed sheet needs no leave from the page's CSP.
    sheet = new CSSStyleSheet()
    sheet.replaceSync(css)
    // Slow to make, so it is made while the wasm loads.
    dates = new Intl.DateTimeFormat([], { dateStyle: 'medium', timeStyle: 'short' })
  }
  root.adoptedStyleSheets = [sheet]
  return root
}

/** The link holds the token, so it stays out of the DOM. */
export function chores(say: Say, link?: '' | (() => string)) {
  async function copy(button: HTMLElement, text: string) {
    let outcome = say('copied')
    try {
      await navigator.clipboard.writeText(text)
    } catch {
      outcome = say('copy_failed')
    }
    button.dataset.label ??= button.textContent
    button.textContent = outcome
    button.ariaLive = 'polite'
    setTimeout(() => button.replaceChildren(button.dataset.label as string), FEEDBACK_MS)
  }

  return {
    copy,
    hasLink: !!link,
    copyLink: (button: HTMLElement) => link && copy(button, link()),
    date: (time?: number) => time && dates?.format(time),
    download(_: HTMLElement, file: string) {
      const anchor = document.createElement('a')
      anchor.href = `data:application/json,${encodeURIComponent(file)}`
      anchor.download = 'usdc-refund-safe.json'
      anchor.click()
    },
    async drawLink(canvas: HTMLCanvasElement, caption: HTMLElement) {
      try {
        const { generate } = await import('lean-qr/nano')
        if (link) generate(link()).toCanvas(canvas, { off: [255, 255, 255] })
      } catch {
        canvas.hidden = true
        caption.textContent = say('qr_failed')
      }
    },
  }
}
