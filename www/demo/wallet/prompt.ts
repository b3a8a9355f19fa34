import markup from './prompt.html'

export type Fault = 'none' | 'lose' | 'speed-up' | 'cancel'

/** Resolves to the chosen fault if the visitor approves, and rejects as a wallet does if not. */
export async function approve(request: string, { offerFaults = false } = {}): Promise<Fault> {
  const host = document.body.appendChild(document.createElement('div'))
  const shadow = host.attachShadow({ mode: 'open' })
  shadow.innerHTML = markup
  const part = <Part>(selector: string) => shadow.querySelector(selector) as Part
  part<Element>('#request').textContent = request
  part<HTMLElement>('label').hidden = !offerFaults

  const dialog = part<HTMLDialogElement>('dialog')
  dialog.showModal()
  await new Promise((resolve) => dialog.addEventListener('close', resolve))
  host.remove()
  if (dialog.returnValue !== 'approve') throw { code: 4001, message: 'User rejected the request.' }
  return part<HTMLSelectElement>('select').value as Fault
}
