// The declarations that the package ships.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { root } from '../../../scripts/shell.ts'
import { typeErrors } from './compile.ts'

test('the state narrows by status, and misuse does not compile', () => {
  const code = readFileSync(join(root, 'tests/e2e/package/types.tsx'), 'utf8')
  expect(typeErrors(test.info().outputPath(), [{ path: 'types.tsx', code }])).toEqual([])
})

test('an option that names the terms fails with the reason, even from a variable', () => {
  const calls = ['recipient', 'to', 'payer', 'amount', 'apiUrl'].flatMap((name) => [
    `createRefund({ network: 'base', token, ${name}: '1' })`,
    `{ const options = { network: 'base', token, ${name}: 1 } as const; createRefund(options) }`,
    `mountHostedRefund(element, { network: 'base', ${name}: '1' })`,
    `openRefund({ url: '/', token, ${name}: '1' })`,
    `;<RefundCard network="base" ${name}="1" />`,
  ])
  const code = `
    import { createRefund } from 'usdc-refund'
    import { mountHostedRefund } from 'usdc-refund/hosted'
    import { openRefund } from 'usdc-refund/opener'
    import { RefundCard } from 'usdc-refund/react'
    ${calls.join('\n')}`
  expect(typeErrors(test.info().outputPath(), [{ path: 'terms.tsx', code }])).toEqual(
    calls.map(() => expect.stringContaining('come only from the signed refund token')),
  )
})

test('no declaration holds `any`', () => {
  const folder = join(root, 'pkg/types')
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.d.ts'))
  expect(files).toContain('js/index.d.ts')
  for (const file of files) {
    const text = readFileSync(join(folder, file), 'utf8')
    expect(text.replace(/\/\*[\s\S]*?\*\/|".*?"|'.*?'/g, ''), file).not.toMatch(/\bany\b/)
  }
})
