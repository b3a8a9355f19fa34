// Transfers that look like this refund: earlier ones, second ones, and forged ones.
import { erc20Abi, pad, toHex } from 'viem'
import { skipBlocks } from './support/gap.ts'
import {
  button,
  connect,
  connectAndSend,
  expect,
  expectNotice,
  expectNoWayToSend,
  expectPaid,
  expectStatus,
  markDifferent,
  newAccount,
  part,
  pasteHash,
  refuse,
  sendButton,
  test,
  usdc,
} from './support/index.ts'
import { confirmed, results, sent } from './support/plugin.ts'

test('an earlier equal transfer is told to the shop only once the merchant adopts it', async ({
  page,
  openAsPlugin,
  wallet,
  sandbox,
  merchant,
  payer,
  newRefund,
}) => {
  const { url } = await newRefund()
  const earlier = await sandbox.transfer(merchant.address, payer.address, '2.50')
  const popup = await openAsPlugin(url, { reference: 'Order 7' })
  await expectNotice(popup, 'duplicate_transfer')
  await expect(part(popup, 'reference')).toHaveText('Order 7')
  await expect(part(popup, 'duplicate').getByRole('link')).toHaveAttribute('href', RegExp(earlier))
  await expectNoWayToSend(popup)
  expect(await results(page)).toEqual([])
  await button(popup, 'This is that refund').click()
  await expect.poll(() => results(page)).toEqual([sent(earlier), confirmed(earlier)])
  expect(wallet.calls).toEqual([])
})

test('a second token for a paid refund shows the first, and "different" is deliberate', async ({
  page,
  openPopup,
  site,
  wallet,
  sandbox,
  payer,
  newRefund,
}) => {
  const { token, payment } = await newRefund()
  const first = await openPopup({ token, reference: 'Order 7' })
  await connectAndSend(first.popup)
  await expectPaid(first.popup)
  await first.popup.close()

  await page.goto(site.refundUrl(await sandbox.prepare(payment, '2.50')))
  await expectNotice(page, 'duplicate_refund')
  await expect(part(page, 'duplicate')).toContainText(/2\.50 USDC.*\d{4}.*Order 7/)
  await button(page, 'This is a different refund').click()
  await expect(page.getByLabel('the customer is owed both')).toBeFocused()
  await expectNoWayToSend(page)
  await markDifferent(page)
  await connectAndSend(page)
  await expectPaid(page)
  await expect(part(page, 'hash')).toHaveText(wallet.sent[1])
  expect(await sandbox.balanceOf(payer.address)).toBe(usdc('5'))
})

test('a second token adopts an attempt whose popup closed before the hash', async ({
  page,
  context,
  site,
  wallet,
  sandbox,
  newRefund,
}) => {
  const { url, payment } = await newRefund()
  const prompt = wallet.hold('eth_sendTransaction')
  await page.goto(url)
  await connectAndSend(page)
  const [transaction] = (await prompt.reached).params
  await page.close()

  const second = await context.newPage()
  await second.goto(site.refundUrl(await sandbox.prepare(payment, '2.50')))
  await expectNotice(second, 'duplicate_attempt')
  await expectNoWayToSend(second)
  await button(second, 'This is that refund').click()
  await expectStatus(second, 'unknown')
  await expectPaid(second, await wallet.send(transaction))
  expect(wallet.sendRequests).toHaveLength(1)
})

test("another payment's equal refund raises no question, and its hash counts once", async ({
  openPopup,
  wallet,
  newRefund,
}) => {
  async function send() {
    const { token, settlement } = await newRefund()
    const { popup } = await openPopup({ token, settlement })
    await connectAndSend(popup)
    return popup
  }
  await expectPaid(await send())
  wallet.on('eth_sendTransaction', () => wallet.sent[0])
  const second = await send()
  await expectStatus(second, 'unknown')
  await pasteHash(second, wallet.sent[0])
  await expect(part(second, 'error')).toContainText('already counts as another refund')
})

test('a transfer from another device, just before the click, stops the send', async ({
  page,
  wallet,
  sandbox,
  merchant,
  payer,
  newRefund,
}) => {
  await page.goto((await newRefund()).url)
  await connect(page)
  await expect(sendButton(page)).toBeEnabled()
  await sandbox.transfer(merchant.address, payer.address, '2.50')
  await part(page, 'send').dispatchEvent('click')
  await expectStatus(page, 'duplicate')
  expect(wallet.sendRequests).toEqual([])
})

test.describe(() => {
  test.use({ ownChain: true })
  const isOld = ({ params }) => params[0].fromBlock < 30_000

  test('the look-back reaches an original payment that is hours old', async ({
    openPopup,
    sandbox,
    network,
    merchant,
    payer,
    newRefund,
  }) => {
    const { payment, settlement } = await newRefund()
    await sandbox.transfer(merchant.address, payer.address, '2.50')
    await skipBlocks(sandbox, network, 5 * 3600)
    const token = await sandbox.prepare(payment, '2.50')
    const { popup } = await openPopup({ token, settlement })
    await expectNotice(popup, 'duplicate_transfer')
  })

  test('a look-back that cannot be completed takes a confirmation', async ({
    page,
    wallet,
    sandbox,
    network,
    newRefund,
  }) => {
    await skipBlocks(sandbox, network, 2 * 3600)
    network.node.on('eth_getLogs', refuse(-32000, 'history has been pruned'), isOld)
    await page.goto((await newRefund()).url)
    await expect(part(page, 'risks')).toContainText('The last hour could not be searched')
    await expectNoWayToSend(page)
    await button(page, 'I understand').click()
    await connectAndSend(page, wallet.name)
    await expectPaid(page)
  })

  test('Retry completes the look-back once the node has recovered', async ({
    page,
    sandbox,
    network,
    newRefund,
  }) => {
    await skipBlocks(sandbox, network, 2 * 3600)
    const mend = network.node.on('eth_getLogs', refuse(-32603, 'internal error'), isOld)
    await page.goto((await newRefund()).url)
    await expectNotice(page, 'risks_open')
    mend()
    await button(page, 'Retry').click()
    await expectNotice(page, 'wallet_missing')
    await expect(part(page, 'footer')).toContainText('Searched for earlier refunds back to')
  })
})

test("a zero-value log, another amount and a fake token's log are not the refund", async ({
  page,
  wallet,
  sandbox,
  network,
  merchant,
  payer,
  states,
  newRefund,
}) => {
  wallet.on('eth_sendTransaction', () => null)
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await expectStatus(page, 'unknown')

  // This node also returns each log as a fake token would emit it, with the right amount.
  const fake = { address: newAccount().address, data: pad(toHex(usdc('2.50'))) }
  network.node.on('eth_getLogs', async (_, proceed) =>
    (await proceed()).flatMap((log) => [{ ...log, ...fake }, log]),
  )
  await sandbox.client.writeContract({
    abi: erc20Abi,
    address: sandbox.info.usdc,
    functionName: 'transferFrom',
    args: [merchant.address, payer.address, 0n],
    account: sandbox.info.accounts[8],
  })
  await sandbox.transfer(merchant.address, payer.address, '2.500001')
  const real = await sandbox.transfer(merchant.address, payer.address, '2.50')
  await expectStatus(page, 'refunded')
  expect(new Set(states.map(({ txHash }) => txHash))).toEqual(new Set([null, real]))
})

test('a wallet that pays twice needs attention', async ({ page, wallet, newRefund }) => {
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await expectPaid(page)
  const second = await wallet.send(wallet.sendRequests[0])
  await expectNotice(page, 'paid_twice')
  await expect(part(page, 'hash')).toHaveText(wallet.sent[0])
  await expect(part(page, 'duplicate').getByRole('link')).toHaveAttribute('href', RegExp(second))
})
