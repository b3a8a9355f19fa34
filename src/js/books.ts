// What the history and the audit share.
import init from '#wasm/books.js'
import { wasmLoader } from './wasm.ts'

export const loadBooks = /* @__PURE__ */ wasmLoader(init, () => import('#wasm/books_bg.wasm'))

export const csvFile = (parts: string[]) => new Blob(parts, { type: 'text/csv;charset=utf-8' })

/** Calls back in a microtask of its own, so that what a caller throws is reported and stops nothing. */
export function detached<Value>(callback?: (value: Value) => void): (value: Value) => void {
  return (value) => queueMicrotask(() => callback?.(value))
}
