// The terms are checked against the receipt of the payment that they refund.
import {
  test as base,
  button,
  connect,
  connectAndSend,
  expect,
  expectNotice,
  expectNoWayToSend,
  expectPaid,
  newAccount,
  part,
  sendButton,
} from './support/index.ts'

const test = base.extend({
  /** Opens any terms, as an API that signs anything would allow, against a transaction. */
  open: ({ openPopup, sandbox, merchant, payer }, use) =>
    use(async (txHash, terms) => {
      const parties = { merchant: merchant.address, payer: payer.address }
      const token = await sandbox.token({ ...parties, amount: '2.50', ...terms })
      return (await openPopup({ token, settlement: { txHash } })).popup
    }),
})

for (const kind of ['one_time', 'sponsored', 'subscription'] as const) {
  test(`a ${kind} payment covers its price, to its payer, and no more`, async ({
    open,
    network,
    newRefund,
  }) => {
    const { txHash } = (await newRefund({ kind })).settlement
    const full = await open(txHash, { amount: '10.00' })
    await expect(
      full.getByRole('link', { name: /^Refunding 10\.00 of 10\.00 USDC paid on .*\d{4}/ }),
    ).toHaveAttribute('href', `${network.url}/tx/${txHash}`)
    await expectNotice(full, 'wallet_missing')

    const larger = await open(txHash, { amount: '10.000001' })
    await expectNotice(larger, 'payment_exceeded')
    await expect(part(larger, 'message')).toContainText('10.00 USDC')
    const redirected = await open(txHash, { payer: newAccount().address })
    await expectNotice(redirected, 'payment_missing')
    await expect(redirected.getByRole('button')).toHaveCount(0)
  })
}

test('several payments in one receipt are told apart', async ({
  open,
  sandbox,
  merchant,
  payer,
}) => {
  const [neighbour, outsider, otherShop] = [1, 2, 3].map(() => newAccount().address)
  const [{ tx_hash }] = await sandbox.payAll(
    [
      { merchant: merchant.address, payer: neighbour, amount: '50.00' },
      { merchant: otherShop, payer: outsider, amount: '3.00' },
      { merchant: merchant.address, payer: payer.address, amount: '3.00' },
      { merchant: otherShop, payer: payer.address, amount: '80.00', kind: 'sponsored' },
    ],
    { oneReceipt: true },
  )
  await expect(part(await open(tx_hash), 'payment')).toContainText('2.50 of 3.00 USDC')
  await expect(part(await open(tx_hash, { payer: neighbour }), 'payment')).toContainText('of 50.00')
  await expectNotice(await open(tx_hash, { amount: '4' }), 'payment_exceeded')
  await expectNotice(await open(tx_hash, { payer: outsider }), 'payment_missing')
})

test("the same events from another contract are not P2Flux's payment", async ({
  open,
  sandbox,
  network,
  newRefund,
}) => {
  const { txHash } = (await newRefund({ kind: 'sponsored' })).settlement
  const isUsdc = (log) => log.address === sandbox.info.usdc.toLowerCase()
  const address = newAccount().address
  const serve = (edit) =>
    network.node.on('eth_getTransactionReceipt', async (_, proceed) => {
      const receipt = await proceed()
      return {
        ...receipt,
        logs: edit(receipt.logs.map((l) => (isUsdc(l) ? l : { ...l, address }))),
      }
    })

  serve((logs) => logs)
  const unknown = await open(txHash)
  await expect(part(unknown, 'risks')).toContainText('an unknown contract')
  await expectNoWayToSend(unknown)
  serve((logs) => logs.filter((log) => !isUsdc(log)))
  await expectNotice(await open(txHash), 'payment_missing')
})

test('a plain transfer is no payment', async ({ open, sandbox, merchant, payer }) => {
  await sandbox.fund(payer.address)
  const txHash = await sandbox.transfer(payer.address, merchant.address, '10')
  await expectNotice(await open(txHash), 'payment_missing')
})

test('a receipt that no node has takes a confirmation', async ({ open, wallet }) => {
  const popup = await open(`0x${'ab'.repeat(32)}`)
  await expect(part(popup, 'risks')).toContainText('No node has the original payment')
  await expectNoWayToSend(popup)
  await button(popup, 'I understand').click()
  await connectAndSend(popup, wallet.name)
  await expectPaid(popup)
})

test('transfers since the payment are listed, and an overrun takes a confirmation', async ({
  open,
  wallet,
  sandbox,
  merchant,
  payer,
  newRefund,
}) => {
  await sandbox.transfer(merchant.address, payer.address, '9.00')
  const { txHash } = (await newRefund()).settlement
  await sandbox.transfer(merchant.address, payer.address, '7.50')
  const popup = await open(txHash)
  await connect(popup)
  await expect(part(popup, 'sent-since-list').getByRole('link')).toHaveText([/^7\.50 USDC/])
  await expect(sendButton(popup)).toBeEnabled()

  await sandbox.transfer(merchant.address, payer.address, '1.00')
  await part(popup, 'send').dispatchEvent('click')
  await expect(part(popup, 'risks')).toContainText('1.00 USDC more than the customer paid')
  expect(wallet.sendRequests).toEqual([])
  await button(popup, 'I understand').click()
  await sendButton(popup).click()
  await expectPaid(popup)
})
