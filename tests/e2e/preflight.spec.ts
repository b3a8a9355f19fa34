// The trial run that comes before Send.
import {
  button,
  connect,
  expect,
  expectNotice,
  expectNoWayToSend,
  expectPaid,
  newAccount,
  part,
  refuse,
  sendButton,
  test,
} from './support/index.ts'
import { asCircle } from './support/usdc.ts'

test.describe(() => {
  test.use({ ownChain: true })

  test("each of Circle's restrictions is named, and Retry finds it lifted", async ({
    page,
    wallet,
    newRefund,
    sandbox,
    merchant,
    payer,
  }) => {
    const { url } = await newRefund()
    await asCircle(sandbox, 'pause')
    await asCircle(sandbox, 'blacklist', merchant.address)
    await asCircle(sandbox, 'blacklist', payer.address)
    await page.goto(url)
    await connect(page, wallet.name)
    for (const [code, ...remedy] of [
      ['usdc_paused', 'unpause'],
      ['merchant_blacklisted', 'unBlacklist', merchant.address],
      ['payer_blacklisted', 'unBlacklist', payer.address],
    ]) {
      await expectNotice(page, code)
      await expectNoWayToSend(page)
      await asCircle(sandbox, ...remedy)
      // The card also finds out by itself, and then takes the button away.
      await part(page, 'retry').dispatchEvent('click')
    }
    await expect(sendButton(page)).toBeEnabled()
  })
})

test('a wallet that is short of USDC is told by how much', async ({
  page,
  wallet,
  newRefund,
  sandbox,
}) => {
  wallet.account = newAccount()
  await page.goto((await newRefund({ merchant: wallet.account.address, refund: '10.00' })).url)
  await expect(part(page, 'message')).toContainText('is 0.10 USDC short')
  await expect(button(page, 'Retry')).toBeVisible()
  await connect(page)
  await expect(button(page, /^Connect/)).toBeHidden()
  await expectNoWayToSend(page)
  await sandbox.fund(wallet.account.address, '0.10')
  await sendButton(page).click()
  await expectPaid(page)
})

test('a balance that is spent after the review stops the click', async ({
  page,
  wallet,
  newRefund,
  sandbox,
  merchant,
}) => {
  await page.goto((await newRefund()).url)
  await connect(page)
  await expect(sendButton(page)).toBeEnabled()
  await sandbox.transfer(merchant.address, newAccount().address, '1009')
  await sendButton(page).dispatchEvent('click')
  await expect(part(page, 'message')).toContainText('is 1.60 USDC short')
  expect(wallet.sendRequests).toEqual([])
})

test('a revert with no known cause, and a chain without USDC, block the send', async ({
  page,
  newRefund,
  network,
}) => {
  network.node.on('eth_call', (call, proceed) =>
    call.params[0].data.startsWith('0xa9059cbb')
      ? refuse(3, 'execution reverted')(call, proceed)
      : proceed(),
  )
  await page.goto((await newRefund()).url)
  await expectNotice(page, 'simulation_failed')
  await expectNoWayToSend(page)
  network.node.on('eth_call', () => '0x')
  await page.reload()
  await expectNotice(page, 'usdc_missing')
  await expectNoWayToSend(page)
})

test('low ETH only warns', async ({ page, wallet, newRefund, sandbox, merchant }) => {
  await sandbox.fund(merchant.address, '0', '0')
  await page.goto((await newRefund()).url)
  await connect(page, wallet.name)
  await expect(part(page, 'warnings')).toContainText('too little ETH')
  await expect(sendButton(page)).toBeEnabled()
})
