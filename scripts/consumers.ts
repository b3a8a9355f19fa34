// Installs the packed package into real projects, and completes a refund from each. It is slow.
import { run } from './shell.ts'

run('node_modules/.bin/playwright', ['test', '-c', 'tests/consumers', ...process.argv.slice(2)])
