// `mountRefund` and `createRefund`, from the built package.
import {
  card,
  connect,
  connectAndSend,
  expect,
  expectStatus,
  mount,
  newAccount,
  sendButton,
  test,
  usdc,
} from './support.ts'

test('the card refunds, and its events carry frozen states and no token', async ({
  page,
  wallet,
  newRefund,
  openShop,
  sandbox,
  payer,
}) => {
  const { token, settlement } = await newRefund()
  await openShop()
  await page.evaluate(() => {
    window.states = []
    document.addEventListener('refund:change', ({ detail }) => states.push(detail))
  })
  await mount(
    page,
    { token },
    { settlement, reference: 'Order 7', link: `https://a.test/#${token}` },
  )
  await expect(card(page)).toContainText('Order 7')
  await connectAndSend(page)
  await expectStatus(page, 'refunded')

  const states = await page.evaluate('states')
  expect(states[0].status).toBe('loading')
  expect(states.at(-1)).toMatchObject({
    status: 'refunded',
    moneyMoved: 'yes',
    verified: true,
    txHash: wallet.sent[0],
    terms: { payer: payer.address, amount: '2.50', amountUnits: '2500000' },
  })
  expect(await page.evaluate('Object.isFrozen(refund.state.terms)')).toBe(true)
  const markup = await page.evaluate('document.body.innerHTML + slot.shadowRoot.innerHTML')
  expect(markup + JSON.stringify(states)).not.toContain(token)
  expect(await sandbox.balanceOf(payer.address)).toBe(usdc('2.50'))
})

test('createRefund sends once with no DOM, and only when that is on offer', async ({
  page,
  wallet,
  newRefund,
  openShop,
}) => {
  const { token, verify } = await newRefund({ kind: 'subscription' })
  await page.exposeFunction('verify', verify)
  await openShop()
  const outcome = await page.evaluate(async (token) => {
    const [markup, locks] = [document.body.innerHTML, []]
    const beforeSend = ({ id }) => locks.push(id) > 0
    const refund = await lib.createRefund({ ...base, token, verify, beforeSend })
    const early = await refund.send()
    const { wallets } = await until(refund, ({ actions }) => actions.includes('connect'))
    await refund.connect(wallets[0].id)
    await until(refund, ({ actions }) => actions.includes('send'))
    const sends = await Promise.all([refund.send(), refund.send()])
    const state = await until(refund, ({ status }) => status === 'refunded')
    return { early, sends, locks, state, touchedDom: markup !== document.body.innerHTML }
  }, token)
  expect(outcome).toMatchObject({ early: false, sends: [true, false], touchedDom: false })
  expect(outcome.locks).toEqual([outcome.state.id])
  expect(outcome.state.verified).toBe(true)
  expect(wallet.sent).toEqual([outcome.state.txHash])
})

test('a listener hears of a refusal that came before it, whatever another throws', async ({
  page,
  openShop,
  guard,
}) => {
  await openShop()
  const heard = await page.evaluate(async () => {
    const refund = await lib.createRefund({ ...base, token: 'p2s2.can-charge-money' })
    const heard = []
    refund.subscribe(() => {
      throw new Error('a faulty listener')
    })
    refund.subscribe(() => heard.push('unsubscribed'))()
    heard.push((await until(refund, () => true)).notice.code)
    return heard
  })
  expect(heard).toEqual(['token_is_capability'])
  await expect.poll(() => guard.faults.join()).toContain('a faulty listener')
  guard.faults.length = 0
})

test('an inherited beforeSend still stops the send', async ({
  page,
  wallet,
  newRefund,
  openShop,
}) => {
  const { token } = await newRefund()
  await openShop()
  await page.evaluate(async (token) => {
    const options = Object.assign(Object.create({ beforeSend: () => false }), base, { token })
    await lib.mountRefund(slot, options)
  }, token)
  await connectAndSend(page)
  await expect(card(page)).toContainText('The shop stopped this send')
  expect(wallet.sendRequests).toEqual([])
})

test('several refunds share a page, each with its own state', async ({
  page,
  wallet,
  newRefund,
  openShop,
  sandbox,
}) => {
  const payers = [newAccount().address, newAccount().address, newAccount().address]
  const tokens = []
  for (const [index, payer] of payers.entries()) {
    tokens.push((await newRefund({ payer, refund: `${index + 1}.00` })).token)
  }
  wallet.connected = true
  await openShop()
  await page.evaluate(async (tokens) => {
    const mountOne = (token) => {
      const element = slot.appendChild(document.createElement('div'))
      return lib.mountRefund(element, { ...base, token, provider: ethereum })
    }
    window.refunds = await Promise.all(tokens.map(mountOne))
  }, tokens)
  const cards = page.locator('[data-status]')
  await expect(sendButton(page)).toHaveCount(3)
  await page.evaluate('refunds[1].destroy()')
  for (const index of [0, 1]) {
    await sendButton(cards.nth(index)).click()
    await expect(cards.nth(index)).toHaveAttribute('data-status', /confirming|refunded/)
  }
  await expect(page.locator('[data-status=refunded]')).toHaveCount(2)
  const balances = await Promise.all(payers.map((payer) => sandbox.balanceOf(payer)))
  expect(balances).toEqual([usdc('1'), 0n, usdc('3')])
})

test("a new card replaces the element's old one, whose open prompt is still recorded", async ({
  page,
  wallet,
  newRefund,
  openShop,
}) => {
  const [first, second] = [await newRefund(), await newRefund({ refund: '4.00' })]
  const prompt = wallet.hold('eth_sendTransaction')
  await openShop()
  await mount(page, first)
  await connectAndSend(page)
  await prompt.reached
  await page.evaluate('window.old = refund')
  await mount(page, second)
  await expect(card(page)).toContainText('4.00 USDC')
  prompt.release()

  const followed = await page.evaluate(async () => {
    old.destroy()
    const resumed = await lib.createRefund({ ...base, resume: old.state.id })
    return until(resumed, ({ status }) => status === 'refunded')
  })
  expect(wallet.sent).toEqual([followed.txHash])
  await expectStatus(page, 'review')
  await expect(page.locator('[part=card]')).toHaveCount(1)
})

test('destroy() inside beforeSend ends the refund, and the wallet is not asked', async ({
  page,
  wallet,
  newRefund,
  openShop,
}) => {
  const { token } = await newRefund()
  await openShop()
  await page.evaluate(async (token) => {
    const beforeSend = () => !refund.destroy()
    window.refund = await lib.mountRefund(slot, { ...base, token, beforeSend })
  }, token)
  await connect(page)
  const sent = await page.evaluate(async () => {
    await until(refund, ({ actions }) => actions.includes('send'))
    return [await refund.send(), await refund.send()]
  })
  expect(sent).toEqual([true, false])
  expect(await page.evaluate('slot.shadowRoot.childElementCount')).toBe(0)

  // A fresh card finds no attempt in the journal.
  await mount(page, { token })
  await expect(card(page)).toContainText('This browser has sent no money')
  expect(wallet.sendRequests).toEqual([])
})

test('a wasm file that fails to load is a clear error, and can be tried again', async ({
  page,
  newRefund,
  openShop,
}) => {
  const refund = await newRefund()
  await openShop()
  const requests = []
  page.on('request', (request) => requests.push(new URL(request.url()).pathname))
  await expect(mount(page, refund, { wasmUrl: '/missing.wasm' })).rejects.toThrow(
    'The WebAssembly file did not load',
  )
  await mount(page, refund, { wasmUrl: '/pkg/refund.wasm' })
  await expectStatus(page, 'review')
  expect(requests.filter((path) => /\.(wasm|js)$/.test(path))).toEqual([
    '/missing.wasm',
    '/pkg/refund.wasm',
  ])
})

test('an element that cannot hold the card is refused at once', async ({ page, openShop }) => {
  await openShop()
  const messages = await page.evaluate(() =>
    [null, '#refund', document.createElement('input')].map((element) => {
      try {
        return lib.mountRefund(element, { ...base, token: 'p2refund1.x' })
      } catch (error) {
        return error instanceof lib.RefundError && `${error.code}: ${error.message}`
      }
    }),
  )
  expect(messages).toEqual([
    'invalid_option: Expected an element to hold the card.',
    'invalid_option: Expected an element to hold the card.',
    'invalid_option: The element must be one that can hold a shadow root, such as a <div>.',
  ])
})
