// Starts a refund in the wasm module, and wraps it in the public object.
import init, { start } from '#wasm/refund.js'
import { chores, styledRoot } from '../ui/chores.ts'
import { sayWith } from '../ui/wording.ts'
import { ACTIONS, type Action, type RefundState } from './generated/refund.ts'
import { Listeners } from './listeners.ts'
import { checkOptions, invalid } from './options.ts'
import { A_PROVIDER, type Eip1193Provider, type RefundOptions } from './refund-options.ts'
import { wasmLoader } from './wasm.ts'

type Arguments = { connect: [walletId?: string]; submitHash: [hashOrExplorerLink: string] }

/**
 * Each action resolves when its work is done, to false if it was not in `state.actions`. `send`
 * is done once the wallet has the request. Outcomes arrive as state.
 */
export type Refund = {
  readonly [Name in Action]: (
    ...args: Name extends keyof Arguments ? Arguments[Name] : []
  ) => Promise<boolean>
} & {
  readonly state: RefundState
  /** Calls the listener with the state, and with each later one. Returns the function that unsubscribes. */
  subscribe(listener: (state: RefundState) => void): () => void
  /** Replaces the `provider` option. With none, wallets are discovered. */
  setProvider(provider: Eip1193Provider | null | undefined): void
  /** Releases every listener, timer and request. A transfer that is under way is not stopped. */
  destroy(): void
}

/** How the hosted page reaches the module. */
type Controls = { showCard(): void; greet(hello: unknown): void; loseShop(): void }

export const loadRefundWasm = /* @__PURE__ */ wasmLoader(init, () => import('#wasm/refund_bg.wasm'))

const cards = new WeakMap<Element, Refund>()

function freeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value) Object.values(Object.freeze(value)).forEach(freeze)
  return value
}

export function checkElement(element: Element): Element {
  if (element?.nodeType !== 1) invalid('Expected an element to hold the card.')
  styledRoot(element)
  return element
}

/** What only the hosted page passes. Its card then waits for `showCard`. */
type Hosting = { opener: boolean; ended: AbortController; currentLink(): string }

/** The wasm must be loaded, and the options checked. */
export function startRefund(
  options: RefundOptions,
  element?: Element,
  hosting?: Hosting,
): [Refund, Controls] {
  const { verify, beforeSend, provider, messages, link, statusUrl, ...plain } = options
  const listeners = new Listeners<RefundState>()
  const say = sayWith(messages)
  let state: RefundState

  function publish(next: RefundState) {
    state = freeze(next)
    element?.setAttribute('data-status', next.status)
    listeners.tell(state)
  }

  async function act(action: Action, argument?: unknown) {
    const done = handle?.act(action, typeof argument === 'string' ? argument : '')
    await done
    return done !== undefined
  }

  if (element) {
    cards.get(element)?.destroy()
    listeners.add((detail) =>
      element.dispatchEvent(
        new CustomEvent('refund:change', { detail, bubbles: true, composed: true }),
      ),
    )
  }
  const card = element && {
    root: element.shadowRoot,
    statusUrl,
    act,
    ...chores(say, link && (hosting?.currentLink ?? (() => link))),
  }
  let handle = start(
    { ...plain, verify: !!verify, beforeSend: !!beforeSend, link: !!link, opener: hosting?.opener },
    { publish, say, verify, beforeSend, ...card },
  )
  if (!hosting) handle?.show()
  handle?.provide(provider)

  const actions = ACTIONS.map((name) => [name, (argument?: string) => act(name, argument)])
  const refund: Refund = Object.freeze({
    ...(Object.fromEntries(actions) as Pick<Refund, Action>),
    get state() {
      return state
    },
    subscribe(listener) {
      const unsubscribe = listeners.subscribe(listener)
      // A refusal can be the first state and the last, so the present one is told too.
      if (handle) listeners.tell(state, [listener])
      return unsubscribe
    },
    setProvider(provider) {
      checkOptions({ provider }, { provider: A_PROVIDER })
      handle?.provide(provider)
    },
    destroy() {
      const running = handle
      handle = undefined
      listeners.clear()
      hosting?.ended.abort()
      running?.free()
      if (running) element?.removeAttribute('data-status')
    },
  })
  if (element) cards.set(element, refund)
  return [
    refund,
    {
      showCard: () => handle?.show(),
      greet: (hello) => handle?.greet(hello),
      loseShop: () => handle?.lose_shop(),
    },
  ]
}
