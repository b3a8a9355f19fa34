import { useEffect, useState } from 'react'
import { type RefundWatch, type WatchOptions, type WatchState, watchRefund } from './read-only.ts'

export type RefundStatusResult = {
  /** Null on the server, and until the module has loaded. */
  state: Readonly<WatchState> | null
  /** A bad option, or a module that did not load. */
  error: Error | null
}

const NOTHING_YET: RefundStatusResult = { state: null, error: null }

/** `watchRefund` as a hook. With null for options it waits. */
export function useRefundStatus(options: WatchOptions | null): RefundStatusResult {
  // By value, so that a new object on each render does not restart the watch.
  const key = JSON.stringify(options ?? null)
  const [latest, setLatest] = useState({ key, result: NOTHING_YET })

  useEffect(() => {
    if (key === 'null') return
    let watch: RefundWatch | undefined
    let isCurrent = true
    const show = (state: WatchState | null, error: Error | null = null) => {
      if (isCurrent) setLatest({ key, result: { state, error } })
    }
    watchRefund(JSON.parse(key)).then(
      (started) => {
        watch = started
        if (!isCurrent) return watch.destroy()
        watch.subscribe(show)
        show(watch.state)
      },
      (error: Error) => show(null, error),
    )
    return () => {
      isCurrent = false
      watch?.destroy()
    }
  }, [key])

  // Another refund's state is never shown, not even for one render.
  return latest.key === key ? latest.result : NOTHING_YET
}
