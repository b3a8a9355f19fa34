// Runs the sandbox alone, for testing a shop of your own.
import { buildSandbox, sandboxBinary } from './sandbox-process.ts'
import { run } from './shell.ts'

buildSandbox()
run(sandboxBinary, process.argv.slice(2))
