// How the read-only pages write amounts, times and faults.
import type { NodeProblem } from '../../../src/js/generated/read-only.ts'
import type { Code } from '../../../src/js/generated/types.ts'

/** Groups the digits of the text itself: an amount never becomes a float. */
export const usdc = (decimal: string) => `${decimal.replace(/\B(?=(\d{3})+\.)/g, ',')} USDC`

export const count = (number: number, noun?: string) =>
  number.toLocaleString('en') + (noun ? ` ${noun}${number === 1 ? '' : 's'}` : '')

export const shortened = (hex: string) => `${hex.slice(0, 6)}…${hex.slice(-6)}`

function timeFormat(options: Intl.DateTimeFormatOptions): (seconds: number) => string {
  const day = { day: 'numeric', month: 'short', year: 'numeric' } as const
  let format: Intl.DateTimeFormat | undefined
  return (seconds) => {
    format ??= new Intl.DateTimeFormat('en-GB', { ...day, ...options })
    const time = new Date(seconds * 1000)
    return Number.isNaN(time.getTime()) ? 'Unknown' : format.format(time)
  }
}

const CLOCK = { hour: '2-digit', minute: '2-digit' } as const
export const localTime = timeFormat(CLOCK)
export const timeWithZone = timeFormat({ ...CLOCK, second: '2-digit', timeZoneName: 'short' })
const utcDate = timeFormat({ timeZone: 'UTC' })
export const date = (isoDate: string) => utcDate(Date.parse(isoDate) / 1000)

export function duration(seconds: number): string {
  const pair = (size: number, large: string, part: number, small: string) => {
    const rest = Math.floor((seconds % size) / part)
    return `${Math.floor(seconds / size)} ${large}${rest ? ` ${rest} ${small}` : ''}`
  }
  if (seconds < 60) return `${seconds} s`
  if (seconds < 3600) return pair(60, 'min', 1, 's')
  return seconds < 86_400 ? pair(3600, 'h', 60, 'min') : pair(86_400, 'd', 3600, 'h')
}

const CAUSES: Partial<Record<Code, string>> = {
  unreachable: 'could not be reached',
  timed_out: 'took too long to answer',
  rate_limited: 'is limiting requests',
  server_error: 'reported a fault',
  other_chain: 'is on another network',
  lagging: 'lacks the blocks that were asked for',
}

export function nodeProblem({ host, cause }: NodeProblem): string {
  return `The node${host && ` at ${host}`} ${CAUSES[cause] ?? 'gave no usable answer'}.`
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : `${error}`)
