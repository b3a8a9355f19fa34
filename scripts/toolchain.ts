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

/** With this flag no name resolves, so not even Chromium's own services can leave the machine. */
export const LOOPBACK_ONLY =
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'

export function findChromium(): string | undefined {
  const macChrome = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'
  const onPath = which('chromium', 'chromium-browser', 'google-chrome')
  return process.env.CHROMIUM || onPath || [macChrome].find(existsSync)
}

/** Ubuntu's packages are stubs that exist but, without their snap, do not run. */
const runs = (program?: string) => Boolean(program && output(program, ['--version']))

/** Only root gets them installed, as in a container: nothing here asks for a password. */
function installChromium(): void {
  if (process.getuid?.() !== 0 || !which('apt-get')) return
  console.error('Installing chromium and chromium-driver with apt-get')
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }
  const aptGet = (...args: string[]) =>
    run('apt-get', ['-qq', '-o', 'DPkg::Lock::Timeout=300', ...args], {
      env,
      stdio: ['ignore', 2, 2],
    })
  aptGet('update')
  aptGet('install', '--yes', 'chromium', 'chromium-driver')
}

/** Returns Chromium's path. */
export function ensureChromium(): string {
  const chosen = process.env.CHROMIUM
  if (runs(findChromium())) return findChromium() as string
  if (chosen) fail(`CHROMIUM is set to ${chosen}, which does not run.`)
  installChromium()
  if (runs(findChromium())) return findChromium() as string
  fail(`Chromium is missing, or does not run. Get it with one of:
  sudo apt-get install chromium chromium-driver
  brew install --cask google-chrome
or set CHROMIUM to the browser's path.`)
}

export function ensureChromeDriver(): void {
  if (!runs('chromedriver')) installChromium()
  if (runs('chromedriver')) return
  fail(`ChromeDriver is missing, or does not run. Get it with one of:
  sudo apt-get install chromium-driver
  brew install --cask chromedriver`)
}

/** Whether Firefox and its driver are there. CI installs them; elsewhere they are optional. */
export function ensureFirefox(): boolean {
  if (which('firefox') && which('geckodriver')) return true
  const canInstall = Boolean(process.env.CI && which('micromamba'))
  if (!canInstall && !existsSync(join(cache, 'firefox'))) return false
  ensureCached('firefox', 'geckodriver', fromConda('firefox', 'geckodriver'))
  return true
}
