// Links and terms that must never reach a wallet, and services that fail.
import { zeroAddress } from 'viem'
import {
  button,
  connect,
  cutConnection,
  expect,
  expectNotice,
  expectNoWayToSend,
  expectStatus,
  httpAnswer,
  newAccount,
  part,
  sendButton,
  silence,
  test,
} from './support/index.ts'

/** A new fragment alone would reload the page, and race with the test. */
async function open(page, url: string) {
  await page.goto('about:blank')
  await page.goto(url)
}

async function expectRefused(page, code: string, words = '') {
  await expectNotice(page, code)
  await expectStatus(page, 'refused')
  await expect(part(page, 'message')).toContainText(words)
  await expect(page.getByRole('button')).toHaveCount(0)
}

test('terms that fail a check are refused by cause', async ({
  page,
  wallet,
  newRefund,
  network,
  sandbox,
  merchant,
}) => {
  const { url } = await newRefund()
  const other = newAccount().address
  const fields = ['chain_id', 'token', 'merchant', 'payer', 'amount', 'amount_units', 'expires_at']
  for (const [change, code, words] of [
    ...fields.map((field) => [{ [field]: undefined }, 'terms_field', `"${field}"`]),
    [{ payer: '0x1234' }, 'terms_field', '"payer"'],
    [{ amount_units: '-2500000' }, 'terms_field', '"amount_units"'],
    [{ chain_id: 8453 }, 'terms_chain', '8453'],
    [{ token: other }, 'terms_token', other],
    [{ amount: '2.51' }, 'terms_amounts_disagree'],
    [{ amount: '0.00', amount_units: '0' }, 'terms_amount_zero'],
    [{ payer: zeroAddress }, 'payer_is_zero'],
    [{ payer: merchant.address }, 'payer_is_merchant'],
    [{ payer: sandbox.info.usdc }, 'payer_is_token'],
    [{ expires_at: 1_700_000_000 }, 'token_expired'],
  ]) {
    network.api.once('resolve', async (_, proceed) => ({ ...(await proceed()), ...change }))
    await open(page, url)
    await expectRefused(page, code, words)
  }
  expect(wallet.calls).toEqual([])
})

test("a merchant outside the deployment's list is refused", async ({
  page,
  newRefund,
  site,
  merchant,
}) => {
  const { url } = await newRefund()
  site.config.recipients = [newAccount().address]
  await page.goto(url)
  await expectRefused(page, 'merchant_not_allowed', merchant.address)
  site.config.recipients = [merchant.address.toLowerCase()]
  await page.reload()
  await expectStatus(page, 'review')
})

test('a bad token is refused, and posted only if it looks like a refund token', async ({
  page,
  newRefund,
  site,
  network,
}) => {
  const { token, payment } = await newRefund({ kind: 'subscription' })
  const { payment: oneTime } = await newRefund()
  for (const [fragment, code] of [
    ['', 'token_empty'],
    [token.padEnd(8193, 'a'), 'token_too_long'],
    [oneTime.intent, 'token_wrong_kind'],
    [payment.subscription, 'token_is_capability'],
    [`${token}%E0%A4%A`, 'token_bad_encoding'],
  ]) {
    await open(page, `${site.url}#/refund/${fragment}`)
    await expectRefused(page, code)
  }
  expect(network.api.calls).toEqual([])

  await open(page, site.refundUrl(token.slice(0, -4)))
  await expectRefused(page, 'token_invalid')
  network.api.once('resolve', httpAnswer(400, { error: 'PAYER_SANCTIONED' }))
  await open(page, site.refundUrl(token))
  await expectRefused(page, 'api_refused', 'PAYER_SANCTIONED')
  await open(page, `${site.url}#/resume/0x${'ab'.repeat(16)}`)
  await expectRefused(page, 'resume_unknown')
})

test('a token that expires while the card is open can no longer be sent', async ({
  page,
  wallet,
  sandbox,
  site,
  merchant,
  payer,
  network,
}) => {
  const terms = { merchant: merchant.address, payer: payer.address, amount: '1' }
  // The countdown starts with the answer, however slowly the page loads.
  network.api.once('resolve', async (_, proceed) => {
    const { timestamp } = await sandbox.client.getBlock()
    return { ...(await proceed()), expires_at: Number(timestamp) + 8 }
  })
  await page.goto(site.refundUrl(await sandbox.token(terms)))
  await expect(part(page, 'time-left')).toHaveText(/^0:0\d$/)
  await expectRefused(page, 'token_expired')
  expect(wallet.sent).toEqual([])
})

test("the user's wrong clock does not expire a refund", async ({ page, wallet, newRefund }) => {
  await page.clock.setSystemTime(Date.now() + 86_400_000)
  await page.goto((await newRefund()).url)
  await connect(page, wallet.name)
  await expect(sendButton(page)).toBeEnabled()
  await expect(part(page, 'time-left')).toHaveText(/^1[345]:\d\d$/)
})

const FAULTS = [
  [httpAnswer(200, '<!doctype html><h1>Sign in to this Wi-Fi</h1>'), 'a web page'],
  [httpAnswer(200, ''), 'an empty answer'],
  [httpAnswer(503, { error: 'INTERNAL_ERROR' }), 'a server error'],
  [httpAnswer(429, { error: 'RATE_LIMITED' }), 'too many requests'],
  [cutConnection, 'no connection'],
  [silence, 'no answer in time'],
] as const

test('a failing API is named with the cause, and Retry recovers', async ({
  page,
  newRefund,
  network,
}) => {
  const { url } = await newRefund()
  for (const [index, [fault, words]] of FAULTS.entries()) {
    network.api.on('resolve', fault)
    await (index === 0 ? page.goto(url) : button(page, 'Retry').click())
    await expect(part(page, 'message')).toContainText(words)
    await expect(part(page, 'message')).toContainText('127.0.0.1')
    await expectStatus(page, 'loading')
  }
  network.api.on('resolve', (_, proceed) => proceed())
  await button(page, 'Retry').click()
  await expectStatus(page, 'review')
})

test('a failing node is named with the cause, and nothing is sent until it is back', async ({
  page,
  wallet,
  newRefund,
  network,
}) => {
  const { url } = await newRefund()
  for (const [fault, words] of FAULTS) {
    const mend = network.node.on('*', fault)
    await open(page, url)
    await expectNotice(page, 'node_unavailable')
    await expect(part(page, 'message')).toContainText(words)
    await expect(button(page, 'Retry')).toBeVisible()
    await expectNoWayToSend(page)
    mend()
  }
  await connect(page, wallet.name)
  await expect(sendButton(page)).toBeEnabled()
})

test('a node on another chain is refused', async ({ page, newRefund, network }) => {
  network.node.on('eth_chainId', () => '0x1')
  await page.goto((await newRefund()).url)
  await expect(part(page, 'message')).toContainText('it is on another chain')
  await expectNoWayToSend(page)
})
