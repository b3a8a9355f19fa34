import { RefundError } from './errors.ts'

type Init = (source: { module_or_path: Promise<Response> | Uint8Array }) => Promise<unknown>
type Inlined = () => Promise<{ default: string }>

const DOWNLOAD_DEADLINE_MS = 60_000

/**
 * Gives a function that loads one wasm file, once; after a failure it may be called again. Without
 * a URL it imports an inlined copy, which needs no help from a bundler.
 */
export function wasmLoader(init: Init, inlined: Inlined): (url?: string) => Promise<unknown> {
  let loading: Promise<unknown> | undefined

  async function load(url?: string): Promise<unknown> {
    try {
      return await init({
        module_or_path: url
          ? fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_DEADLINE_MS) })
          : Uint8Array.from(atob((await inlined()).default), (char) => char.charCodeAt(0)),
      })
    } catch (cause) {
      loading = undefined
      throw new RefundError(
        'wasm_load_failed',
        "The WebAssembly file did not load: the connection dropped, the server sent something else, or the site's security policy lacks 'wasm-unsafe-eval'.",
        { cause },
      )
    }
  }

  return async (url) => {
    if (typeof WebAssembly !== 'object') {
      throw new RefundError(
        'wasm_unavailable',
        'WebAssembly is turned off in this browser, as it is in Lockdown Mode. Use another browser.',
      )
    }
    loading ??= load(url)
    return loading
  }
}
