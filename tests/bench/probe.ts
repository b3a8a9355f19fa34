// Runs first in every page: the stopwatch, and a wallet that costs next to nothing.
declare const WALLET: { account: string; chainId: string }

function signal<Value>() {
  let give: (value: Value) => void
  const given = new Promise<Value>((resolve) => {
    give = resolve
  })
  return { given, give }
}

const signals = new Map<string, ReturnType<typeof signal>>()
const named = (name: string) => signals.get(name) ?? signals.set(name, signal()).get(name)
/** Notes the time, in Unix milliseconds, at which the next frame has been drawn. */
const markDrawn = (name: string) =>
  requestAnimationFrame(() => setTimeout(() => named(name).give(Date.now())))

function see(status: string) {
  markDrawn(status)
  if (status === 'checking' || status === 'review') markDrawn('terms')
  if (status === 'confirming' || status === 'refunded') markDrawn('transfer')
}

addEventListener('refund:change', ({ detail: { status, notice } }: CustomEvent) =>
  see(notice.code === 'checking' ? 'checking' : status),
)
new MutationObserver(() => {
  const host = document.querySelector<HTMLElement>('[data-status]')
  if (host && !host.shadowRoot) see(host.dataset.status)
}).observe(document, { subtree: true, attributeFilter: ['data-status'] })

const shifts: { at: number; value: number; moved: string }[] = []
new PerformanceObserver((entries) => {
  for (const { startTime, value, sources } of entries.getEntries()) {
    const moved = sources.map((box) => `y ${box.previousRect.y} to ${box.currentRect.y}`).join(', ')
    shifts.push({ at: performance.timeOrigin + startTime, value, moved })
  }
}).observe({ type: 'layout-shift' })

let accounts: string[] = []
function connect() {
  accounts = [WALLET.account]
  return accounts
}
const METHODS = {
  eth_chainId: () => WALLET.chainId,
  eth_accounts: () => accounts,
  eth_requestAccounts: connect,
  wallet_requestPermissions: () => [{ caveats: [{ value: connect() }] }],
  eth_sendTransaction([transaction]) {
    named('request').give({ at: Date.now(), transaction })
    return named('hash').given
  },
}
const provider = {
  on() {},
  removeListener() {},
  async request({ method, params }) {
    if (method in METHODS) return METHODS[method](params)
    throw Object.assign(new Error(`The wallet has no ${method}.`), { code: 4200 })
  },
}
const info = { uuid: 'bench', name: 'Wallet', rdns: 'test.wallet', icon: 'data:image/png,' }
addEventListener('eip6963:requestProvider', () =>
  dispatchEvent(new CustomEvent('eip6963:announceProvider', { detail: { info, provider } })),
)

const view = () => document.querySelector('[data-status]')?.shadowRoot ?? document.body

async function button(label: string): Promise<HTMLButtonElement> {
  for (;;) {
    const found = [...view().querySelectorAll('button')].find(
      (each) =>
        each.textContent.trim().startsWith(label) &&
        each.checkVisibility() &&
        !each.matches(':disabled, [aria-disabled=true]'),
    )
    if (found) return found
    await new Promise(requestAnimationFrame)
  }
}

window.probe = {
  when: (name: string) => named(name).given,
  answer: (hash: string) => named('hash').give(hash),
  startedAt: () => performance.timeOrigin,
  shifts: () => shifts,
  text: () => [...view().children].map((child) => child.textContent).join('\n'),
  offers: (label: string) => button(label).then(() => true),
  async press(label: string) {
    const found = await button(label)
    const at = Date.now()
    found.click()
    return at
  },
  /** Each request as the page saw it. */
  requests: () =>
    [
      ...performance.getEntriesByType('navigation'),
      ...performance.getEntriesByType('resource'),
    ].map((entry) => entry.toJSON()),
}
