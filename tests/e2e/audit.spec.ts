import { type Address, erc20Abi } from 'viem'
import {
  chooseFile,
  expectState,
  expectUsableEverywhere,
  HEADER,
  locate,
  saved,
} from './support/books.ts'
import { expect, newAccount, type Sandbox, test, usdc } from './support/index.ts'

const SPELLINGS = [
  (hash: string) => hash,
  (hash: string) => hash.slice(2).toUpperCase(),
  (hash: string) => `facilitator:${hash}`,
  (hash: string) => `https://basescan.org/tx/${hash}#eventlog`,
  () => 'backfill:2781',
  () => '',
]
const WRONG: Record<number, string> = {
  ...{ 3: 'missing', 41: 'missing', 77: 'missing', 104: 'missing' },
  ...{ 12: 'paid_twice', 59: 'paid_twice', 88: 'paid_twice' },
  ...{ 24: 'wrong_amount', 65: 'wrong_amount' },
}

function send(sandbox: Sandbox, account: Address, to: Address, amount: string) {
  const call = { abi: erc20Abi, functionName: 'transfer', args: [to, usdc(amount)] } as const
  return sandbox.client.writeContract({ ...call, address: sandbox.info.usdc, account })
}

test('finds exactly the missing, doubled and short among 105 refunds of 381 orders', async ({
  page,
  site,
  sandbox,
  network,
  merchant,
}) => {
  const merchants = [merchant.address, newAccount().address]
  const payers = Array.from({ length: 60 }, () => newAccount().address)
  await Promise.all(merchants.map((address) => sandbox.fund(address, '10000')))
  const orders = Array.from({ length: 381 }, (_, index) => ({
    merchant: merchants[index % 2],
    payer: payers[index % payers.length],
    amount: `${5 + Math.floor(index / 7)}.25`,
  }))
  const payments = await sandbox.payAll(orders)
  const owedAt = new Date((await locate(sandbox, payments[380].tx_hash)).time * 1000).toISOString()

  const lines = [HEADER]
  let last = payments[0].tx_hash
  for (let index = 0; index < 105; index++) {
    const { merchant, payer, amount } = orders[index * 3]
    const paid = { missing: [], paid_twice: [amount, amount], wrong_amount: ['1.5'] }[WRONG[index]]
    // A missing refund has its payment's hash written down, which is a USDC transaction too.
    let hash = payments[index * 3].tx_hash
    for (const each of paid ?? [amount]) hash = last = await send(sandbox, merchant, payer, each)
    const written = SPELLINGS[index % SPELLINGS.length](hash)
    lines.push([`Order ${index}`, merchant, payer, amount, owedAt, written].join())
  }
  await locate(sandbox, last)

  await page.goto(`${site.url}#/audit`)
  await chooseFile(page, lines.join('\n'))
  await expect(page.getByRole('heading', { name: '9 of 105 refunds need attention' })).toBeFocused()
  await expect(page.locator('.tiles strong')).toHaveText(['4', '3', '2', '0', '96'])
  await expect(page.getByText(/Searched Sandbox from .* \(blocks 0 to/)).toBeVisible()
  const exported = (await saved(page, 'Export CSV')).trim().split('\r\n').slice(1)
  const verdicts = exported.map((line) => line.split('","')[1])
  expect(verdicts).toEqual(Array.from({ length: 105 }, (_, index) => WRONG[index] ?? 'refunded'))
  expect(network.node.callsTo('eth_getLogs').length).toBeLessThan(5)
  expect(JSON.stringify(network.node.calls)).not.toContain('Order')
  expect(network.api.calls).toEqual([])

  await page.getByRole('combobox', { name: 'Show' }).selectOption('Paid twice')
  await expect(page.locator('tbody .name')).toHaveText(['Order 12', 'Order 59', 'Order 88'])
  await page.getByRole('combobox', { name: 'Show' }).selectOption('Missing')
  await expectUsableEverywhere(page)
})

test('the sample can be audited, and a stopped audit calls nothing missing', async ({
  page,
  site,
  network,
}) => {
  await page.goto(`${site.url}#/audit`)
  await expect(page.getByRole('heading', { name: 'Refund audit' })).toBeVisible()
  await expectUsableEverywhere(page)
  const search = network.node.hold('eth_getLogs')
  await chooseFile(page, await saved(page, 'Download a sample'))
  await search.reached
  await expect(page.getByRole('progressbar', { name: 'Searching the chain' })).toBeVisible()
  await page.getByRole('button', { name: 'Stop' }).click()
  await expect(page.getByRole('heading', { name: '4 of 4 refunds could not be' })).toBeVisible()
  await expect(page.getByText('You stopped the search.')).toBeVisible()
  search.release()
  await page.getByRole('button', { name: 'Run again' }).click()
  await expect(page.locator('.tiles strong')).toHaveText(['4', '0', '0', '0', '0'])
})

test.describe('in Berlin', () => {
  test.use({ timezoneId: 'Europe/Berlin' })

  test("reads Excel's Unicode text, and asks what it cannot know", async ({
    page,
    site,
    merchant,
    payer,
  }) => {
    const row = (date: string) => ['Müller', merchant.address, payer.address, '2,50', date]
    const rows = [['Refunds'], HEADER.split(','), row('01/02/2026 12:00'), row('01/07/2026 12:00')]
    const text = `\ufeff${rows.map((cells) => cells.join('\t')).join('\r\n')}`
    await page.goto(`${site.url}#/audit`)
    await chooseFile(page, Buffer.from(text, 'utf16le'))
    await expect(page.getByRole('listitem').first()).toHaveText(
      /^Row 3: the date "01\/02\/2026 12:00" could have the day or the month first/,
    )
    await expectUsableEverywhere(page)
    await page.getByLabel('01/02 means').selectOption('1 February')
    await expect(page.getByText('Read as UTC: 2 times with no zone.')).toBeVisible()
    await page.getByLabel('Times without a zone').selectOption('local')
    await expect(page.getByText("Read as this computer's zone")).toBeVisible()
    expect(await saved(page, 'Export CSV')).toMatch(
      /"Müller".*"2.50".*"2026-02-01T11:00:00Z".*\r\n.*"2026-07-01T10:00:00Z"/,
    )
  })
})

test('a file over the limit is refused unread', async ({ page, site, network }) => {
  await page.goto(`${site.url}#/audit`)
  const files = await page.evaluateHandle(() => {
    const dropped = new DataTransfer()
    dropped.items.add(new File([new Uint8Array(64_000_001)], 'big.csv'))
    return dropped
  })
  await page.getByText('Refunds that you owe').dispatchEvent('drop', { dataTransfer: files })
  await expectState(page, 'refused')
  await expect(page.getByText('The file is larger than 64 MB.')).toBeVisible()
  expect(network.node.calls).toEqual([])
})
