// Gathers the licences of what the built files contain: the crates in the wasm, and the QR library.
import { readdirSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { fail, output, root } from './shell.ts'

function crateFolders(): string[] {
  const shipped = ['--target', 'wasm32-unknown-unknown', '--edges', 'normal,no-proc-macro']
  const flags = ['--locked', '--all-features', '--prefix', 'none']
  const tree = output('cargo', ['tree', ...flags, ...shipped])
  const crates = [...tree.matchAll(/^(\S+) v(\S+)$/gm)].map(
    ([, name, version]) => `${name}-${version}`,
  )
  if (crates.length === 0) fail('`cargo tree` listed no crates.')
  const sources = join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'registry/src')
  const all = readdirSync(sources).flatMap((registry) =>
    readdirSync(join(sources, registry)).map(
      (name) => [name, join(sources, registry, name)] as const,
    ),
  )
  return [...new Map(all.filter(([name]) => crates.includes(name))).values()]
}

/** Of a choice of licences, MIT is taken. */
function licenceIn(folder: string): string {
  const files = readdirSync(folder).filter((name) => /^licen[cs]e/i.test(name))
  const file = files.find((name) => /mit/i.test(name)) ?? files[0]
  if (file) return readFileSync(join(folder, file), 'utf8').trim()
  const manifest = readFileSync(join(folder, 'Cargo.toml'), 'utf8')
  return (manifest.match(/^(license|repository) = .*/gm) ?? []).join('\n')
}

export function thirdPartyLicences(): string {
  return [...crateFolders(), join(root, 'node_modules/lean-qr')]
    .map((folder) => `== ${folder.split('/').at(-1)}\n\n${licenceIn(folder)}\n`)
    .join('\n')
}
