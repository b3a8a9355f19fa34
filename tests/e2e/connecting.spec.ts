// Finding a wallet, and getting it onto the right account and chain.
import {
  button,
  connect,
  connectAndSend,
  expect,
  expectNotice,
  expectPaid,
  newAccount,
  part,
  refuse,
  sendButton,
  silence,
  test,
  Wallet,
} from './support/index.ts'

/** Installs a wallet that no page can find, as `window.hidden_wallet`. */
async function hiddenWallet(context, sandbox, merchant) {
  const wallet = new Wallet(sandbox, merchant)
  await wallet.install(context, { announce: false })
  await context.addInitScript(`window.hidden_wallet = ethereum; delete window.ethereum
    window.announce = (provider, name, icon = '') => dispatchEvent(new CustomEvent(
      'eip6963:announceProvider', { detail: { info: { uuid: name, name, icon }, provider } }))`)
  return wallet
}

test('with no wallet, the card says how to get one, and a copied link is a hand-off', async ({
  page,
  context,
  newRefund,
}) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write'])
  const { url } = await newRefund()
  await page.goto(url)
  await expectNotice(page, 'wallet_missing')
  await button(page, 'Copy the link').click()
  await expect(button(page, 'Copied')).toBeVisible()
  expect(await page.evaluate('navigator.clipboard.readText()')).toBe(url)
  await expectNotice(page, 'pending_phone')
})

test('of two wallets, only the chosen one is asked anything', async ({
  page,
  context,
  wallet,
  sandbox,
  merchant,
  newRefund,
}) => {
  const second = new Wallet(sandbox, merchant, 'Rabby')
  await second.install(context, { setGlobal: false })
  await page.goto((await newRefund()).url)
  await expect(button(page, /^Connect/)).toHaveText(['Connect MetaMask', 'Connect Rabby'])
  await connectAndSend(page, 'Rabby')
  await expectPaid(page)
  expect(second.sent).toHaveLength(1)
  expect(wallet.calls).toEqual([])
})

const ODD_WALLETS = {
  'announces late, twice': [
    `announce(hidden_wallet, 'Late'); announce(hidden_wallet, 'Late')`,
    'Late',
  ],
  'sets its global late': [
    `window.ethereum = hidden_wallet; dispatchEvent(new Event('ethereum#initialized'))`,
    'wallet',
  ],
  'is one of a providers array': [
    `window.ethereum = { providers: [null, hidden_wallet] }
    dispatchEvent(new Event('ethereum#initialized'))`,
    'wallet',
  ],
  'needs `this` and has no events': [
    `announce(new class { #inner = hidden_wallet; request(r) { return this.#inner.request(r) } }, 'Bare')`,
    'Bare',
  ],
  'throws when its events are read, beside one that throws on every read': [
    `announce(new Proxy({}, { get() { throw new TypeError('invariant') } }), 'Broken')
    announce({ request: (r) => hidden_wallet.request(r), get on() { throw new TypeError('no') } }, 'Odd')`,
    'Odd',
  ],
}

for (const [oddity, [arrival, name]] of Object.entries(ODD_WALLETS)) {
  test(`a wallet that ${oddity} can send`, async ({
    page,
    context,
    sandbox,
    merchant,
    newRefund,
  }) => {
    const wallet = await hiddenWallet(context, sandbox, merchant)
    await page.goto((await newRefund()).url)
    await expectNotice(page, 'wallet_missing')
    await page.evaluate(arrival)
    await expect(button(page, /^Connect/)).toHaveText([`Connect ${name}`])
    await connectAndSend(page, name)
    await expectPaid(page)
    expect(wallet.sent).toHaveLength(1)
  })
}

test('a wallet with no events is read again at the click', async ({
  page,
  context,
  sandbox,
  merchant,
  newRefund,
}) => {
  const wallet = await hiddenWallet(context, sandbox, merchant)
  await page.goto((await newRefund()).url)
  await expectNotice(page, 'wallet_missing')
  await page.evaluate(`announce({ request: (r) => hidden_wallet.request(r) }, 'Mute')`)
  await connect(page, 'Mute')
  await expect(sendButton(page)).toBeEnabled()
  await wallet.changeChain(1)
  await sendButton(page).click()
  await expectNotice(page, 'wallet_wrong_chain')
  expect(wallet.sendRequests).toEqual([])
})

test("the card insists on the merchant's account, and follows changes", async ({
  page,
  wallet,
  merchant,
  newRefund,
}) => {
  wallet.account = newAccount()
  await page.goto((await newRefund()).url)
  await connect(page)
  await expect(part(page, 'message')).toContainText(wallet.account.address)
  await expect(sendButton(page)).toBeHidden()
  await wallet.changeAccount(merchant)
  await expect(sendButton(page)).toBeEnabled()
  await wallet.changeChain(1)
  await expectNotice(page, 'wallet_wrong_chain')
  await connect(page)
  await expect(sendButton(page)).toBeEnabled()
  await wallet.disconnect()
  await expectNotice(page, 'wallet_disconnected')
  await expect(sendButton(page)).toBeHidden()
})

test('a chain that the wallet lacks is added', async ({ page, wallet, network, newRefund }) => {
  Object.assign(wallet, { chainId: 1, knownChains: new Set([1]) })
  await page.goto((await newRefund()).url)
  await connect(page)
  await expect(sendButton(page)).toBeEnabled()
  expect(wallet.callsTo('wallet_addEthereumChain')).toMatchObject([
    { params: [{ chainId: '0x7a69', rpcUrls: [network.rpcUrl] }] },
  ])
})

test('each way that connecting fails is named, and can be tried again', async ({
  page,
  wallet,
  newRefund,
}) => {
  wallet.chainId = 1
  await page.goto((await newRefund()).url)
  for (const [method, answer, code] of [
    ['eth_requestAccounts', refuse(), 'wallet_refused'],
    ['eth_requestAccounts', refuse(-32002, 'Already processing.'), 'wallet_busy'],
    ['eth_requestAccounts', refuse(-32603, 'Internal error.'), 'wallet_failed'],
    ['eth_requestAccounts', silence, 'wallet_connecting'],
    ['wallet_switchEthereumChain', refuse(), 'wallet_refused'],
    ['wallet_switchEthereumChain', () => null, 'wallet_switch_failed'],
  ]) {
    wallet.once(method, answer)
    await connect(page)
    await expectNotice(page, code)
  }
  await connect(page)
  await expect(sendButton(page)).toBeEnabled()
})

test('a double click on Connect does not press the Send that takes its place', async ({
  page,
  wallet,
  newRefund,
}) => {
  wallet.on('eth_sendTransaction', silence)
  await page.goto((await newRefund()).url)
  await expectNotice(page, 'wallet_disconnected')
  await connect(page)
  await expect(sendButton(page)).toBeEnabled()
  await page.mouse.down({ clickCount: 2 })
  await page.mouse.up({ clickCount: 2 })
  await expect(sendButton(page)).toBeFocused()
  await expect(sendButton(page)).toBeEnabled()
})
