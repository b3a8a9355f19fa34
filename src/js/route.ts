import { RefundError } from './errors.ts'

/** What a URL's fragment names. A bad token is passed on, for the module to refuse with its cause. */
export function refundInUrl(
  fragment: string,
): { token: string; resume?: undefined } | { resume: string; token?: undefined } {
  const resume = /^#\/resume\/(0x[\da-f]{32})$/.exec(fragment)?.[1]
  if (resume) return { resume }
  const token = /^#\/refund\/(.*)/.exec(fragment)?.[1] ?? ''
  try {
    return { token: decodeURIComponent(token) }
  } catch {
    return { token }
  }
}

/** In a frame, storage is partitioned and a click can be faked. */
export function refuseFrame(): void {
  if (top === self) return
  throw new RefundError(
    'framed',
    'This page does not run inside another. Open its link in a window of its own.',
  )
}
