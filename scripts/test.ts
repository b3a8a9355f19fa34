// `npm test` runs every suite; `npm test -- e2e demo` runs one, with the arguments that follow.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { build } from './build.ts'
import { buildSandbox, startSandbox } from './sandbox-process.ts'
import { fail, root, run } from './shell.ts'
import {
  ensureChromeDriver,
  ensureChromium,
  ensureFirefox,
  ensureRust,
  ensureWasmPack,
  LOOPBACK_ONLY,
} from './toolchain.ts'

/** Keeps the browsers' own services off the network. */
function writeBrowserOptions(): string {
  const args = [
    '--disable-gpu',
    '--disable-dev-shm-usage',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    LOOPBACK_ONLY,
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ]
  const options = {
    'goog:chromeOptions': { binary: ensureChromium(), args },
    'moz:firefoxOptions': { prefs: { 'network.dns.disabled': true } },
  }
  const path = join(root, 'build/webdriver.json')
  mkdirSync(join(root, 'build'), { recursive: true })
  writeFileSync(path, JSON.stringify(options))
  return path
}

const SUITES: Record<string, (args: string[]) => unknown> = {
  native(args) {
    ensureRust()
    run('cargo', ['test', '--locked', '--workspace', '--all-features', ...args])
  },
  async wasm(args) {
    ensureWasmPack()
    ensureChromeDriver()
    const browsers = ensureFirefox() ? ['--chrome', '--firefox'] : ['--chrome']
    buildSandbox()
    const { info, stop } = await startSandbox()
    process.on('exit', stop)
    const env = {
      ...process.env,
      SANDBOX_URL: info.api_url,
      WASM_BINDGEN_TEST_WEBDRIVER_JSON: writeBrowserOptions(),
      WASM_BINDGEN_TEST_TIMEOUT: '180',
    }
    const cargo = ['--locked', '--test', 'browser', ...args]
    run('wasm-pack', ['test', '--mode', 'no-install', '--headless', ...browsers, ...cargo], { env })
    stop()
  },
  async e2e(args) {
    await build()
    run('node_modules/.bin/playwright', ['test', '-c', 'tests/e2e', ...args])
  },
}

const [only, ...args] = process.argv.slice(2)
if (only && !SUITES[only]) fail(`Expected one of: ${Object.keys(SUITES).join(', ')}.`)
for (const [name, suite] of Object.entries(SUITES)) {
  if (!only || only === name) await suite(args)
}
