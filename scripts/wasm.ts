// Builds each Cargo feature into build/wasm/<feature>.js and <feature>_bg.wasm.
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { root, run } from './shell.ts'
import { ensureWasmBindgen } from './toolchain.ts'

export const FEATURES = ['refund', 'status', 'books'] as const
export const wasmFolder = join(root, 'build/wasm')
export const wasmPath = (feature: string) => join(wasmFolder, `${feature}_bg.wasm`)

function sourceDigest(): string {
  const rust = readdirSync(join(root, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.rs'))
    .map((file) => `src/${file}`)
  const hash = createHash('sha256')
  for (const file of ['Cargo.toml', 'Cargo.lock', 'scripts/wasm.ts', ...rust.sort()]) {
    hash.update(readFileSync(join(root, file)))
  }
  return hash.digest('hex')
}

function compile(feature: string): void {
  const target = 'wasm32-unknown-unknown'
  const cargoHome = process.env.CARGO_HOME ?? join(homedir(), '.cargo')
  // Keeps this machine's paths out of the file.
  const flags = [`--remap-path-prefix=${cargoHome}=`]
  const crate = ['--lib', '--crate-type', 'cdylib', '--no-default-features', '--features', feature]
  run(
    'cargo',
    ['rustc', '--quiet', '--locked', '--profile', 'wasm', '--target', target, ...crate],
    {
      env: { ...process.env, CARGO_ENCODED_RUSTFLAGS: flags.join('\x1f') },
    },
  )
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

async function shrink(path: string): Promise<void> {
  const { default: binaryen } = await import('binaryen')
  const { BulkMemory, BulkMemoryOpt, MutableGlobals, NontrappingFPToInt } = binaryen.Features
  const { SignExt, ReferenceTypes, Multivalue } = binaryen.Features
  const module = binaryen.readBinary(readFileSync(path))
  module.setFeatures(
    BulkMemory |
      BulkMemoryOpt |
      MutableGlobals |
      NontrappingFPToInt |
      SignExt |
      ReferenceTypes |
      Multivalue,
  )
  binaryen.setOptimizeLevel(2)
  binaryen.setShrinkLevel(2)
  module.optimize()
  module.runPasses(['strip-producers', 'strip-target-features'])
  writeFileSync(path, module.emitBinary())
  module.dispose()
}

export async function buildWasm(features: readonly string[] = FEATURES): Promise<void> {
  const digest = sourceDigest()
  for (const feature of features) {
    const stamp = join(wasmFolder, `${feature}.stamp`)
    if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) continue
    ensureWasmBindgen()
    console.error(`Building ${feature}.wasm`)
    compile(feature)
    await shrink(wasmPath(feature))
    writeFileSync(stamp, digest)
  }
}
