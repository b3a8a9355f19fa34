// The popup's messages, and the shop's `beforeSend` and `verify`.
import {
  button,
  card,
  connect,
  connectAndSend,
  expect,
  expectNotice,
  expectNoWayToSend,
  expectPaid,
  expectStatus,
  httpAnswer,
  part,
  sendButton,
  test,
} from './support/index.ts'
import { confirmed, results, sent } from './support/plugin.ts'
import { startShop } from './support/shop.ts'

test('a plain plugin hears `sent` before the transfer is mined, then `confirmed`', async ({
  page,
  openAsPlugin,
  wallet,
  sandbox,
  newRefund,
}) => {
  const popup = await openAsPlugin((await newRefund()).url)
  await connect(popup)
  await sandbox.pauseMining()
  await sendButton(popup).click()
  await expectStatus(popup, 'pending')
  await expect.poll(() => results(page)).toEqual([sent(wallet.sent[0])])
  await sandbox.resumeMining()
  await expect.poll(() => results(page)).toEqual([sent(wallet.sent[0]), confirmed(wallet.sent[0])])
  expect(await page.evaluate('[...new Set(messages.map(({ type }) => type))]')).toEqual([
    'p2flux.ready',
    'p2flux.refund.sent',
    'p2flux.refund.confirmed',
  ])
})

test('the first hello is final, and results go only to its origin', async ({
  page,
  openAsPlugin,
  wallet,
  newRefund,
}) => {
  const popup = await openAsPlugin((await newRefund()).url, { reference: 'First' })
  await expect(part(popup, 'reference')).toHaveText('First')
  await page.evaluate(`greet({ reference: 'Second' })`)

  const elsewhere = await startShop()
  await page.evaluate((url) => location.assign(url), elsewhere.url)
  await page.waitForURL(elsewhere.url)
  await connectAndSend(popup, wallet.name)
  await expectPaid(popup)
  // Messages arrive in order, so this one comes after any result.
  await popup.evaluate(`opener.postMessage({ type: 'last' }, '*')`)
  await expect.poll(() => page.evaluate('messages')).toEqual([{ type: 'last' }])
  await expect(part(popup, 'reference')).toHaveText('First')
  elsewhere.close()
})

test('a silent opener takes a confirmation, and no other window can speak for it', async ({
  page,
  openAsPlugin,
  wallet,
  newRefund,
}) => {
  const popup = await openAsPlugin((await newRefund()).url, null)
  await expectStatus(popup, 'review')
  await popup.evaluate(`postMessage({ type: 'p2flux.hello', reference: 'Not the opener' }, '*')`)
  await expect(part(popup, 'risks')).toContainText('The shop is not answering')
  await expectNoWayToSend(popup)
  await button(popup, 'I understand').click()
  await connectAndSend(popup)
  await expectPaid(popup)
  await expect(part(popup, 'warnings')).toContainText('The shop has not been told')
  expect(await results(page)).toEqual([])

  await page.evaluate('greet()')
  await expect.poll(() => results(page)).toContainEqual(sent(wallet.sent[0]))
  await expect(card(popup)).not.toContainText('The shop has not been told')
})

test('with no opener, the card shows the hash and says that the shop has not been told', async ({
  page,
  wallet,
  network,
  newRefund,
}) => {
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await expectPaid(page)
  await expect(part(page, 'warnings')).toContainText('The shop has not been told')
  await expect(page.getByRole('link', { name: wallet.sent[0] })).toHaveAttribute(
    'href',
    `${network.url}/tx/${wallet.sent[0]}`,
  )
})

test("a shop's window that closes during the prompt is reported as not told", async ({
  page,
  openAsPlugin,
  wallet,
  newRefund,
}) => {
  const popup = await openAsPlugin((await newRefund()).url)
  const prompt = wallet.hold('eth_sendTransaction')
  await connectAndSend(popup)
  await prompt.reached
  await expect(part(popup, 'warnings')).toContainText('Keep this window open')
  await page.close()
  prompt.release()
  await expectPaid(popup)
  await expect(part(popup, 'warnings')).toContainText('The shop has not been told')
})

test('a popup that closes during the prompt is no proof of anything', async ({
  openPopup,
  wallet,
  newRefund,
}) => {
  const { popup, result } = await openPopup({ token: (await newRefund()).token })
  const prompt = wallet.hold('eth_sendTransaction')
  await connectAndSend(popup)
  await prompt.reached
  await popup.close()
  expect(await result()).toMatchObject({ status: 'unknown', moneyMoved: 'maybe' })
})

test('only `true` from beforeSend lets the wallet be asked', async ({
  openPopup,
  wallet,
  newRefund,
}) => {
  const answers = [() => false, () => Promise.reject(new Error('down')), () => 'yes', () => true]
  const ids: string[] = []
  const beforeSend = async ({ id }) => answers[ids.push(id) - 1]()
  const { token } = await newRefund()
  const { popup, changes } = await openPopup({ token, beforeSend })
  await connect(popup)
  for (const [index, words] of ['stopped', 'did not confirm', 'did not confirm'].entries()) {
    await sendButton(popup).click()
    await expect.poll(() => ids).toHaveLength(index + 1)
    await expect(part(popup, 'error')).toContainText(words)
    expect(wallet.sendRequests).toEqual([])
  }
  await sendButton(popup).click()
  await expectPaid(popup)
  expect(ids).toEqual(Array(4).fill((await changes()).at(-1).id))
})

test('a verifier that keeps failing leaves the refund proved but unverified, with Retry', async ({
  openPopup,
  wallet,
  network,
  newRefund,
}) => {
  const { token, settlement } = await newRefund()
  const mend = network.api.on('verify', httpAnswer(502, { error: 'RPC_ERROR' }))
  const { popup } = await openPopup({ token, settlement })
  await connectAndSend(popup, wallet.name)
  await expectNotice(popup, 'refunded_on_chain')
  await expect(part(popup, 'warnings')).toContainText('could not be asked: a server error')
  mend()
  await button(popup, 'Retry').click()
  await expectNotice(popup, 'refunded_verified')
})

test("a verifier's mismatch needs attention, and offers no second send", async ({
  openPopup,
  wallet,
  newRefund,
}) => {
  const verify = async () => ({ error: 'REFUND_TRANSACTION_MISMATCH' })
  const { token } = await newRefund()
  const { popup, result } = await openPopup({ token, verify })
  await connectAndSend(popup)
  await expectNotice(popup, 'verify_mismatch')
  await expectNoWayToSend(popup)
  expect(await result()).toMatchObject({
    status: 'attention',
    moneyMoved: 'yes',
    txHash: wallet.sent[0],
  })
})
