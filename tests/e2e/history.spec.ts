import {
  chooseFile,
  expectState,
  expectUsableEverywhere,
  locate,
  record,
  saved,
  store,
} from './support/books.ts'
import {
  connectAndSend,
  cutConnection,
  expect,
  expectStatus,
  newAccount,
  silence,
  test,
} from './support/index.ts'

test('a refund that the wallet never answered is checked, and can be reopened', async ({
  context,
  site,
  wallet,
  sandbox,
  newRefund,
  merchant,
  payer,
}) => {
  wallet.on('eth_sendTransaction', silence)
  async function openAlone(url: string) {
    await context.pages()[0]?.close()
    const tab = await context.newPage()
    await tab.goto(url)
    return tab
  }
  await connectAndSend(await openAlone((await newRefund()).url))
  await expect.poll(() => wallet.callsTo('eth_sendTransaction').length).toBe(1)

  let page = await openAlone(`${site.url}#/history`)
  await expectState(page, 'ready')
  await expect(page.getByRole('row').last()).toContainText('Outcome unknownMoney may have moved')
  await page.getByRole('link', { name: 'Reopen' }).click()
  await expectStatus(page, 'unknown')

  page = await openAlone(`${site.url}#/history`)
  await expectState(page, 'ready')
  await sandbox.transfer(merchant.address, payer.address, '2.50')
  await page.reload()
  await expect(page.getByRole('row').last()).toContainText(/Confirming|Refunded/)
  await page.getByRole('link', { name: 'Receipt' }).click()
  // The history's own status lines are there until the page has reloaded.
  await expect(page.getByRole('status').filter({ hasText: '2.50 USDC' })).toBeVisible()
  expect(wallet.callsTo('eth_sendTransaction')).toHaveLength(1)
})

test('filters, searches, and exports a file that the audit reads', async ({
  page,
  site,
  sandbox,
  network,
  merchant,
}) => {
  await page.goto(`${site.url}#/history`)
  await expect(page.getByRole('heading', { name: 'No refunds yet' })).toBeVisible()
  await expect(page.getByText('knows only the refunds made in this browser')).toBeVisible()

  const references = ['Order 1', '=HYPERLINK("http://127.0.0.1/","x")', '<img src=x> Müller']
  const records = []
  for (const [index, reference] of references.entries()) {
    const parties = { merchant: merchant.address, payer: newAccount().address, amount: '2.5' }
    const hash = await sandbox.transfer(parties.merchant, parties.payer, parties.amount)
    const mined = await locate(sandbox, hash)
    const began = { block: mined.block - 1, time: mined.time - 3 + index }
    records.push(record(sandbox.info.usdc, { id: `${index}`, reference, began, mined, ...parties }))
  }
  const open = { id: 'open', reference: 'Order 4', payer: newAccount().address, amount: '7' }
  const began = { block: 1, time: records[0].attempts[0].at - 100 }
  const unfinished = record(sandbox.info.usdc, { ...open, merchant: merchant.address, began })
  await store(page, [...records, unfinished, { id: 'later', version: 2 }])

  const restore = network.node.on('*', cutConnection)
  await page.reload()
  const names = page.locator('tbody .name')
  await expect(names).toHaveText(['Order 4', ...references.toReversed()])
  await expect(page.getByText(/could not be reached.*1 record could not be read/)).toBeVisible()
  await expect(page.getByText('Not fully checked')).toBeVisible()
  await expectUsableEverywhere(page)
  restore()
  await page.getByRole('button', { name: 'Try again' }).click()
  await expect(page.getByText('Not fully checked')).toBeHidden()
  await expectState(page, 'ready')

  const file = await saved(page, 'Export CSV')
  expect(file).toContain(`\n"'=HYPERLINK(""`)
  await page.getByLabel('Status').selectOption('Unfinished')
  await expect(names).toHaveText(['Order 4'])
  expect((await saved(page, 'Export 1 as CSV')).trim().split('\n')).toHaveLength(2)
  await page.getByLabel('Status').selectOption('All')
  const search = page.getByLabel('Search')
  await search.fill('MÜLLER')
  await expect(names).toHaveText([references[2]])
  await search.fill(`https://basescan.org/tx/${records[0].credit.tx_hash}`)
  await expect(names).toHaveText(['Order 1'])
  await search.fill('nobody')
  await expect(page.getByText('No refund matches.')).toBeVisible()

  await page.getByRole('link', { name: 'Audit', exact: true }).click()
  await chooseFile(page, file)
  await expect(page.getByRole('heading', { name: '1 of 4 refunds needs attention' })).toBeVisible()
  await expect(names).toHaveText(['Order 4', ...references.toReversed()])
})

test('a long history is shown a page at a time', async ({
  page,
  site,
  sandbox,
  merchant,
  payer,
}) => {
  const mined = await locate(sandbox, await sandbox.transfer(merchant.address, payer.address, '1'))
  const parties = { merchant: merchant.address, payer: payer.address, amount: '1' }
  const records = Array.from({ length: 600 }, (_, index) => {
    const began = { block: 1, time: mined.time - index }
    const names = { id: `${index}`, reference: `Order ${index}` }
    return record(sandbox.info.usdc, { ...names, ...parties, began, mined })
  })
  await page.goto(`${site.url}#/history`)
  await expectState(page, 'ready')
  await store(page, records)
  await page.reload()
  await page.getByRole('button', { name: 'Show more' }).press('Enter')
  await expect(page.getByText('Showing 100 of 600')).toBeVisible()
  await expect(page.getByRole('row', { name: /^Order 50 / })).toBeFocused()
  expect((await saved(page, 'Export CSV')).trim().split('\n')).toHaveLength(601)
})

test('blocked storage is not shown as an empty history', async ({ page, site }) => {
  await page.addInitScript(() => Object.defineProperty(window, 'indexedDB', { value: undefined }))
  await page.goto(`${site.url}#/history`)
  await expect(page.getByText("This browser's storage could not be read.")).toBeVisible()
  await expect(page.getByText('No refunds yet')).toBeHidden()
})
