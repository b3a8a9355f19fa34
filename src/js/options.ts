import { RefundError } from './errors.ts'
import type { NetworkName } from './generated/types.ts'

/** What an option must be, in words and as a test. */
export type Rule = readonly [expected: string, test: (value: unknown) => boolean]

const NETWORKS: Record<NetworkName, true> = { base: true, 'base-sepolia': true, sandbox: true }
const NAMES_THE_TERMS = ['recipient', 'to', 'payer', 'amount', 'apiUrl'] as const

/** These would let a page name the recipient. Their type is the reason, which the checker prints. */
export type NoTerms = {
  [Name in (typeof NAMES_THE_TERMS)[number]]?: 'The payer and the amount come only from the signed refund token.'
}

export type NetworkOptions = {
  /** Nodes to read from, in order. The network's public nodes by default. */
  rpcUrls?: readonly string[] | undefined
  /** The only wallets that a refund may be sent from. */
  merchants?: readonly string[] | undefined
  /** Where the wasm file is served. By default an inlined copy is imported on first use. */
  wasmUrl?: string | undefined
} & (
  | { network: Exclude<NetworkName, 'sandbox'>; sandboxApiUrl?: undefined }
  | { network: 'sandbox' /** A loopback URL. */; sandboxApiUrl: string }
)

export const matches = (pattern: RegExp) => (value: unknown) =>
  typeof value === 'string' && pattern.test(value)
export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null
const listOf = (test: Rule[1]) => (value: unknown) =>
  Array.isArray(value) && value.length > 0 && [...value].every(test)

// Anchored, with no room for credentials or a longer host name.
const LOOPBACK = String.raw`https?://(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?(/[^\s?#]*)?`
const isLoopback = (value: unknown) => matches(new RegExp(`^${LOOPBACK}$`))(value)

export const A_STRING: Rule = ['a string', (value) => typeof value === 'string']
export const A_FUNCTION: Rule = ['a function', (value) => typeof value === 'function']

export const NETWORK_RULES = {
  network: [
    "'base', 'base-sepolia' or 'sandbox'",
    (value) => typeof value === 'string' && Object.hasOwn(NETWORKS, value),
  ],
  sandboxApiUrl: ['a loopback URL such as http://127.0.0.1:8402', isLoopback],
  rpcUrls: ['a non-empty list of http(s) URLs', listOf(matches(/^https?:\/\/[^\s/@]+(\/\S*)?$/))],
  merchants: ['a non-empty list of 0x addresses', listOf(matches(/^0x[\da-f]{40}$/i))],
  wasmUrl: A_STRING,
} satisfies Record<keyof NetworkOptions, Rule>

export function invalid(message: string): never {
  throw new RefundError('invalid_option', message)
}

/**
 * Returns a copy that holds the checked values. Throws for an unknown name or a wrong value,
 * and never repeats the value, which may be a secret.
 */
export function checkOptions<Options extends object>(
  options: Options,
  rules: Record<string, Rule>,
  required: readonly string[] = [],
): Options {
  if (!isObject(options)) invalid('Expected an object of options.')
  const copy: Record<string, unknown> = {}
  // By the rules' names too: a `beforeSend` that is inherited must not be dropped.
  for (const name of Object.keys({ ...options, ...rules })) {
    if ((NAMES_THE_TERMS as readonly string[]).includes(name)) {
      invalid(
        `"${name}" cannot be set: the payer and the amount come only from the signed refund token, read from the network's own API.`,
      )
    }
    if (!Object.hasOwn(rules, name)) {
      invalid(`Unknown option "${name}". Expected one of: ${Object.keys(rules).join(', ')}.`)
    }
    const [expected, test] = rules[name] as Rule
    const value = options[name]
    if (value === undefined && !required.includes(name)) continue
    if (!test(value)) invalid(`"${name}" must be ${expected}.`)
    copy[name] = value
  }
  return copy as Options
}

/** For every entry point that reads a network. `rules` covers its other options. */
export function checkNetworkOptions<Options extends NetworkOptions>(
  options: Options,
  rules: Record<string, Rule>,
  required: readonly string[] = [],
): Options {
  const checked = checkOptions(options, { ...NETWORK_RULES, ...rules }, ['network', ...required])
  if ((checked.network === 'sandbox') !== (checked.sandboxApiUrl !== undefined)) {
    invalid(`"sandboxApiUrl" must be given with network 'sandbox', and with no other.`)
  }
  if (checked.sandboxApiUrl) checked.sandboxApiUrl = checked.sandboxApiUrl.replace(/\/+$/, '')
  return checked
}
