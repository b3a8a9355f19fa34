// `npm run bench` builds everything, then measures. `npm run bench -- --help` lists the arguments.
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { build } from './build.ts'
import { buildSandbox } from './sandbox-process.ts'
import { root, run } from './shell.ts'
import { ensureChromium } from './toolchain.ts'

const folder = join(root, 'tests/bench')
const args = process.argv.slice(2)
const changedAt = (file: string) =>
  statSync(join(folder, file), { throwIfNoEntry: false })?.mtimeMs ?? 0

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  run('npm', ['ci', '--ignore-scripts'], { cwd: folder, stdio: ['ignore', 2, 2] })
}
if (!args.includes('--no-build') && !args.includes('--help')) {
  ensureChromium()
  buildSandbox()
  await build()
}
run(process.execPath, ['--import', 'tsx', join(folder, 'main.ts'), ...args])
