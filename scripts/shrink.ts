// Makes a wasm file, and its glue, as small as they go.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type Binaryen from 'binaryen'
import { fail, output, root } from './shell.ts'

/**
 * Rust's ways into a panic. None returns, and here a panic only formats a message that nothing
 * prints and then traps. Trapping at once keeps every check and drops the formatting.
 */
const PANICS =
  /^(core|alloc|std)(\[\w+\])?::(panicking::(begin_)?panic\w*|\w+::(unwrap|expect)_failed|slice::[\w:]+_fail|cell::panic_already\w+|raw_vec::(handle_error|capacity_overflow)|alloc::handle_alloc_error)\b/

/** Function tables keep these alive, even once the panics that used them are gone. */
const FORMATTING = /::fmt::|PanicPayload/

/** Turns the panics into traps, and the formatting code too if nothing else calls it. */
function dropPanicMessages(binaryen: typeof Binaryen, module: Binaryen.Module): void {
  const functions = () =>
    Array.from({ length: module.getNumFunctions() }, (_, index) => {
      const func = module.getFunctionByIndex(index)
      return { func, ...binaryen.getFunctionInfo(func) }
    })
  const trap = (names: RegExp) => {
    for (const { func } of functions().filter(({ name }) => names.test(name))) {
      // @ts-expect-error binaryen's declarations leave out its Function class
      binaryen.Function.setBody(func, module.unreachable())
    }
  }
  trap(PANICS)
  module.runPasses(['remove-unused-module-elements'])
  const formatsText = functions().some(
    ({ name, body }) => body && !FORMATTING.test(name) && FORMATTING.test(binaryen.emitText(body)),
  )
  if (!formatsText) trap(FORMATTING)
}

async function optimise(path: string): Promise<void> {
  const { default: binaryen } = await import('binaryen')
  const { BulkMemory, BulkMemoryOpt, MutableGlobals, NontrappingFPToInt } = binaryen.Features
  const { SignExt, ReferenceTypes, Multivalue } = binaryen.Features
  const module = binaryen.readBinary(readFileSync(path))
  const memory = BulkMemory | BulkMemoryOpt | MutableGlobals
  module.setFeatures(memory | NontrappingFPToInt | SignExt | ReferenceTypes | Multivalue)
  dropPanicMessages(binaryen, module)
  binaryen.setOptimizeLevel(2)
  binaryen.setShrinkLevel(2)
  // The first kilobyte is the far end of the stack.
  binaryen.setLowMemoryUnused(true)
  module.optimize()
  module.runPasses(['strip-producers', 'strip-target-features'])
  writeFileSync(path, module.emitBinary())
  module.dispose()
}

type Renaming = { imports: [string, string, string][]; exports: [string, string][] }

/** wasm-bindgen ends each name with a hash, which does not compress. */
function shortenNames(path: string, gluePath: string): void {
  const wasmOpt = join(root, 'node_modules/binaryen/bin/wasm-opt')
  const features = ['bulk-memory', 'nontrapping-float-to-int', 'reference-types', 'multivalue']
  const flags = [
    ...features.map((name) => `--enable-${name}`),
    '--minify-imports-and-exports-and-modules',
  ]
  const renaming: Renaming = JSON.parse(
    output(process.execPath, [wasmOpt, path, ...flags, '-o', path]),
  )
  let glue = readFileSync(gluePath, 'utf8')
  const rename = (pattern: RegExp, name: string) => {
    glue = glue.replace(pattern, () => name)
  }
  for (const [module, from, to] of renaming.imports) {
    if (!glue.includes(` ${from}:`)) fail(`${gluePath} does not define the import ${from}.`)
    rename(new RegExp(` ${from}:`), ` ${to}:`)
    // binaryen names the one module "a".
    glue = glue.replace(`"${module}":`, 'a:')
  }
  for (const [from, to] of renaming.exports)
    rename(new RegExp(`\\bwasm\\.${from}\\b`, 'g'), `wasm.${to}`)
  // An import that still has its long name is one that the optimiser has dropped.
  writeFileSync(gluePath, glue.replace(/^( +)__wbg_\w+: function.*?^\1},\n/gms, ''))
}

export async function shrink(path: string, gluePath: string): Promise<void> {
  await optimise(path)
  shortenNames(path, gluePath)
}
