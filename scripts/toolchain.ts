// Finds or installs the tools that npm does not carry. Each `ensure…` puts its tool on PATH.
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { fail, output, root, run, which } from './shell.ts'

const CONDA_RUST = '1.96.0'
// Outside the checkout, so that a fresh clone reuses it.
const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'usdc-refund')

/** Puts a cached tool on PATH, after installing it if `program` is not there yet. */
function ensureCached(name: string, program: string, install: (folder: string) => void): void {
  const folder = join(cache, name)
  if (!existsSync(join(folder, 'bin', program))) {
    console.error(`Installing ${name} in ${folder}`)
    install(folder)
  }
  process.env.PATH = join(folder, 'bin') + delimiter + process.env.PATH
}

function fromConda(...packages: string[]) {
  return (folder: string) =>
    run('micromamba', ['create', '-qy', '-p', folder, '-c', 'conda-forge', ...packages])
}

function fromCargo(...crate: string[]) {
  return (folder: string) =>
    run('cargo', ['install', ...crate, '--locked', '--debug', '--root', folder])
}

function hasWasmTarget(): boolean {
  const folder = output('rustc', ['--print', 'target-libdir', '--target', 'wasm32-unknown-unknown'])
  return folder !== '' && existsSync(folder)
}

export function ensureRust(): void {
  if (hasWasmTarget()) return
  if (which('micromamba')) {
    const rust = [`rust=${CONDA_RUST}`, `rust-std-wasm32-unknown-unknown=${CONDA_RUST}`]
    ensureCached(`rust-${CONDA_RUST}`, 'rustc', fromConda(...rust, 'wasm-pack'))
  } else if (which('rustup')) {
    run('rustup', ['target', 'add', 'wasm32-unknown-unknown'])
  } else {
    fail("Rust is missing. Get it with:\n  curl --proto '=https' -sSf https://sh.rustup.rs | sh")
  }
}

/** The command-line tool must match the crate exactly. */
export function ensureWasmBindgen(): void {
  ensureRust()
  const lock = readFileSync(join(root, 'Cargo.lock'), 'utf8')
  const version = /name = "wasm-bindgen"\r?\nversion = "(.+)"/.exec(lock)?.[1] ?? ''
  if (output('wasm-bindgen', ['--version']) === `wasm-bindgen ${version}`) return
  const install = fromCargo('wasm-bindgen-cli', '--version', version)
  ensureCached(`wasm-bindgen-${version}`, 'wasm-bindgen', install)
}

export function ensureWasmPack(): void {
  ensureWasmBindgen()
  if (!which('wasm-pack')) ensureCached('wasm-pack', 'wasm-pack', fromCargo('wasm-pack'))
}

export function findChromium(): string | undefined {
  const macChrome = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'
  const onPath = which('chromium', 'chromium-browser', 'google-chrome')
  return process.env.CHROMIUM ?? onPath ?? [macChrome].find(existsSync)
}

/** Returns Chromium's path. Only root on a system with apt gets it installed. */
export function ensureChromium(): string {
  const isMissing = () => !findChromium() || !which('chromedriver')
  if (isMissing() && process.getuid?.() === 0 && which('apt-get')) {
    run('apt-get', ['update', '-qq'])
    run('apt-get', ['install', '-qqy', 'chromium', 'chromium-driver'])
  }
  if (isMissing()) {
    fail(`Chromium or ChromeDriver is missing. Get them with one of:
  sudo apt-get install chromium chromium-driver
  brew install --cask google-chrome chromedriver
or set CHROMIUM to the browser's path.`)
  }
  return findChromium() as string
}

/** Whether Firefox and its driver are there. CI installs them; elsewhere they are optional. */
export function ensureFirefox(): boolean {
  if (which('firefox') && which('geckodriver')) return true
  const canInstall = Boolean(process.env.CI && which('micromamba'))
  if (!canInstall && !existsSync(join(cache, 'firefox'))) return false
  ensureCached('firefox', 'geckodriver', fromConda('firefox', 'geckodriver'))
  return true
}
