// Runs the sandbox and the demo shop, on what is already built, until Ctrl-C.
import { startDemo } from '../www/demo/server/index.ts'
import { buildSandbox, startSandbox } from './sandbox-process.ts'
import { fail } from './shell.ts'

buildSandbox()
const { info, child, stop } = await startSandbox()
child.on('exit', () => fail('The sandbox has stopped.'))
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(0))
process.on('exit', stop)

const demo = await startDemo(info)
console.log(`
  Demo shop     ${demo.url}

  Hosted page   ${demo.hostedUrl}
  Sandbox API   ${info.api_url}

Open the demo shop and refund an order. Ctrl-C stops everything.`)
