// The sandbox's three API endpoints.
import { zeroHash } from 'viem'
import { expect, newAccount, postJson, test, transferData, usdc } from './support/index.ts'

const parties = (merchant, payer) => ({ merchant: merchant.address, payer: payer.address })
const outcome = ({ status, body }) => [status, body.error ?? body.status]

for (const [kind, net] of [
  ['one_time', '9.90'],
  ['sponsored', '9.89'],
  ['subscription', '9.70'],
] as const) {
  test(`a ${kind} payment can be refunded up to its price`, async ({ sandbox, payer }) => {
    const merchant = newAccount()
    const payment = await sandbox.pay({ ...parties(merchant, payer), amount: '10', kind })
    expect(await sandbox.balanceOf(merchant.address)).toBe(usdc(net))
    expect(await sandbox.balanceOf(payer.address)).toBe(0n)

    const { body: prepared } = await sandbox.api('prepare', { ...payment, amount: '10000000' })
    expect(prepared).toMatchObject({
      original_amount: '10.000000',
      refund_amount_units: '10000000',
    })
    const { body: terms } = await sandbox.api('resolve', { refund_token: prepared.refund_token })
    expect(terms).toEqual({
      ...parties(merchant, payer),
      chain_id: 31337,
      token: '0x036CbD53842c5426634e7929541eC2318f3dCF7e',
      amount: '10.000000',
      amount_units: '10000000',
      expires_at: prepared.expires_at,
    })
    for (const amount of ['10000001', '0']) {
      const refused = await sandbox.api('prepare', { ...payment, amount })
      expect(outcome(refused)).toEqual([400, 'REFUND_AMOUNT_INVALID'])
    }
  })
}

test('payments in one receipt are told apart', async ({ sandbox, merchant }) => {
  const payers = [newAccount(), newAccount(), newAccount()]
  const orders = payers.map((payer) => ({ ...parties(merchant, payer), amount: '5' }))
  const payments = await sandbox.payAll(orders, { oneReceipt: true })
  expect(new Set(payments.map((payment) => payment.tx_hash)).size).toBe(1)
  for (const [index, payment] of payments.entries()) {
    const { body } = await sandbox.api('prepare', { ...payment, amount: '1' })
    expect(body.payer).toBe(payers[index].address)
  }
})

test('a subscription is refunded per charge', async ({ sandbox, merchant, payer }) => {
  const order = { ...parties(merchant, payer), amount: '5', kind: 'subscription' } as const
  const first = await sandbox.pay(order)
  const second = await sandbox.pay({ ...order, subscription: first.subscription, period_index: 1 })
  const prepare = (period_index) =>
    sandbox.api('prepare', { ...first, tx_hash: second.tx_hash, period_index, amount: '1' })
  expect((await prepare(1)).status).toBe(200)
  expect(outcome(await prepare(0))).toEqual([400, 'REFUND_ORIGINAL_PAYMENT_INVALID'])
})

test('a bad request gets the code that names its fault', async ({ sandbox, merchant, payer }) => {
  const terms = { ...parties(merchant, payer), amount: '5' }
  const { intent, tx_hash } = await sandbox.pay(terms)
  const good = { intent, tx_hash, amount: '1' }
  const [token, other] = [await sandbox.token(terms), await sandbox.token(terms)]
  const forged = token.replace(token.split('.')[2], other.split('.')[2])
  const expired = await sandbox.token({ ...terms, seconds: 0 })
  for (const [endpoint, request, code] of [
    ['prepare', { ...good, recipient: payer.address }, 'INVALID_REQUEST'],
    ['prepare', { ...good, tx_hash: `0x${'A'.repeat(64)}` }, 'INVALID_REQUEST'],
    ['prepare', { ...good, intent: undefined }, 'INVALID_REQUEST'],
    ['prepare', { ...good, intent: token }, 'INVALID_INTENT'],
    ['prepare', { ...good, intent: undefined, subscription: intent }, 'INVALID_SUBSCRIPTION'],
    ['prepare', { ...good, amount: '1.5' }, 'REFUND_AMOUNT_INVALID'],
    ['prepare', { ...good, tx_hash: zeroHash }, 'REFUND_ORIGINAL_PAYMENT_INVALID'],
    ['resolve', 'text', 'INVALID_REQUEST'],
    ['resolve', { refund_token: token, payer: payer.address }, 'INVALID_REQUEST'],
    ['resolve', { refund_token: forged }, 'INVALID_REFUND_TOKEN'],
    ['resolve', { refund_token: intent }, 'INVALID_REFUND_TOKEN'],
    ['resolve', { refund_token: expired }, 'REFUND_TOKEN_EXPIRED'],
    ['verify', { intent, tx_hash, refund_amount: '1' }, 'INVALID_REQUEST'],
  ] as const) {
    // Not through Prism, which would rightly object to most of these.
    const response = await postJson(`${sandbox.info.api_url}/v1/refunds/${endpoint}`, request)
    const answer = { status: response.status, body: await response.json() }
    expect(outcome(answer), JSON.stringify(request)).toEqual([400, code])
  }
})

test('verify waits for six seconds of chain time, and wants the exact transfer', async ({
  sandbox,
  merchant,
  payer,
}) => {
  const { client, info } = sandbox
  const payment = await sandbox.pay({ ...parties(merchant, payer), amount: '10' })
  const verify = async (refund_tx_hash, refund_amount = '2500000') =>
    outcome(await sandbox.api('verify', { ...payment, refund_amount, refund_tx_hash }))
  const send = (amount) => {
    const data = transferData(payer.address, amount)
    return client.sendTransaction({ account: merchant, to: info.usdc, data, gas: 200_000n })
  }

  await sandbox.pauseMining()
  const [hash, reverted] = [await send('2.50'), await send('5000')]
  expect(await verify(hash)).toEqual([409, 'REFUND_CONFIRMING'])
  await client.mine({ blocks: 1 })
  expect(await verify(hash)).toEqual([409, 'REFUND_CONFIRMING'])
  expect(await verify(hash, '2500001')).toEqual([400, 'REFUND_TRANSACTION_MISMATCH'])
  expect(await verify(payment.tx_hash)).toEqual([400, 'REFUND_TRANSACTION_MISMATCH'])
  expect(await verify(reverted)).toEqual([400, 'TRANSACTION_REVERTED'])
  expect(await verify(zeroHash)).toEqual([400, 'TRANSACTION_NOT_FOUND'])

  const mined = await client.getBlock()
  await sandbox.resumeMining()
  await expect.poll(() => verify(hash)).toEqual([200, 'REFUNDED'])
  expect((await client.getBlock()).timestamp).toBeGreaterThanOrEqual(mined.timestamp + 6n)
  expect(await sandbox.verify(payment, '2.50', hash)).toEqual({
    ...parties(merchant, payer),
    status: 'REFUNDED',
    refund_tx_hash: hash,
    refund_amount: '2500000',
    original_amount: '10000000',
    block_number: String(mined.number),
  })
})

test('a browser may call the API, and may cache the preflight', async ({ sandbox }) => {
  const { headers } = await fetch(`${sandbox.info.api_url}/v1/refunds/resolve`, {
    method: 'OPTIONS',
    headers: { origin: 'http://localhost:1', 'access-control-request-method': 'POST' },
  })
  expect(headers.get('access-control-allow-origin')).toBe('*')
  expect(headers.get('access-control-max-age')).toBe('600')
})
