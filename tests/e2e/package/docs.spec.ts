// The docs' examples compile, and their tables are complete.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { createRefund } from 'usdc-refund'
import { root } from '../../../scripts/shell.ts'
import { ACTIONS } from '../../../src/js/generated/refund.ts'
import { typeErrors } from './compile.ts'
import { allExamples, needsWagmi } from './examples.ts'

const read = (path: string) => readFileSync(join(root, path), 'utf8')
const all = (pattern: RegExp, text: string) => [...text.matchAll(pattern)].map((match) => match[1])
const sorted = (names: readonly string[]) => [...new Set(names)].sort()

/** The members of a union of strings. */
function union(path: string, name: string): string[] {
  const [definition] = all(new RegExp(`type ${name} =([^;]*?)(;|\n\n)`, 'g'), read(path))
  return all(/['"]([\w-]+)['"]/g, definition)
}

/** The names in one column of the tables under a heading. */
function listed(page: string, heading: string, column = 1): string[] {
  const end = heading.startsWith('###') ? /^#/m : /^## /m
  const [section] = read(page).split(`\n${heading}\n`)[1].split(end)
  const rows = section.split('\n').filter((line) => line.startsWith('|'))
  return sorted(rows.flatMap((row) => all(/`([\w-]+)[^`]*`/g, row.split('|')[column])))
}

test('every example in the README and the docs compiles', () => {
  const examples = allExamples().filter((example) => !needsWagmi(example))
  expect(examples.map(({ path }) => path)).toContain('docs/integration.md/popup.ts')
  expect(typeErrors(test.info().outputPath(), examples)).toEqual([])
})

test('errors.md has a row for every code, and for no other', () => {
  const thrown = union('src/js/errors.ts', 'RefundErrorCode')
  expect(listed('docs/errors.md', '## Thrown errors')).toEqual(sorted(thrown))
  const notices = union('src/js/generated/types.ts', 'Code')
  expect(listed('docs/errors.md', '## Notices')).toEqual(sorted(notices))
})

test('api.md has every option, action, status and field', () => {
  let options: string[] = []
  try {
    createRefund({ unknown: true })
  } catch ({ message }) {
    options = all(/(\w+)[,.]/g, message.split(':')[1])
  }
  expect(listed('docs/api.md', '## Options')).toEqual(sorted(options))
  expect(listed('docs/api.md', '### Actions')).toEqual(sorted(ACTIONS))

  const [type] = all(/type RefundFields = (\{[\s\S]*?\});/g, read('src/js/generated/refund.ts'))
  const fields = all(/(\w+): /g, type.replace(/\/\*[\s\S]*?\*\//g, ''))
  const statuses = union('src/js/generated/types.ts', 'Status')
  const documented = [...listed('docs/api.md', '## State'), 'moneyMoved']
  expect(sorted(documented)).toEqual(sorted([...fields, ...statuses]))
})

test('api.md has every custom property and part', () => {
  const properties = all(/(--refund-[\w-]+)/g, read('src/ui/card.css'))
  expect(listed('docs/api.md', '## Custom properties')).toEqual(sorted(properties))
  const parts = [
    ...all(/^ *\w+ ([\w-]+)/gm, read('src/ui/layout.txt')),
    ...all(/append\([&\w]+, "\w+ ([\w-]+)/g, read('src/ui/render.rs')),
  ]
  expect(listed('docs/api.md', '## Parts', 2)).toEqual(sorted(parts))
})
