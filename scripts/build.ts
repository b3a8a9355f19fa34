// Writes the npm package to pkg/ and the hosted page to dist/.
import { createHash } from 'node:crypto'
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import * as esbuild from 'esbuild'
import { thirdPartyLicences } from './licences.ts'
import { root, run } from './shell.ts'
import { ensureRust } from './toolchain.ts'
import { buildWasm, FEATURES, wasmPath } from './wasm.ts'

const pkg = join(root, 'pkg')
const dist = join(root, 'dist')
const ENTRY_POINTS = ['index', 'react', 'hosted']

/** Imports a `.css` file as minified text, for a constructed style sheet. */
const cssAsText: esbuild.Plugin = {
  name: 'css-as-text',
  setup: (plugin) =>
    plugin.onLoad({ filter: /(src.ui|www.hosted).*\.css$/ }, async ({ path }) => {
      const { code } = await esbuild.transform(readFileSync(path), { loader: 'css', minify: true })
      return { contents: code, loader: 'text' }
    }),
}

const common = {
  absWorkingDir: root,
  bundle: true,
  format: 'esm',
  target: 'es2022',
  charset: 'utf8',
  plugins: [cssAsText],
} satisfies esbuild.BuildOptions

async function buildPackage(): Promise<void> {
  await esbuild.build({
    ...common,
    entryPoints: ENTRY_POINTS.map((name) => `src/js/${name}.ts`),
    outdir: pkg,
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    external: ['react'],
    loader: { '.wasm': 'base64' },
  })
  // Alone, so that a shop's page loads one small file.
  await esbuild.build({ ...common, entryPoints: ['src/js/opener.ts'], outdir: pkg, minify: true })
  for (const feature of FEATURES) copyFileSync(wasmPath(feature), join(pkg, `${feature}.wasm`))
  run('node_modules/.bin/tsc', ['-p', 'src/js'])
}

/** Copies a wasm file under a name that changes with its content, and returns that name. */
function publishWasm(feature: string): string {
  const bytes = readFileSync(wasmPath(feature))
  const name = `assets/${feature}-${createHash('sha256').update(bytes).digest('hex').slice(0, 8)}.wasm`
  writeFileSync(join(dist, name), bytes)
  return name
}

async function buildPage(): Promise<void> {
  mkdirSync(join(dist, 'assets'), { recursive: true })
  const wasmUrls = Object.fromEntries(FEATURES.map((feature) => [feature, publishWasm(feature)]))
  const { metafile } = await esbuild.build({
    ...common,
    entryPoints: ['www/hosted/main.ts'],
    outdir: join(dist, 'assets'),
    entryNames: '[name]-[hash]',
    splitting: true,
    minify: true,
    metafile: true,
    // The page streams the real files, so it needs no inlined copies.
    loader: { '.wasm': 'empty' },
    inject: ['www/hosted/early-fetch.ts'],
    define: { WASM_URLS: JSON.stringify(wasmUrls) },
  })
  const url = (path: string) => relative('dist', path)
  const outputOf = (entry: string) =>
    Object.entries(metafile.outputs).filter(([, { entryPoint }]) => entryPoint === entry)
  const main = outputOf('www/hosted/main.ts')[0]?.[0] as string
  // Only the small shared chunks: main.ts must arrive first, to start the large downloads.
  const chunks = ['www/hosted/main.ts', 'src/js/hosted.ts']
    .flatMap(outputOf)
    .flatMap(([, { imports }]) => imports.filter(({ kind }) => kind === 'import-statement'))
  const preloads = new Set(
    chunks.map(({ path }) => `<link rel="modulepreload" href="${url(path)}">`),
  )
  const style = readFileSync(join(root, 'www/hosted/page.css'))
  const { code } = await esbuild.transform(style, { loader: 'css', minify: true })
  const head = [`<style>${code}</style>`, `<script type="module" src="${url(main)}"></script>`]
  const page = readFileSync(join(root, 'www/hosted/index.html'), 'utf8')
  writeFileSync(
    join(dist, 'index.html'),
    page.replace('</head>', `${[...head, ...preloads].join('')}</head>`),
  )
}

export async function build(): Promise<void> {
  await buildWasm()
  for (const folder of [pkg, dist]) rmSync(folder, { recursive: true, force: true })
  await Promise.all([buildPage(), buildPackage()])
  ensureRust()
  const licences = thirdPartyLicences()
  for (const folder of [pkg, dist]) writeFileSync(join(folder, 'THIRD-PARTY.txt'), licences)
}

if (process.argv[1] === import.meta.filename) await build()
