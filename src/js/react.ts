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
import {
  checkRefundOptions,
  type Eip1193Provider,
  type RefundOptions,
  type RefundSettings,
} from './refund-options.ts'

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

const METHODS = ['request', 'on', 'removeListener', 'off']

/** An inline `{ request, on }` is a new object at each render, and each new wallet causes a render. */
function useSteadyProvider(provider: UseRefundOptions['provider']): UseRefundOptions['provider'] {
  const latest = useRef(provider)
  useEffect(() => {
    latest.current = provider
  })
  const [relay] = useState(() => {
    const forward = (name: string) => [
      name,
      (...args: unknown[]) => Object(latest.current)[name]?.(...args),
    ]
    return Object.fromEntries(METHODS.map(forward)) as Eip1193Provider
  })
  const isInline =
    provider?.constructor === Object && Object.keys(provider).every((key) => METHODS.includes(key))
  return isInline ? relay : provider
}

function useRunning(options: UseRefundOptions, host?: RefObject<Element | null>): UseRefund {
  const token = options.token || undefined
  const resume = (!token && options.resume) || undefined
  const key = `${options.network} ${token} ${resume}`
  const [running, setRunning] = useState<[key: string, UseRefund]>()
  const provider = useSteadyProvider(options.provider)
  const latest = useRef(options)
  const current = running?.[0] === key ? running[1] : IDLE
  // Runs after the old refund is destroyed, which so never gets the next order's callbacks.
  useEffect(() => {
    latest.current = { ...options, provider }
  })

  useEffect(() => {
    // Checked while idle too, so that a mistake shows before the first refund.
    const source = resume ? { token, resume } : { token: token ?? '', resume }
    const checked = checkRefundOptions({ ...latest.current, ...source } as RefundOptions)
    if (!token && !resume) return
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
        refund = started
        started.subscribe((state) => setRunning([key, { refund: started, state, error: null }]))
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
