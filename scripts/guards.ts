// Shows that the simulation can fail: removes each money guard from a copy of the source, and
// expects a seed or a scenario to catch it. Arguments pick guards by part of their name.
import { spawnSync } from 'node:child_process'
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Edit, GUARDS } from '../tests/simulation/guards.ts'
import { fail, root } from './shell.ts'
import { ensureRust } from './toolchain.ts'

const copy = join(root, 'build/guards')
const env = {
  ...process.env,
  RUST_BACKTRACE: '0',
  CARGO_PROFILE_RELEASE_INCREMENTAL: 'true',
  CARGO_PROFILE_RELEASE_OPT_LEVEL: '1',
  CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS: 'true',
}

function simulate(filter: string): { passed: boolean; text: string } {
  const features = ['--no-default-features', '--features', 'refund']
  const args = ['test', '--release', ...features, '--test', 'simulation', filter]
  const options = { cwd: copy, env, encoding: 'utf8', maxBuffer: 1 << 28 } as const
  const { status, stdout, stderr } = spawnSync('cargo', args, options)
  if (!stdout.includes('test result:')) fail(`The simulation did not run:\n${stderr}`)
  return { passed: status === 0, text: stdout }
}

/** A broken invariant counts. Runs that merely reach less than before do not. */
function catcher(): string | undefined {
  const seeded = simulate('seeded').text
  const seed = seeded.match(/SEED=(\d+)/)?.[1]
  if (seed) return `seed ${seed}: ${seeded.match(/panicked at .*\n(.*)/)?.[1]}`
  return simulate('scenarios').text.match(/test (scenarios::\S+) \.\.\. FAILED/)?.[1]
}

function edited(name: string, [file, guard, without]: Edit): string {
  const parts = readFileSync(join(copy, 'src', file), 'utf8').split(guard)
  if (parts.length !== 2) fail(`"${name}": src/${file} must hold this exactly once: ${guard}`)
  return parts.join(without)
}

ensureRust()
for (const path of ['Cargo.toml', 'Cargo.lock', 'src', 'tests/simulation', 'tests/sandbox']) {
  rmSync(join(copy, path), { recursive: true, force: true })
  cpSync(join(root, path), join(copy, path), { recursive: true })
}
const wanted = process.argv.slice(2)
const removals = Object.entries(GUARDS)
  .map(([name, edit]) => ({ name, path: join(copy, 'src', edit[0]), source: edited(name, edit) }))
  .filter(({ name }) => wanted.length === 0 || wanted.some((part) => name.includes(part)))
if (removals.length === 0) fail('No guard has such a name.')
if (!simulate('').passed) fail('The simulation fails with every guard in place.')

const missed = removals.filter(({ name, path, source }) => {
  const intact = readFileSync(path)
  writeFileSync(path, source)
  const caught = catcher()
  writeFileSync(path, intact)
  console.log(`${caught ? 'caught' : 'MISSED'}  ${name}${caught ? ` (${caught})` : ''}`)
  return !caught
})
console.log(`${removals.length - missed.length} of ${removals.length} removals were caught.`)
if (missed.length > 0) process.exit(1)
