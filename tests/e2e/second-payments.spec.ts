// Ways in which a merchant could be led to pay again, though the module itself sends once.
import {
  button,
  card,
  confirmNothingPending,
  connectAndSend,
  expect,
  expectNotice,
  expectPaid,
  expectStatus,
  part,
  pasteHash,
  RpcError,
  sendButton,
  test,
} from './support/index.ts'

test('a request that is still open when the refund is paid is to be rejected', async ({
  page,
  wallet,
  newRefund,
}) => {
  const prompt = wallet.hold('eth_sendTransaction')
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await wallet.send((await prompt.reached).params[0])
  await expectPaid(page)
  await expect(card(page)).toContainText('The refund is paid. Reject any request')
  await expect(card(page)).not.toContainText('Approve')
})

test('a link is not copied when the shop refuses the hand-off', async ({
  openPopup,
  context,
  newRefund,
}) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write'])
  const { token } = await newRefund()
  const { popup } = await openPopup({ token, beforeSend: async () => false })
  await popup.evaluate('navigator.clipboard.writeText("untouched")')
  await button(popup, 'Copy the link').click()
  await expect(part(popup, 'error')).toContainText('The shop stopped this send')
  expect(await popup.evaluate('navigator.clipboard.readText()')).toBe('untouched')
})

test("a shop's page that is reloaded during the prompt is reported as not told", async ({
  page,
  openPopup,
  wallet,
  newRefund,
}) => {
  const prompt = wallet.hold('eth_sendTransaction')
  const { token, verify } = await newRefund()
  const { popup } = await openPopup({ token, verify })
  await connectAndSend(popup)
  await prompt.reached
  await page.reload()
  prompt.release()
  await expectNotice(popup, 'refunded_on_chain')
  await expect(card(popup)).toContainText('The shop has not been told')
})

test('a refund that the look-back misses can be pasted and adopted', async ({
  page,
  wallet,
  network,
  newRefund,
  newProfile,
}) => {
  const { url } = await newRefund()
  await page.goto(url)
  await connectAndSend(page)
  await expectPaid(page)
  await page.close()

  network.node.on('eth_getLogs', () => [])
  const elsewhere = await (await newProfile()).newPage()
  await elsewhere.goto(url)
  await expect(part(elsewhere, 'recovery-title')).toHaveText('Already refunded?')
  await pasteHash(elsewhere, wallet.sent[0])
  await expectStatus(elsewhere, 'duplicate')
  await button(elsewhere, 'This is that refund').click()
  await expectPaid(elsewhere, wallet.sent[0])
})

test('nothing is unlocked while no node can say whether the transaction waits', async ({
  page,
  wallet,
  network,
  newRefund,
}) => {
  wallet.on('eth_sendTransaction', () => `0x${'ab'.repeat(32)}`)
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await expectStatus(page, 'pending')
  network.node.on('eth_getTransactionByHash', () =>
    Promise.reject(new RpcError(-32000, 'indexing')),
  )
  await confirmNothingPending(page)
  await expect(part(page, 'error')).toContainText('The chain could not be read')
  await expect(sendButton(page)).toBeHidden()
})

test("another order's hand-off is released only under its own question", async ({
  page,
  newRefund,
  site,
}) => {
  const open = async () => {
    const { url, settlement } = await newRefund()
    await page.goto(site.url)
    await page.goto(url.replace('#', `?payment=${settlement.txHash}#`))
  }
  await open()
  await button(page, 'Continue on your phone').click()
  await expectNotice(page, 'pending_phone')
  await open()
  await expectNotice(page, 'other_refund_open')
  await expect(part(page, 'release-check')).toContainText("the other refund's")
})
