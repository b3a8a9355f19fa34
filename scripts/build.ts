// Writes the npm package to pkg/ and the hosted page to dist/.
import { createHash } from 'node:crypto'
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join, relative } from 'node:path'
import * as esbuild from 'esbuild'
import { thirdPartyLicences } from './licences.ts'
import { fail, root, run } from './shell.ts'
import { ensureRust } from './toolchain.ts'
import { buildWasm, FEATURES, wasmPath } from './wasm.ts'

const pkg = join(root, 'pkg')
const dist = join(root, 'dist')
const READ_ONLY_ROUTES = ['status', 'history', 'audit']
const EARLY_FETCH = 'www/hosted/early-fetch.ts'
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
  const { outputFiles } = await esbuild.build({
    ...common,
    write: false,
    entryPoints: ENTRY_POINTS.map((name) => `src/js/${name}.ts`),
    outdir: pkg,
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    external: ['react'],
    loader: { '.wasm': 'base64' },
  })
  mkdirSync(join(pkg, 'chunks'), { recursive: true })
  // No chunk has side effects, and a user's bundler would warn that it ignores such an import.
  const BARE_IMPORT = /^import "\..*";\n/gm
  for (const { path, text } of outputFiles) writeFileSync(path, text.replace(BARE_IMPORT, ''))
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

/** Returns a function that names the output file that holds a source file. */
async function bundleForPage(entryPoints: string[], options: esbuild.BuildOptions) {
  const { metafile } = await esbuild.build({
    ...common,
    ...options,
    entryPoints,
    outdir: join(dist, 'assets'),
    entryNames: '[name]-[hash]',
    splitting: true,
    minify: true,
    metafile: true,
    // The page streams the real files, so it needs no inlined copies.
    loader: { '.wasm': 'empty' },
  })
  return (source: string) => {
    const holder = Object.entries(metafile.outputs).find(([, { inputs }]) => source in inputs)
    return basename(holder?.[0] ?? fail(`No script holds ${source}.`))
  }
}

/** Returns the tags that load a refund's scripts. */
async function buildScripts(): Promise<string[]> {
  const define = Object.fromEntries(
    FEATURES.map((feature) => [`WASM_URLS.${feature}`, JSON.stringify(publishWasm(feature))]),
  )
  // Apart, or what they share with the refund would split it into many small files.
  const routes = READ_ONLY_ROUTES.map((route) => `www/hosted/${route}.ts`)
  const readOnly = await bundleForPage(routes, { define })
  const linkRoutes: esbuild.Plugin = {
    name: 'link-routes',
    setup: (plugin) =>
      plugin.onResolve({ filter: /^\.\// }, ({ path, resolveDir }) => {
        const source = relative(root, join(resolveDir, path))
        if (routes.includes(source)) return { path: `./${readOnly(source)}`, external: true }
      }),
  }
  const refund = await bundleForPage(['www/hosted/main.ts'], {
    define,
    inject: [EARLY_FETCH],
    plugins: [cssAsText, linkRoutes],
  })
  const url = (source: string) => `assets/${refund(source)}`
  return [
    `<script type="module" async src="${url(EARLY_FETCH)}"></script>`,
    `<script type="module" src="${url('www/hosted/main.ts')}"></script>`,
    `<link rel="modulepreload" href="${url('src/js/options.ts')}">`,
    // It arrives while the line would otherwise idle, waiting for the wasm's first byte.
    `<link rel="modulepreload" href="${url('src/js/hosted.ts')}">`,
  ]
}

async function buildPage(): Promise<void> {
  mkdirSync(join(dist, 'assets'), { recursive: true })
  const scripts = await buildScripts()
  const style = readFileSync(join(root, 'www/hosted/page.css'))
  const { code } = await esbuild.transform(style, { loader: 'css', minify: true })
  const page = readFileSync(join(root, 'www/hosted/index.html'), 'utf8')
  const head = `<style>${code}</style>${scripts.join('')}</head>`
  writeFileSync(join(dist, 'index.html'), page.replace('</head>', head))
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
