// The pages that are measured, and their production builds.
import { join } from 'node:path'
import { build } from 'vite'
import { root } from '../../scripts/shell.ts'

export const PAGES = {
  ours: { title: 'Hosted page' },
  wagmi: { title: 'React + wagmi', entry: 'wagmi.tsx' },
  viem: { title: 'viem', entry: 'viem.ts' },
  ethers: { title: 'ethers', entry: 'ethers.ts' },
  plain: { title: 'Plain JavaScript', entry: 'plain.ts' },
  mount: { title: '`mountRefund` in Vite', entry: 'mount.ts' },
  create: { title: '`createRefund` in Vite', entry: 'create.ts' },
}

export type PageName = keyof typeof PAGES
export type Files = Record<string, string>

const builds = new Map<PageName, Promise<Files>>()

async function buildWithVite(entry: string): Promise<Files> {
  const handler = (html: string) => html.replace('src="entry"', `src="./${entry}"`)
  const { output } = await build({
    root: join(import.meta.dirname, 'pages'),
    base: './',
    configFile: false,
    logLevel: 'error',
    resolve: { alias: { 'usdc-refund': join(root, 'pkg/index.js') } },
    plugins: [{ name: 'entry', transformIndexHtml: { order: 'pre', handler } }],
    build: { write: false },
  })
  return Object.fromEntries(output.map((file) => [file.fileName, file.code ?? file.source]))
}

/** What is served in place of dist/, which holds the hosted page. */
export async function filesOf(name: PageName): Promise<Files> {
  const page = PAGES[name]
  if (!('entry' in page)) return {}
  if (!builds.has(name)) builds.set(name, buildWithVite(page.entry))
  return builds.get(name)
}
