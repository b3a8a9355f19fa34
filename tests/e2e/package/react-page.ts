// React's development build and the package, as globals for the specs.
import { createElement as h, StrictMode } from 'react'
import { flushSync } from 'react-dom'
import { createRoot, hydrateRoot, type Root } from 'react-dom/client'
import { RefundCard, useRefund } from 'usdc-refund/react'

let root: Root

/** Shows what `useRefund` returns, and keeps it as `hook`. */
function Headless({ wrap, ...options }) {
  // `wrap` makes a provider that is written inline.
  window.hook = useRefund(wrap ? { ...options, provider: { request: wrap, on() {} } } : options)
  const { state, error } = hook
  renders.push([options.token, state?.terms?.amount])
  if (state?.wallet) walletsInUse.add(state.wallet)
  return h('output', null, error?.code ?? state?.status ?? 'idle')
}

const strictly = (component, props) => h(StrictMode, null, h(component, { ...base, ...props }))

Object.assign(window, {
  RefundCard,
  Headless,
  renders: [],
  walletsInUse: new Set(),
  render(component, props) {
    root ??= createRoot(slot)
    flushSync(() => root.render(strictly(component, props)))
  },
  hydrate(component, props) {
    root = hydrateRoot(slot, strictly(component, props))
  },
  unmount: () => root.unmount(),
})
