// Amounts travel as strings of units, and are counted as integers.
import { formatUnits, parseUnits } from 'viem'

export const AMOUNT_HINT = 'Enter an amount such as 2.50, with at most six decimals.'

/** Reads "2.50" or "2,50". "2,500" could mean two things, so it is no amount. */
export function parseAmount(typed: string): bigint | undefined {
  const text = typed.trim()
  const isAmount = /^(\d{1,12}|\d{0,12}(\.\d{1,6}|,\d{1,2}))$/.test(text)
  return isAmount ? parseUnits(text.replace(',', '.'), 6) : undefined
}

export function formatAmount(units: bigint | string): string {
  const [whole, fraction = ''] = formatUnits(BigInt(units), 6).split('.')
  return `${whole}.${fraction.padEnd(2, '0')}`
}
