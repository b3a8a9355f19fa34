// Prints the brotli weight of what the hosted page loads for a refund, and holds a ceiling.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { brotliCompressSync } from 'node:zlib'
import { build } from './build.ts'
import { fail, root } from './shell.ts'

const CEILING_BYTES = 83_500

await build()
const read = (file: string) => readFileSync(join(root, 'dist', file))
const scripts = `${read('index.html')}`.match(/assets\/[\w-]+\.js/g) ?? []
const wasm = readdirSync(join(root, 'dist/assets')).find((file) => file.startsWith('refund-'))
let total = 0
for (const file of ['index.html', ...scripts, `assets/${wasm}`]) {
  const bytes = brotliCompressSync(read(file)).length
  total += bytes
  console.log(`${String(bytes).padStart(7)}  ${file}`)
}
console.log(`${String(total).padStart(7)}  bytes of brotli; the ceiling is ${CEILING_BYTES}`)
if (total > CEILING_BYTES) fail('The refund page is over its ceiling.')
