// The package as users get it, in the tools that they use, with no plugin and no configuration.
import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Server } from '../../scripts/serve.ts'
import { root } from '../../scripts/shell.ts'
import { allExamples, needsWagmi, writeExamples } from '../e2e/package/examples.ts'
import {
  test as base,
  connectAndSend,
  expect,
  expectStatus,
  sendButton,
  usdc,
  Wallet,
} from '../e2e/support/index.ts'
import { inTemporary, runIn, serveFiles, serveWith } from './project.ts'

const app = (name = '') => inTemporary('shop', name)
const tool = (path: string, ...args: string[]) => ['node', app(`node_modules/${path}`), ...args]

type Fixtures = {
  /** A fresh refund's options, which pages find in `window.refundOptions`. */
  options: object
  /** Opens the server's page, refunds, and checks that the payer got the money once. */
  refundAt: (server: Server, path?: string, send?: typeof connectAndSend) => Promise<void>
}

const test = base.extend<Fixtures>({
  options: async ({ newRefund, network, page }, use) => {
    const { token, settlement } = await newRefund()
    const options = { network: 'sandbox', sandboxApiUrl: network.url, token, settlement }
    await page.addInitScript((refundOptions) => Object.assign(window, { refundOptions }), options)
    await use(options)
  },
  refundAt: ({ page, wallet, sandbox, payer, options: _ }, use) =>
    use(async (server, path = '/', send = connectAndSend) => {
      try {
        await page.goto(server.url + path)
        await send(page)
        await expectStatus(page, 'refunded')
        expect(wallet.sent).toHaveLength(1)
        expect(await sandbox.balanceOf(payer.address)).toBe(usdc('2.50'))
      } finally {
        server.close()
      }
    }),
})

test('publint and attw are clean', async () => {
  const tarball = inTemporary('usdc-refund.tgz')
  expect(await runIn(app(), tool('.bin/publint', '--strict', tarball))).toContain('All good')
  await runIn(app(), tool('.bin/attw', tarball, '--profile', 'esm-only', '--no-definitely-typed'))
})

test('the declarations compile under TypeScript 5, and take the provider from wagmi', async () => {
  const tsc = tool('.bin/tsc', '--noEmit', '--strict', '--target', 'es2022')
  await runIn(app(), [...tsc, '--module', 'nodenext', 'types/index.ts'])
  const bundled = [...tsc, '--module', 'preserve', '--jsx', 'react-jsx']
  await runIn(app(), [...bundled, '--exactOptionalPropertyTypes', 'types/index.ts'])
  const examples = allExamples().filter(needsWagmi)
  writeExamples(app(), examples)
  const files = ['wagmi/main.tsx', ...examples.map(({ path }) => path)]
  await runIn(app(), [...bundled, '--skipLibCheck', ...files])
})

test('a plain module script', async ({ refundAt }) => {
  await refundAt(await serveFiles(app()), '/plain/')
})

test("the package's hosted page", async ({ refundAt, options }) => {
  const { token, settlement: _, ...config } = options
  const server = await serveFiles(app('node_modules/usdc-refund/dist'), {
    '/config.js': `window.__P2FLUX_CHECKOUT__ = ${JSON.stringify(config)}`,
  })
  await refundAt(server, `/#/refund/${token}`)
})

for (const [name, vite] of [
  ['Vite 7', 'vite7/bin/vite.js'],
  ['Vite 8', 'vite/bin/vite.js'],
]) {
  test(`${name}, dev server`, async ({ refundAt }) => {
    await refundAt(await serveWith(app('vite'), tool(vite, '--force', '--host', '127.0.0.1')))
  })

  test(`${name}, build`, async ({ refundAt }) => {
    await runIn(app('vite'), tool(vite, 'build'))
    const inlined = readdirSync(app('vite/dist/assets')).filter((file) => file.includes('_bg'))
    expect(inlined, 'only the wasm that the page uses').toEqual([expect.stringMatching(/^refund/)])
    await refundAt(await serveFiles(app('vite/dist')))
  })
}

test('webpack', async ({ refundAt }) => {
  writeFileSync(app('webpack/package.json'), '{}')
  await runIn(app('webpack'), tool('.bin/webpack', '--mode', 'production'))
  await refundAt(await serveFiles(app('webpack')))
})

for (const bundler of ['turbopack', 'webpack']) {
  test(`Next.js, production build with ${bundler}`, async ({ refundAt, options }) => {
    await runIn(app('next'), tool('.bin/next', 'build', `--${bundler}`))
    const command = tool('.bin/next', 'start', '--hostname', '127.0.0.1')
    const env = { REFUND_OPTIONS: JSON.stringify(options) }
    await refundAt(await serveWith(app('next'), command, env))
  })
}

test("a wagmi connector's provider", async ({ refundAt, sandbox, merchant, context }) => {
  // It could send too, so only the provider that wagmi hands over decides.
  const other = new Wallet(sandbox, merchant, 'Other')
  other.connected = true
  await other.install(context, { setGlobal: false })
  await runIn(app('wagmi'), tool('vite/bin/vite.js', 'build'))
  await refundAt(await serveFiles(app('wagmi/dist')), '/', async (page) => {
    await expectStatus(page, 'review')
    await page.getByRole('button', { name: 'Sign in with MetaMask' }).click()
    await sendButton(page).click()
  })
  expect(other.sent).toEqual([])
})

test('an install from a git URL', async ({ refundAt }) => {
  // A commit of the files as they are now, in a repository of its own.
  const repository = inTemporary('usdc-refund.git')
  const git = ['git', '--git-dir', repository, '--work-tree', root]
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@localhost']
  await runIn(root, ['git', 'init', '--bare', repository])
  await runIn(root, [...git, 'add', '--all'])
  await runIn(root, [...git, ...author, 'commit', '--no-gpg-sign', '--message', 'Snapshot'])

  const folder = inTemporary('from-git')
  mkdirSync(folder)
  writeFileSync(join(folder, 'package.json'), '{}')
  cpSync(app('plain'), folder, { recursive: true })
  // The clone builds the crate itself, and takes its compiled dependencies from here.
  const env = { CARGO_TARGET_DIR: process.env.CARGO_TARGET_DIR ?? join(root, 'target') }
  await runIn(folder, ['npm', 'install', `git+${pathToFileURL(repository)}`], env)
  const installed = readdirSync(join(folder, 'node_modules'))
  expect(installed.filter((name) => !name.startsWith('.'))).toEqual(['usdc-refund'])
  await refundAt(await serveFiles(folder))
})
