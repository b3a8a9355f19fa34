// The wallet sends the transfer, and says something else.
import {
  actThen,
  button,
  confirmNothingPending,
  connectAndSend,
  expect,
  expectNeverCalledUnpaid,
  expectNotice,
  expectNoWayToSend,
  expectPaid,
  expectStatus,
  newAccount,
  part,
  pasteHash,
  refuse,
  returnToTab,
  sendButton,
  silence,
  test,
  usdc,
} from './support/index.ts'
import { readJournal } from './support/journal.ts'
import { results, sent } from './support/plugin.ts'

const ANSWERS = [
  ['4001', refuse(), 'declined'],
  ['5000', refuse(5000, 'User rejected.'), 'declined'],
  ['-32603', refuse(-32603, 'Internal JSON-RPC error.'), 'unknown'],
  ['"already known"', refuse(-32000, 'already known'), 'unknown'],
  ['"nonce too low"', refuse(-32603, 'nonce too low'), 'unknown'],
  ['an expiry', refuse(0, 'Request expired. Please try again.'), 'unknown'],
  ['a bare string', refuse(-1, 'Transaction rejected'), 'unknown'],
  ['null', () => null, 'unknown'],
  ['65 bytes', () => `0x${'ab'.repeat(65)}`, 'unknown'],
  ['silence', silence, 'signing'],
] as const

// MetaMask's provider throws only objects, so code -1 is unwrapped on its way out.
test.beforeEach(async ({ context, wallet }) => {
  await context.addInitScript(`{
    const request = ethereum.request
    ethereum.request = (call) => request(call).catch((error) =>
      Promise.reject(error.code === -1 ? error.message : error))
  }`)
  wallet.connected = true
})

for (const [name, answer] of ANSWERS) {
  test(`the transfer lands though the wallet gives ${name}`, async ({
    page,
    openAsPlugin,
    wallet,
    states,
    newRefund,
  }) => {
    wallet.on('eth_sendTransaction', actThen(answer))
    const popup = await openAsPlugin((await newRefund()).url)
    await connectAndSend(popup)
    await expectPaid(popup)
    await expect.poll(() => results(page)).toContainEqual(sent(wallet.sent[0]))
    expect(wallet.sendRequests).toHaveLength(1)
    expectNeverCalledUnpaid(states)
  })
}

test.describe(() => {
  test.use({ ownChain: true })

  test('a transfer that lands minutes after any of those answers is found', async ({
    context,
    wallet,
    sandbox,
    states,
    newRefund,
  }) => {
    test.slow()
    const tabs = []
    for (const [, answer, status] of ANSWERS) {
      const page = await context.newPage()
      const prompt = wallet.hold('eth_sendTransaction')
      await page.goto((await newRefund({ payer: newAccount().address })).url)
      await connectAndSend(page)
      const [transaction] = (await prompt.reached).params
      prompt.release(answer)
      await expectStatus(page, status)
      if (status !== 'declined') await expectNoWayToSend(page)
      tabs.push({ page, status, transaction })
    }
    await sandbox.skipTime(300)
    for (const { page, status, transaction } of tabs) {
      const hash = await wallet.send(transaction)
      await sandbox.client.waitForTransactionReceipt({ hash })
      await returnToTab(page)
      // So long after a refusal it may be another refund, so the merchant is asked.
      if (status === 'declined') await button(page, 'This is that refund').click()
      await expectPaid(page, hash)
      await page.close()
    }
    expect(wallet.sendRequests).toHaveLength(ANSWERS.length)
    expectNeverCalledUnpaid(states)
    expect(states.map(({ status }) => status)).not.toContain('failed')
  })
})

test('a real refusal can be sent again, by a fresh click', async ({
  page,
  wallet,
  sandbox,
  payer,
  newRefund,
}) => {
  wallet.once('eth_sendTransaction', refuse())
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await expectStatus(page, 'declined')
  await expect(sendButton(page)).toBeEnabled()
  expect(wallet.sendRequests).toHaveLength(1)
  await sendButton(page).click()
  await expectPaid(page)
  expect(await sandbox.balanceOf(payer.address)).toBe(usdc('2.50'))
})

test('a silent wallet becomes unknown, and its late answer is still taken', async ({
  page,
  wallet,
  sandbox,
  newRefund,
}) => {
  await page.clock.install()
  const prompt = wallet.hold('eth_sendTransaction')
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await prompt.reached
  await page.clock.fastForward('02:00')
  await expectNotice(page, 'no_answer')
  await expectNoWayToSend(page)
  await sandbox.pauseMining()
  prompt.release()
  await expectStatus(page, 'pending')
  await expect(part(page, 'hash')).toHaveText(wallet.sent[0])
})

test('"nothing is pending" is deliberate and recorded, and unlocks one more send', async ({
  page,
  wallet,
  newRefund,
}) => {
  wallet.once('eth_sendTransaction', refuse(-32603, 'Internal error.'))
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await page.getByText('Not showing up?').click()
  await button(page, 'Search again').click()
  await expect(page.getByLabel('nothing is pending')).toBeFocused()
  await expectStatus(page, 'unknown')

  await confirmNothingPending(page)
  await expect(part(page, 'warnings')).toContainText('If it arrives, you pay twice')
  await sendButton(page).click()
  await expectPaid(page)
  expect(await readJournal(page)).toMatchObject([
    { attempts: [{ outcome: 'released' }, { outcome: 'sent' }] },
  ])
})

test('"nothing is pending" is turned down while a node has the transaction', async ({
  page,
  sandbox,
  newRefund,
}) => {
  await page.goto((await newRefund()).url)
  await sandbox.pauseMining()
  await connectAndSend(page)
  await confirmNothingPending(page)
  await expect(part(page, 'error')).toContainText('still pending')
  await expectNoWayToSend(page)
})

test('a pasted hash counts only if its receipt is this refund', async ({
  page,
  wallet,
  sandbox,
  network,
  merchant,
  payer,
  newRefund,
}) => {
  network.node.on('eth_getLogs', () => [])
  const older = await sandbox.transfer(merchant.address, payer.address, '2.50')
  wallet.on(
    'eth_sendTransaction',
    actThen(() => null),
  )
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await expectStatus(page, 'unknown')
  for (const [text, words] of [
    ['0x1234', 'holds no transaction hash'],
    [`0x${'ab'.repeat(32)}`, 'No mined transaction'],
    [await sandbox.transfer(merchant.address, payer.address, '2.49'), 'does not send this amount'],
    [older, 'older than this attempt'],
  ]) {
    await pasteHash(page, text)
    await expect(part(page, 'error')).toContainText(words)
    await expectStatus(page, 'unknown')
  }
  await pasteHash(page, ` ${network.url}/tx/${wallet.sent[0]}#eventlog `)
  await expectPaid(page, wallet.sent[0])
})

test('a chain change during the prompt neither cancels nor unlocks it', async ({
  page,
  wallet,
  states,
  newRefund,
}) => {
  const prompt = wallet.hold('eth_sendTransaction')
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await prompt.reached
  await wallet.changeChain(1)
  await expect(part(page, 'warnings')).toContainText('changed account or network')
  await expectStatus(page, 'signing')
  await expect(button(page, /^(Connect|Send)/)).toHaveCount(0)
  prompt.release(({ params }) => wallet.send(params[0]))
  await expectPaid(page)
  expect(wallet.callsTo('wallet_switchEthereumChain')).toEqual([])
  expectNeverCalledUnpaid(states)
})

for (const givesHash of [true, false]) {
  test(`an account chosen during the prompt pays, ${givesHash ? 'with' : 'without'} a hash`, async ({
    page,
    wallet,
    sandbox,
    states,
    newRefund,
  }) => {
    const other = newAccount()
    await sandbox.fund(other.address)
    const prompt = wallet.hold('eth_sendTransaction')
    await page.goto((await newRefund()).url)
    await connectAndSend(page)
    await prompt.reached
    await wallet.changeAccount(other)
    prompt.release(({ params }) => wallet.send(params[0]).then((hash) => (givesHash ? hash : null)))
    await expectNotice(page, 'paid_from_other_account')
    await expectNoWayToSend(page)
    expect(states.at(-1)).toMatchObject({ status: 'attention', moneyMoved: 'yes' })
    expectNeverCalledUnpaid(states)
  })
}
