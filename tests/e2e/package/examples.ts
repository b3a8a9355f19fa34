// The code blocks of README.md and docs/*.md, as files.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { root } from '../../../scripts/shell.ts'

export type Example = { path: string; code: string }

const BLOCK = /^ *```(ts|tsx|js|jsx|typescript|javascript)\b.*\n([\s\S]*?)^ *```/gm
const EXTENSIONS = { typescript: 'ts', javascript: 'js' }

/** A block that starts with `// name.ts` has that name, and the page's other blocks can import it. */
export function examplesIn(page: string): Example[] {
  const text = readFileSync(join(root, page), 'utf8')
  return [...text.matchAll(BLOCK)].map(({ 1: language, 2: code, index }) => {
    const line = text.slice(0, index).split('\n').length
    const name = /^\/\/ ([\w-]+\.[jt]sx?)\n/.exec(code)?.[1]
    return { path: join(page, name ?? `line-${line}.${EXTENSIONS[language] ?? language}`), code }
  })
}

export function allExamples(): Example[] {
  const docs = readdirSync(join(root, 'docs'), { recursive: true }).map((name) => `docs/${name}`)
  const pages = ['README.md', ...docs].filter((page) => page.endsWith('.md'))
  return pages.flatMap(examplesIn)
}

/** The everyday install has no wagmi, so tests/consumers compiles these. */
export const needsWagmi = ({ code }: Example) => code.includes("from 'wagmi")

export function writeExamples(folder: string, examples: Example[]): void {
  for (const { path, code } of examples) {
    mkdirSync(dirname(join(folder, path)), { recursive: true })
    writeFileSync(join(folder, path), code)
  }
}
