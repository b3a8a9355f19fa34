import init, { watch } from '#wasm/status.js'
import type { WatchState } from './generated/read-only.ts'
import { Listeners } from './listeners.ts'
import { A_STRING, checkNetworkOptions, invalid, type NetworkOptions } from './options.ts'
import { wasmLoader } from './wasm.ts'

export type WatchOptions = NetworkOptions & {
  /** The refund's transaction. */
  txHash: string
  /** The transfer's log index in its block. Needed only if the transaction has several. */
  logIndex?: number | undefined
}

export type RefundWatch = {
  readonly state: Readonly<WatchState>
  /** Calls `listener` with each new state, until the returned function is called. */
  subscribe(listener: (state: Readonly<WatchState>) => void): () => void
  /** Stops asking the nodes. */
  destroy(): void
}

const load = /* @__PURE__ */ wasmLoader(init, () => import('#wasm/status_bg.wasm'))

export async function watchRefund(options: WatchOptions): Promise<RefundWatch> {
  const isIndex = (value: unknown) => Number.isSafeInteger(value) && (value as number) >= 0
  const checked = checkNetworkOptions(
    options,
    { txHash: A_STRING, logIndex: ['a whole number, 0 or more', isIndex] },
    ['txHash'],
  )
  await load(checked.wasmUrl)

  const listeners = new Listeners<WatchState>()
  let stop = () => {}
  const stopped = new Promise<void>((resolve) => {
    stop = resolve
  })
  const report = (next: WatchState) => {
    state = Object.freeze(next)
    listeners.tell(next)
  }
  let state: WatchState = Object.freeze(watch(checked, report, stopped))
  if (!state) invalid('"txHash" must hold a transaction hash: 64 hexadecimal digits.')

  return {
    get state() {
      return state
    },
    subscribe: (listener) => listeners.subscribe(listener),
    destroy() {
      listeners.clear()
      stop()
    },
  }
}
