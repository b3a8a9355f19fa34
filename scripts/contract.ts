// Runs browser tests with their API traffic checked against P2Flux's OpenAPI file.
// Arguments go to Playwright. With none, it runs the tests that cover each endpoint's callers.
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { build } from './build.ts'
import { fail, run } from './shell.ts'

// Fetched only here: it is large, and few people have the file.
const PRISM = '@stoplight/prism-cli@5.14.2'

const file = resolve(process.env.P2FLUX_OPENAPI ?? '')
if (!process.env.P2FLUX_OPENAPI || !existsSync(file)) {
  fail("Set P2FLUX_OPENAPI to the path of P2Flux's OpenAPI file.")
}
await build()
const specs =
  process.argv.length > 2
    ? process.argv.slice(2)
    : ['/contract', '/sandbox-api', '/demo', '/refund.spec']
const playwright = ['node_modules/.bin/playwright', 'test', '-c', 'tests/e2e', ...specs]
run('npm', ['exec', '--yes', '--ignore-scripts', '--package', PRISM, '--', ...playwright], {
  env: { ...process.env, PRISM_OPENAPI: file },
})
