'use client'
import {
  type CSSProperties,
  createElement,
  type ReactElement,
  type RefObject,
  useEffect,
  useRef,
  useState,
} from 'react'
import type { RefundError } from './errors.ts'
import type { RefundState } from './generated/refund.ts'
import { checkElement, loadRefundWasm, type Refund, startRefund } from './refund.ts'
import { checkRefundOptions, type RefundOptions, type RefundSettings } from './refund-options.ts'

export { type RefundStatusResult, useRefundStatus } from './react-status.ts'

export type UseRefundOptions = RefundSettings & {
  token?: string | null | undefined
  /** Followed while there is no token, as after a reload. */
  resume?: string | null | undefined
}

/** All null while idle or loading. `error` is set if the wasm could not be loaded. */
export type UseRefund =
  | { refund: Refund; state: RefundState; error: null }
  | { refund: null; state: null; error: RefundError | null }

const IDLE: UseRefund = { refund: null, state: null, error: null }

function useRunning(options: UseRefundOptions, host?: RefObject<Element | null>): UseRefund {
  const { provider, network } = options
  const token = options.token ?? undefined
  const resume = token === undefined ? (options.resume ?? undefined) : undefined
  const key = `${network} ${token} ${resume}`
  const [running, setRunning] = useState<[key: string, UseRefund]>()
  const latest = useRef(options)
  const current = running?.[0] === key ? running[1] : IDLE
  // Runs after the old refund is destroyed, which so never gets the next order's callbacks.
  useEffect(() => {
    latest.current = options
  })

  useEffect(() => {
    if (token === undefined && resume === undefined) return
    const checked = checkRefundOptions({ ...latest.current, token, resume } as RefundOptions)
    const element = host?.current ? checkElement(host.current) : undefined
    let refund: Refund | undefined
    let isOver = false
    loadRefundWasm(checked.wasmUrl).then(
      () => {
        if (isOver) return
        const relays = {
          verify: latest.current.verify && ((hash: string) => latest.current.verify?.(hash)),
          beforeSend: (id: { id: string }) => {
            const { beforeSend } = latest.current
            return beforeSend ? beforeSend(id) : true
          },
        }
        const [started] = startRefund({ ...checked, ...relays }, element)
        const show = (state: RefundState) =>
          setRunning([key, { refund: started, state, error: null }])
        refund = started
        started.subscribe(show)
        show(started.state)
      },
      (error: RefundError) => isOver || setRunning([key, { refund: null, state: null, error }]),
    )
    return () => {
      isOver = true
      refund?.destroy()
      setRunning(undefined)
    }
  }, [key, token, resume, host])

  useEffect(() => current.refund?.setProvider(provider), [current.refund, provider])
  return current
}

/** Runs a refund with no DOM. Only a new token, `resume` or network restarts it. */
export function useRefund(options: UseRefundOptions): UseRefund {
  return useRunning(options)
}

export type RefundCardProps = UseRefundOptions & {
  onChange?: ((state: RefundState) => void) | undefined
  className?: string | undefined
  style?: CSSProperties | undefined
}

export function RefundCard(props: RefundCardProps): ReactElement {
  const { onChange, className, style, ...options } = props
  const host = useRef<HTMLDivElement>(null)
  const { state, error } = useRunning(options, host)
  useEffect(() => {
    if (state) onChange?.(state)
  }, [state])
  return error
    ? createElement('p', { role: 'alert', className, style }, error.message)
    : createElement('div', { ref: host, className, style })
}
