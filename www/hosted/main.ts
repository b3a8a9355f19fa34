// The hosted page: reads its settings, and shows the route that the fragment names.
import type { NetworkOptions } from '../../src/js/options.ts'
import { refuseFrame } from '../../src/js/route.ts'
import { readConfig } from './config.ts'
import { startEarly } from './head-start.ts'

declare global {
  /** Each feature's wasm file. The build fills it in. */
  const WASM_URLS: Record<'refund' | 'status' | 'books', string>
}

type Route = (container: HTMLElement, settings: NetworkOptions, path: string) => Promise<unknown>

const byId = (id: string) => document.getElementById(id) as HTMLElement
const message = byId('message')

const showRefund: Route = async (container, settings) => {
  const loading = import('../../src/js/hosted.ts')
  startEarly(settings)
  const { mountHostedRefund } = await loading
  const statusUrl = location.origin + location.pathname
  return mountHostedRefund(container, { ...settings, wasmUrl: WASM_URLS.refund, statusUrl })
}

const lazily =
  (load: () => Promise<{ show: Route }>): Route =>
  async (...route) =>
    (await load()).show(...route)

const ROUTES = new Map<string, Route>([
  ['refund', showRefund],
  ['resume', showRefund],
  ['status', lazily(() => import('./status.ts'))],
  ['history', lazily(() => import('./history.ts'))],
  ['audit', lazily(() => import('./audit.ts'))],
])

function showBrand({ name, logo, color }: ReturnType<typeof readConfig>['brand']) {
  if (color) document.documentElement.style.setProperty('--refund-accent', color)
  if (name) byId('brand').textContent = name
  if (logo) byId('brand').prepend(Object.assign(new Image(), { src: logo, alt: '' }))
}

async function show() {
  const { brand, checkoutUrl, settings } = readConfig()
  const [, name = '', path = ''] = /^#\/([^/]*)\/?(.*)/.exec(location.hash) ?? []
  const route = ROUTES.get(name)
  if (!route && checkoutUrl && checkoutUrl.split('?')[0] !== location.pathname) {
    return location.replace(checkoutUrl + location.hash)
  }
  refuseFrame()
  showBrand(brand)
  // Leaving a popup's refund would keep its shop from being told.
  byId('nav').hidden = name === 'status' || (name === 'refund' && Boolean(opener))
  if (!route) {
    message.textContent = 'This link names no refund. Start one from your shop.'
    return
  }
  const container = document.createElement('div')
  message.before(container)
  await route(container, settings, path)
  message.remove()
}

addEventListener('hashchange', () => location.reload())
show().catch((error) => {
  const isSetUp = error.code === 'invalid_option'
  // By name: the read-only routes are bundled apart, with their own copy of the class.
  const isOurs = error.name === 'RefundError'
  const cause = isOurs ? error.message : 'Part of this page did not load.'
  message.role = 'alert'
  message.textContent = `${isSetUp ? 'This page is set up wrongly. ' : ''}${cause} Nothing has been sent since it opened.`
  if (error.code === 'wasm_load_failed' || !isOurs) {
    const retry = Object.assign(document.createElement('button'), { textContent: 'Retry' })
    retry.onclick = () => location.reload()
    message.append(retry)
  }
})
