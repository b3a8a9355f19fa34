// The deployment's config.js: the only source of the page's settings.
import {
  checkNetworkOptions,
  checkOptions,
  invalid,
  isObject,
  matches,
  NETWORK_RULES,
  type NetworkOptions,
} from '../../src/js/options.ts'

type Brand = { logo?: string; color?: string; name?: string }
type Config = NetworkOptions & { recipients?: string[]; brand?: Brand; checkoutUrl?: string }

declare global {
  var __P2FLUX_CHECKOUT__: Config | undefined
}

/** WCAG's 4.5:1 against the white text of a button. */
function isDarkEnough(color: string): boolean {
  const luminance = [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => {
    const value = Number.parseInt(color.substring(1 + index * 2, 3 + index * 2), 16) / 255
    return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4)
  }, 0)
  return 1.05 / (luminance + 0.05) >= 4.5
}

export function readConfig() {
  const config = window.__P2FLUX_CHECKOUT__
  if (!isObject(config)) invalid('config.js is missing, or sets no window.__P2FLUX_CHECKOUT__.')
  const { network, sandboxApiUrl, rpcUrls, merchants: recipients } = NETWORK_RULES
  const checked = checkOptions(config, {
    network,
    sandboxApiUrl,
    rpcUrls,
    recipients,
    brand: ['an object', isObject],
    checkoutUrl: ['a path on this origin, such as /pay/', matches(/^\/(?![/\\])[^\s#]*$/)],
  })
  const { brand = {}, checkoutUrl, recipients: merchants, ...rest } = checked
  checkOptions(brand, {
    logo: ['a relative file', matches(/^[\w-][\w./-]*$/)],
    color: [
      '#RRGGBB with 4.5:1 contrast against white',
      (value) => matches(/^#[\da-f]{6}$/i)(value) && isDarkEnough(value as string),
    ],
    name: ['text', matches(/\S/)],
  })
  return { brand, checkoutUrl, settings: checkNetworkOptions({ ...rest, merchants }, {}) }
}
