import { type Messages, WORDING } from '../ui/wording.ts'
import {
  A_STRING,
  checkNetworkOptions,
  invalid,
  isObject,
  matches,
  type NetworkOptions,
  type NoTerms,
  type Rule,
} from './options.ts'
import { SHOP_RULES, type ShopOptions } from './shop.ts'

/** `never` lets in any library's typing of `request`. */
export type Eip1193Provider = { request(request: never): unknown }

/** What a page decides for every refund that it shows. */
export type PageOptions = NetworkOptions &
  NoTerms & {
    /** A wallet that the page already has. Without one, wallets are discovered. */
    provider?: Eip1193Provider | null | undefined
    messages?: Messages | undefined
    /** The hosted page's address. With it, the card offers the customer's status link. */
    statusUrl?: string | undefined
  }

export type RefundSettings = PageOptions &
  ShopOptions & {
    /** A link that opens this refund elsewhere. With it, the refund can be handed to a phone. */
    link?: string | undefined
  }

export type RefundOptions = RefundSettings &
  (
    | { token: string; resume?: undefined }
    | {
        /** An earlier `state.id`. That refund is followed, and cannot be sent. */
        resume: string
        token?: undefined
      }
  )

export const A_PROVIDER: Rule = [
  'an EIP-1193 provider, with a request method',
  (value) => value === null || typeof Object(value).request === 'function',
]

export const PAGE_RULES: Record<string, Rule> = {
  provider: A_PROVIDER,
  messages: ['an object of strings', isObject],
  statusUrl: ['an http(s) URL with no fragment', matches(/^https?:\/\/[^\s#]+$/)],
}

export function checkRefundOptions(options: RefundOptions): RefundOptions {
  const checked = checkNetworkOptions(options, {
    token: A_STRING,
    resume: ['an earlier state.id', matches(/^0x[\da-f]{32}$/)],
    link: ['an http(s) URL', matches(/^https?:\/\/\S+$/)],
    ...SHOP_RULES,
    ...PAGE_RULES,
  })
  if ((checked.token === undefined) === (checked.resume === undefined)) {
    invalid('Expected either "token" or "resume".')
  }
  const messages = { ...checked.messages }
  for (const [key, text] of Object.entries(messages)) {
    if (!Object.hasOwn(WORDING, key)) invalid(`Unknown key "${key}" in "messages".`)
    if (typeof text !== 'string') invalid(`"messages.${key}" must be a string.`)
  }
  const { settlement } = checked
  return { ...checked, messages, settlement: settlement && { ...settlement } }
}
