// `npm run lint`: formatting, lints and types, for Rust on both targets and for TypeScript.
import { build } from './build.ts'
import { run } from './shell.ts'
import { ensureRust } from './toolchain.ts'
import { FEATURES } from './wasm.ts'

const clippy = (...args: string[]) =>
  run('cargo', ['clippy', '--locked', ...args, '--', '-D', 'warnings'])
const wasm = ['--target', 'wasm32-unknown-unknown']

ensureRust()
run('cargo', ['fmt', '--all', '--check'])
clippy('--workspace', '--all-targets', '--all-features')
clippy(...wasm, '--all-targets', '--all-features')
for (const feature of FEATURES) clippy(...wasm, '--no-default-features', '--features', feature)
run('node_modules/.bin/biome', ['ci', '--error-on-warnings'])
// The source imports wasm-bindgen's declarations, and the demo imports the package's.
await build()
run('node_modules/.bin/tsc', [])
