// An ordinary refund, by each of the three ways of verifying.
import {
  card,
  connect,
  connectAndSend,
  expect,
  expectStatus,
  sendButton,
  test,
  transferData,
  usdc,
} from './support/index.ts'

test('a bare link shows the signed terms, sends them once, and confirms on chain', async ({
  page,
  wallet,
  newRefund,
  sandbox,
  payer,
  merchant,
}) => {
  await page.goto((await newRefund({ refund: '2.500001' })).url)
  await expect(card(page)).toContainText(payer.address)
  await expect(card(page)).toContainText('2.500001 USDC')
  await connect(page)
  await expect(sendButton(page)).toBeEnabled()
  await sendButton(page).dblclick()
  await expectStatus(page, 'refunded')

  await expect(card(page)).toContainText('The refund is confirmed on chain.')
  expect(await sandbox.balanceOf(payer.address)).toBe(usdc('2.500001'))
  expect(wallet.callsTo('eth_sendTransaction').map(({ params }) => params)).toEqual([
    [
      {
        from: merchant.address.toLowerCase(),
        to: sandbox.info.usdc.toLowerCase(),
        data: transferData(payer.address, '2.500001'),
        value: '0x0',
        chainId: '0x7a69',
      },
    ],
  ])
})

test('with an intent, the page polls verify itself', async ({
  openPopup,
  wallet,
  newRefund,
  network,
}) => {
  const { token, settlement } = await newRefund()
  const { popup, result } = await openPopup({ token, settlement })
  await expect(card(popup)).toContainText('Refunding 2.50 of 10.00 USDC paid on')
  await connectAndSend(popup)
  expect(await result()).toMatchObject({
    status: 'refunded',
    moneyMoved: 'yes',
    txHash: wallet.sent[0],
  })
  await expect(card(popup)).toContainText('confirmed on chain and verified')
  expect(network.api.calls.at(-1)?.params).toEqual({
    intent: settlement.intent,
    tx_hash: settlement.txHash,
    refund_amount: '2500000',
    refund_tx_hash: wallet.sent[0],
  })
})

test("a subscription's refund is verified through the shop", async ({
  openPopup,
  wallet,
  newRefund,
  network,
}) => {
  const { token, settlement, verify } = await newRefund({ kind: 'subscription' })
  const { popup, result } = await openPopup({ token, settlement, verify })
  await connectAndSend(popup)
  expect(await result()).toMatchObject({ status: 'refunded', txHash: wallet.sent[0] })
  await expect(card(popup)).toContainText('confirmed on chain and verified')
  expect(network.api.calls).toHaveLength(1)
})
