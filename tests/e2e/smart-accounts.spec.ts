// Wallets whose transaction is not the merchant's own call: a Safe, ERC-4337 and EIP-7702.
import { skipBlocks } from './support/gap.ts'
import {
  button,
  connect,
  connectAndSend,
  expect,
  expectNeverCalledUnpaid,
  expectNotice,
  expectNoWayToSend,
  expectPaid,
  expectStatus,
  newAccount,
  part,
  sendButton,
  test,
  transferData,
} from './support/index.ts'
import { readJournal } from './support/journal.ts'
import { createSmartAccount, delegate, signOperation } from './support/smart-accounts.ts'

test.describe(() => {
  test.use({ ownChain: true })

  test('a Safe that executes three days later is caught up with, across a reload', async ({
    page,
    wallet,
    sandbox,
    network,
    states,
    newRefund,
  }) => {
    const safe = await sandbox.createSafe()
    await sandbox.fund(safe)
    wallet.account = { address: safe }
    wallet.on('eth_sendTransaction', () => `0x${'5a'.repeat(32)}`)
    const { url } = await newRefund({ merchant: safe })
    await page.goto(url)
    await connectAndSend(page)
    await expectStatus(page, 'pending')
    await page.goto('about:blank')

    await skipBlocks(sandbox, network, 3 * 86_400)
    const [transaction] = wallet.sendRequests
    const { tx_hash } = await sandbox.executeInSafe(safe, transaction)
    const starts = () =>
      network.node.callsTo('eth_getLogs').map(({ params }) => params[0].fromBlock)
    const halfway = network.node.hold('eth_getLogs', ({ params }) => params[0].fromBlock > 650_000)
    await page.goto(url)
    await halfway.reached
    await expect(page.getByRole('progressbar', { name: 'Searching the chain' })).toBeVisible()
    expect(await part(page, 'scan-progress').evaluate((bar) => bar.value)).toBeCloseTo(50, -1)
    expect((await readJournal(page))[0].cursor).toBeGreaterThan(600_000)

    const asked = starts().length
    await page.reload()
    await expectStatus(page, 'refunded')
    await expect(part(page, 'hash')).toHaveText(tx_hash)
    expect(Math.min(...starts().slice(asked))).toBeGreaterThan(600_000)
    expectNeverCalledUnpaid(states)
  })
})

/** Clicks Send for a new contract account, and returns the open prompt and its operation. */
async function sendFromSmartAccount({ page, wallet, sandbox, newRefund }, callGas?: number) {
  const signer = wallet.account
  const sender = await createSmartAccount(sandbox, signer.address)
  wallet.account = { address: sender }
  const prompt = wallet.hold('eth_sendTransaction')
  await page.goto((await newRefund({ merchant: sender })).url)
  await connectAndSend(page)
  const calls = (await prompt.reached).params
  return { prompt, operation: await signOperation(sandbox, { sender, signer, calls, callGas }) }
}

test("a user operation's hash is replaced by the bundle's", async ({
  page,
  wallet,
  sandbox,
  states,
  newRefund,
}) => {
  const { prompt, operation } = await sendFromSmartAccount({ page, wallet, sandbox, newRefund })
  prompt.release(() => operation.hash)
  await expectStatus(page, 'pending')
  await expectPaid(page, (await operation.bundle()).transactionHash)
  expectNeverCalledUnpaid(states)
})

test('a bundle that succeeds without the transfer is no refund', async ({
  page,
  wallet,
  sandbox,
  states,
  newRefund,
}) => {
  const fixtures = { page, wallet, sandbox, newRefund }
  const { prompt, operation } = await sendFromSmartAccount(fixtures, 10_000)
  const receipt = await operation.bundle()
  expect(receipt.status).toBe('success')
  prompt.release(() => receipt.transactionHash)
  await expectNotice(page, 'no_transfer_in_receipt')
  await expectNoWayToSend(page)
  expectNeverCalledUnpaid(states)
})

test('a bundle that reverts has not failed: the same operation pays later', async ({
  page,
  wallet,
  sandbox,
  states,
  newRefund,
}) => {
  const { prompt, operation } = await sendFromSmartAccount({ page, wallet, sandbox, newRefund })
  const receipt = await operation.bundle(200_000n)
  expect(receipt.status).toBe('reverted')
  prompt.release(() => receipt.transactionHash)
  await expectNotice(page, 'no_transfer_in_receipt')
  await expectNoWayToSend(page)
  await expectPaid(page, (await operation.bundle()).transactionHash)
  expectNeverCalledUnpaid(states)
})

test('an EIP-7702 account is no Safe, and its relayed send with a USDC fee is verified', async ({
  openPopup,
  wallet,
  sandbox,
  merchant,
  newRefund,
}) => {
  await delegate(sandbox, merchant)
  const data = transferData(newAccount().address, '0.012')
  wallet.on('eth_sendTransaction', async ({ params }) => {
    const calls = [{ to: sandbox.info.usdc, data }, ...params]
    const parties = { sender: merchant.address, signer: merchant }
    return (await (await signOperation(sandbox, { ...parties, calls })).bundle()).transactionHash
  })
  const { token, settlement } = await newRefund()
  const { popup } = await openPopup({ token, settlement })
  await connect(popup)
  await expect(sendButton(popup)).toBeEnabled()
  await expect(button(popup, 'Send from a Safe')).toBeHidden()
  await sendButton(popup).click()
  await expectNotice(popup, 'refunded_verified')
})
