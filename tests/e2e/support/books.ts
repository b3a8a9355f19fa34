// What the specs of the status page, the history and the audit share, and their benchmark.
import { readFile } from 'node:fs/promises'
import { AxeBuilder } from '@axe-core/playwright'
import { expect, type Page } from '@playwright/test'
import type { Address, Hex } from 'viem'
import { type Parties, type Sandbox, usdc } from './sandbox.ts'

export const HEADER = 'reference,merchant,payer,amount,owed_at,refund_hash'

export type Mined = { hash: Hex; logIndex: number; block: number; blockHash: Hex; time: number }

/** Where a transaction's first log is. */
export async function locate(sandbox: Sandbox, hash: Hex): Promise<Mined> {
  const { logs, blockNumber, blockHash } = await sandbox.client.waitForTransactionReceipt({ hash })
  const { timestamp } = await sandbox.client.getBlock({ blockNumber })
  const [block, time] = [Number(blockNumber), Number(timestamp)]
  return { hash, logIndex: logs[0]?.logIndex, block, blockHash, time }
}

export type Stored = Parties & {
  id: string
  reference: string
  /** The block and time at which the wallet was asked. */
  began: { block: number; time: number }
  /** Makes it a finished refund. */
  mined?: Mined
}

/** A journal record in its stored form. */
export function record(token: Address, { id, reference, began, mined, ...parties }: Stored) {
  const [merchant, payer] = [parties.merchant.toLowerCase(), parties.payer.toLowerCase()]
  const units = String(usdc(parties.amount))
  const attempt = { key: 1, route: 'wallet', at: began.time, anchor: began.block }
  const outcome = mined ? { outcome: 'sent', tx_hash: mined.hash } : { outcome: 'asked' }
  const credit = mined && {
    tx_hash: mined.hash,
    ordinal: 0,
    log_index: mined.logIndex,
    block: mined.block,
    block_hash: mined.blockHash,
    time: mined.time,
    from: merchant,
  }
  return {
    version: 1,
    id,
    group: `31337:${merchant}:${payer}:${units}`,
    same_as: '',
    terms: { chain_id: 31337, token, merchant, payer, amount_units: units },
    reference,
    attempts: [{ ...attempt, ...outcome, outcome_at: began.time }],
    cursor: began.block,
    other_senders: [],
    ...(credit && { credit }),
    settled: Boolean(mined),
    strays: [],
    different: [],
  }
}

/** Adds to the journal, which the page must have opened before, and returns how many it holds. */
export function store(page: Page, records: object[]): Promise<number> {
  return page.evaluate(
    (text) =>
      new Promise((resolve, reject) => {
        const opening = indexedDB.open('usdc-refund')
        opening.onsuccess = () => {
          const transaction = opening.result.transaction('refunds', 'readwrite')
          const refunds = transaction.objectStore('refunds')
          for (const each of JSON.parse(text)) refunds.put(each, each.id)
          const count = refunds.count()
          transaction.oncomplete = () => resolve(count.result)
          transaction.onabort = () => reject(transaction.error)
          opening.result.close()
        }
      }),
    JSON.stringify(records),
  )
}

export async function expectState(page: Page, state: string): Promise<void> {
  await expect(page.locator('[data-state]')).toHaveAttribute('data-state', state)
}

export async function chooseFile(page: Page, content: string | Buffer, name = 'owed.csv') {
  const file = { name, mimeType: 'text/csv', buffer: Buffer.from(content) }
  await page.getByLabel('Choose a file').setInputFiles(file)
}

/** Presses a button and returns the text of the file that it saves. */
export async function saved(page: Page, name: string | RegExp): Promise<string> {
  const download = page.waitForEvent('download')
  await page.getByRole('button', { name }).click()
  return readFile(await (await download).path(), 'utf8')
}

/** Axe finds nothing and nothing sticks out, on a phone and a desktop, light and dark. */
export async function expectUsableEverywhere(page: Page): Promise<void> {
  for (const [width, colorScheme] of [
    [320, 'dark'],
    [320, 'light'],
    [768, 'dark'],
    [1280, 'light'],
  ] as const) {
    await page.setViewportSize({ width, height: 800 })
    await page.emulateMedia({ colorScheme })
    const { violations } = await new AxeBuilder({ page }).analyze()
    const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)
    expect(found, `${width} px, ${colorScheme}`).toEqual([])
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width)
  }
}
