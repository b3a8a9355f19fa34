// Builds each Cargo feature into build/wasm/<feature>.js and <feature>_bg.wasm.
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { root, run } from './shell.ts'
import { shrink } from './shrink.ts'
import { ensureWasmBindgen } from './toolchain.ts'

export const FEATURES = ['refund', 'status', 'books'] as const
export const wasmFolder = join(root, 'build/wasm')
export const wasmPath = (feature: string) => join(wasmFolder, `${feature}_bg.wasm`)

/** Folders that only one feature compiles. An edit there rebuilds only that one. */
const OWNERS: Record<string, string> = { flow: 'refund', ui: 'refund', audit: 'books' }
const RECIPE = ['Cargo.toml', 'Cargo.lock', 'scripts/wasm.ts', 'scripts/shrink.ts']

/**
 * Turns off three optimisations that trade size for speed: unrolled copies, loop strength reduction
 * and hoisted loads. The history and the audit want the speed.
 */
const SMALLER = ['--max-store-memcpy=1', '--disable-lsr', '--enable-load-pre=false']

function sourceDigest(feature: string): string {
  const rust = readdirSync(join(root, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.(rs|txt)$/.test(file) && (OWNERS[dirname(file)] ?? feature) === feature)
    .map((file) => `src/${file}`)
  const hash = createHash('sha256')
  for (const file of [...RECIPE, ...rust.sort()]) hash.update(readFileSync(join(root, file)))
  return hash.digest('hex')
}

function compile(feature: string): void {
  const target = 'wasm32-unknown-unknown'
  // No source paths, which only panics would use. A smaller stack makes every address shorter.
  const flags = ['-Zlocation-detail=none', '-Clink-arg=-zstack-size=262144']
  const crate = ['--lib', '--crate-type', 'cdylib', '--no-default-features', '--features', feature]
  const build = ['rustc', '--quiet', '--locked', '--profile', 'wasm', '--target', target]
  const llvm = feature === 'books' ? [] : SMALLER.map((flag) => `-Cllvm-args=${flag}`)
  run('cargo', [...build, ...crate, '--', ...llvm], {
    // Lets a stable compiler take the -Z flag.
    env: { ...process.env, RUSTC_BOOTSTRAP: '1', CARGO_ENCODED_RUSTFLAGS: flags.join('\x1f') },
  })
  const targetFolder = process.env.CARGO_TARGET_DIR ?? join(root, 'target')
  run('wasm-bindgen', [
    join(targetFolder, target, 'wasm/usdc_refund.wasm'),
    ...['--target', 'web', '--omit-default-module-path'],
    ...['--out-dir', wasmFolder, '--out-name', feature],
  ])
  // The bundler imports the file as base64, not as the module that wasm-bindgen declares.
  writeFileSync(
    `${wasmPath(feature)}.d.ts`,
    'declare const base64: string\nexport default base64\n',
  )
}

export async function buildWasm(features: readonly string[] = FEATURES): Promise<void> {
  for (const feature of features) {
    const digest = sourceDigest(feature)
    const stamp = join(wasmFolder, `${feature}.stamp`)
    if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) continue
    ensureWasmBindgen()
    console.error(`Building ${feature}.wasm`)
    compile(feature)
    await shrink(wasmPath(feature), join(wasmFolder, `${feature}.js`))
    writeFileSync(stamp, digest)
  }
}
