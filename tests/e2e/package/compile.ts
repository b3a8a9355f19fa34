import { spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { root } from '../../../scripts/shell.ts'
import { type Example, writeExamples } from './examples.ts'

/** The names that an example may use without declaring them. */
const GIVEN = `
  declare const token: string
  declare const txHash: string
  declare const element: HTMLElement
  declare const button: HTMLButtonElement
  declare const file: File
  declare function draw(state: object): void
  interface Window { __P2FLUX_CHECKOUT__: object }`

/** Type-checks files against the built package, and returns the errors that are in them. */
export function typeErrors(folder: string, files: Example[]): string[] {
  writeExamples(folder, [...files, { path: 'given.d.ts', code: GIVEN }])
  const folders = new Set(files.map(({ path }) => dirname(path)))
  const compilerOptions = {
    checkJs: true,
    allowJs: true,
    moduleDetection: 'force',
    // An example of a spec imports the harness as its neighbour.
    rootDirs: [...folders, join(root, 'tests/e2e')],
  }
  const config = {
    extends: join(root, 'tsconfig.json'),
    compilerOptions,
    include: ['.'],
    exclude: [],
  }
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(config))
  const tsc = join(root, 'node_modules/.bin/tsc')
  const { stdout, stderr, error } = spawnSync(tsc, ['--pretty', 'false'], { cwd: folder })
  if (error || stderr.length > 0) throw error ?? new Error(`${stderr}`)
  // The harness is untyped.
  return `${stdout}`.split(/\n(?=\S)/).filter((line) => line && !/^[./]+tests\/e2e\//.test(line))
}
