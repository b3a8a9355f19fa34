// The view of the pages that have no framework.
import { main } from './settings.ts'

const [terms, message] = [document.createElement('p'), document.createElement('p')]
const button = Object.assign(document.createElement('button'), { hidden: true })

export function show(status: string, text: string, termsText = terms.textContent): void {
  if (!terms.isConnected) main.replaceChildren(terms, message, button)
  main.dataset.status = status
  message.textContent = text
  terms.textContent = termsText
}

/** Shows the button until it is clicked. */
export async function clicked(label: string): Promise<void> {
  Object.assign(button, { textContent: label, hidden: false })
  await new Promise((resolve) => button.addEventListener('click', resolve, { once: true }))
  button.hidden = true
}
