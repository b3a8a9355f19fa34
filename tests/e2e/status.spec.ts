import { readFileSync } from 'node:fs'
import { encodeFunctionData, erc20Abi } from 'viem'
import { wasmPath } from '../../scripts/wasm.ts'
import { expectUsableEverywhere, locate } from './support/books.ts'
import { cutConnection, expect, expectStatus, newAccount, test, usdc } from './support/index.ts'

test('only the refund wasm holds a way to send', () => {
  const canSend = (feature: string) =>
    readFileSync(wasmPath(feature)).includes('eth_sendTransaction')
  expect(['refund', 'status', 'books'].filter(canSend)).toEqual(['refund'])
})

test('follows a refund to its end with no wallet, and prints it', async ({
  page,
  site,
  sandbox,
  network,
  merchant,
  payer,
}) => {
  await sandbox.fund(merchant.address, '1000')
  await sandbox.pauseMining()
  const hash = await sandbox.client.writeContract({
    abi: erc20Abi,
    functionName: 'transfer',
    args: [payer.address, usdc('1234.5')],
    address: sandbox.info.usdc,
    account: merchant.address,
  })
  const wasmFiles: string[] = []
  page.on('request', (request) =>
    wasmFiles.push(...(request.url().match(/\w+(?=-\w+\.wasm)/) ?? [])),
  )
  await page.goto(`${site.url}#/status/${hash}/0`)
  await expectStatus(page, 'pending')
  await expect(page.getByRole('main')).not.toContainText('USDC')
  await page.getByRole('link', { name: 'View on the explorer' }).focus()

  await sandbox.resumeMining()
  await expectStatus(page, /sent|confirmed/)
  await expectStatus(page, 'final')
  await expect(page.getByRole('status')).toContainText('1,234.50 USDC')
  await expect(page.getByRole('listitem')).toHaveText(['SentDone', 'ConfirmedDone', 'FinalDone'])
  await expect(page.getByText(payer.address.slice(-6), { exact: true })).toBeVisible()
  await expect(page.locator('body')).not.toContainText(payer.address.slice(-7))
  const explorer = page.getByRole('link', { name: 'View on the explorer' })
  await expect(explorer).toHaveAttribute('href', `${network.url}/tx/${hash}`)
  await expect(explorer).toBeFocused()
  expect(wasmFiles).toEqual(['status'])

  const callsAtTheEnd = network.node.calls.length
  await expectUsableEverywhere(page)
  await page.emulateMedia({ media: 'print', colorScheme: 'dark' })
  await expect(page.getByRole('button', { name: 'Print receipt' })).toBeHidden()
  await expect(page.getByText(hash)).toHaveCSS('color', 'rgb(0, 0, 0)')
  expect(network.node.calls).toHaveLength(callsAtTheEnd)
  expect(network.api.calls).toEqual([])
})

test('says what a link is, when it is no refund', async ({
  context,
  site,
  sandbox,
  merchant,
  payer,
}) => {
  const stranger = newAccount().address
  await sandbox.fund(stranger)
  site.config.recipients = [merchant.address]
  const ours = await locate(sandbox, await sandbox.transfer(merchant.address, payer.address, '1'))
  const theirs = await locate(sandbox, await sandbox.transfer(stranger, payer.address, '1'))
  const from = { account: merchant.address, gas: 200_000n }
  const ether = await sandbox.client.sendTransaction({ ...from, to: payer.address, value: 1n })
  const args = [payer.address, usdc('5000')] as const
  const data = encodeFunctionData({ abi: erc20Abi, functionName: 'transfer', args })
  const reverted = await sandbox.client.sendTransaction({ ...from, to: sandbox.info.usdc, data })

  const cases = [
    [`0x${'7'.repeat(64)}/0`, 'Transaction not found'],
    [`${reverted}/0`, 'Transaction failed'],
    [`${ether}/0`, 'No USDC transfer here'],
    [`${theirs.hash}/${theirs.logIndex}`, 'Not a refund from this shop'],
    [ours.hash.slice(0, 40), 'This link is incomplete'],
    [`${ours.hash}/0x1`, 'This link is incomplete'],
    [`${ours.hash}/99`, 'No USDC transfer here'],
  ]
  for (const [path, heading] of cases) {
    await context.pages()[0]?.close()
    const page = await context.newPage()
    await page.goto(`${site.url}#/status/${path}`)
    await expect(page.getByRole('heading', { name: heading })).toBeVisible()
    await expect(page.getByRole('main')).not.toContainText('1.00')
  }
  const [page] = context.pages()
  await expectUsableEverywhere(page)
  await page.getByRole('link', { name: `Transfer ${ours.logIndex}` }).click()
  await expect(page.getByText('1.00 USDC')).toBeVisible()
})

test('a node that is down is named, and is not "not found"', async ({
  page,
  site,
  sandbox,
  network,
  merchant,
  payer,
}) => {
  const hash = await sandbox.transfer(merchant.address, payer.address, '1')
  const restore = network.node.on('*', cutConnection)
  await page.goto(`${site.url}#/status/${hash}`)
  await expect(page.getByText(/The node at 127.0.0.1:\d+ could not be reached/)).toBeVisible()
  await expectStatus(page, 'loading')
  restore()
  await expect(page.getByText('1.00 USDC')).toBeVisible()
  await expect(page.getByText('could not be reached')).toBeHidden()
})
