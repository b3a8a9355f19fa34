// Sending from a Safe's Transaction Builder, and from a phone.
import { readFile } from 'node:fs/promises'
import jsQR from 'jsqr'
import { getAddress, keccak256, toHex } from 'viem'
import {
  button,
  confirmNothingPending,
  connect,
  connectAndSend,
  expect,
  expectNotice,
  expectNoWayToSend,
  expectPaid,
  expectStatus,
  part,
  pasteHash,
  sendButton,
  test,
  transferData,
  usdc,
  Wallet,
} from './support/index.ts'
import { readJournal } from './support/journal.ts'

/** Safe hashes each object as its sorted keys and then its values, each followed by a comma. */
function spell(value): string {
  if (Object(value) !== value) return JSON.stringify(value)
  if (Array.isArray(value)) return `[${value.map(spell)}]`
  const keys = Object.keys(value).sort()
  return `{${JSON.stringify(keys)}${keys.map((key) => `${spell(value[key])},`).join('')}}`
}

function checksumOf({ meta: { checksum: _, ...meta }, ...file }) {
  return keccak256(toHex(spell({ ...file, meta: { ...meta, name: null } })))
}

async function download(page, name: string) {
  const started = page.waitForEvent('download')
  await button(page, name).click()
  return JSON.parse(await readFile(await (await started).path(), 'utf8'))
}

async function fundedSafe(sandbox) {
  const safe = await sandbox.createSafe()
  await sandbox.fund(safe, '1000', '0')
  return safe
}

/** Decodes a picture of the code, as a camera would see it. */
async function scanQrCode(page): Promise<string | undefined> {
  const picture = [...(await part(page, 'qr').screenshot())]
  const { data, width, height } = await page.evaluate(async (picture) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(picture)]))
    const { width, height } = image
    const canvas = new OffscreenCanvas(width, height).getContext('2d')
    canvas.drawImage(image, 0, 0)
    return { data: canvas.getImageData(0, 0, width, height).data, width, height }
  }, picture)
  return jsQR(data, width, height)?.data
}

test.describe(() => {
  test.use({ ownChain: true })

  test('a Safe executes the file after the page closed and the token expired', async ({
    page,
    context,
    sandbox,
    payer,
    newRefund,
  }) => {
    const safe = await fundedSafe(sandbox)
    const { url, token } = await newRefund({ merchant: safe })
    await page.goto(url)
    const file = await download(page, 'Send from a Safe')
    const data = transferData(payer.address, '2.50')
    expect(file).toEqual({
      version: '1.0',
      chainId: '31337',
      createdAt: expect.any(Number),
      meta: { name: 'Refund 2.50 USDC', createdFromSafeAddress: safe, checksum: checksumOf(file) },
      transactions: [{ to: getAddress(sandbox.info.usdc), value: '0', data }],
    })
    await expectNotice(page, 'pending_safe')
    await expectNoWayToSend(page)
    expect(await download(page, 'Download the file again')).toEqual(file)
    await page.close()

    await sandbox.skipTime(2 * 86_400)
    const { body } = await sandbox.api('resolve', { refund_token: token })
    expect(body.error).toBe('REFUND_TOKEN_EXPIRED')
    const { tx_hash } = await sandbox.executeInSafe(safe, file.transactions[0])
    const reopened = await context.newPage()
    await reopened.goto(url)
    await expectStatus(reopened, 'refunded')
    await expect(part(reopened, 'hash')).toHaveText(tx_hash)
    expect(await sandbox.balanceOf(payer.address)).toBe(usdc('2.50'))
  })
})

test("a Safe's hand-off takes the executed hash, and explains the Safe's own", async ({
  page,
  sandbox,
  network,
  newRefund,
}) => {
  network.node.on('eth_getLogs', () => [])
  const safe = await fundedSafe(sandbox)
  await page.goto((await newRefund({ merchant: safe })).url)
  const file = await download(page, 'Send from a Safe')
  const { tx_hash, safe_tx_hash } = await sandbox.executeInSafe(safe, file.transactions[0])
  await pasteHash(page, safe_tx_hash)
  await expect(part(page, 'error')).toContainText('use the hash shown after execution')
  await pasteHash(page, tx_hash)
  await expectPaid(page, tx_hash)
})

test('a phone that scans the code pays, and the first window tells the shop', async ({
  openPopup,
  sandbox,
  merchant,
  payer,
  newProfile,
  newRefund,
}) => {
  const { url, token, verify, settlement } = await newRefund({ kind: 'subscription' })
  const { popup, result } = await openPopup({
    token,
    verify,
    settlement,
    beforeSend: async () => true,
    reference: 'Order 7',
  })
  await popup.setViewportSize({ width: 460, height: 680 })
  await popup.emulateMedia({ colorScheme: 'dark' })
  await button(popup, 'Continue on your phone').click()
  await expectNotice(popup, 'pending_phone')
  await expectNoWayToSend(popup)
  await expect(part(popup, 'qr')).toBeInViewport({ ratio: 1 })
  const link = url.replace('#', `?payment=${settlement.txHash}#`)
  await expect.poll(() => scanQrCode(popup)).toBe(link)

  const profile = await newProfile()
  const wallet = new Wallet(sandbox, merchant)
  await wallet.install(profile)
  const phone = await profile.newPage()
  await phone.goto(await scanQrCode(popup))
  await expect(part(phone, 'payment')).toContainText('Refunding 2.50 of 10.00 USDC')
  await connectAndSend(phone)
  expect(await result()).toMatchObject({ status: 'refunded', txHash: wallet.sent[0] })
  await expectNotice(popup, 'refunded_verified')
  await expect(part(popup, 'qr')).toBeHidden()
  expect(await sandbox.balanceOf(payer.address)).toBe(usdc('2.50'))
})

test('a hand-off survives a reload, and Send returns only when it is taken back', async ({
  page,
  wallet,
  newRefund,
}) => {
  await page.goto((await newRefund()).url)
  await connect(page)
  await expect(button(page, 'Send from a Safe')).toBeHidden()
  await button(page, 'Continue on your phone').click()
  await expectNotice(page, 'pending_phone')
  await page.reload()
  await expect(part(page, 'qr')).toBeVisible()
  await expect(sendButton(page)).toBeHidden()
  await confirmNothingPending(page)
  await connectAndSend(page)
  await expectPaid(page)
  expect(wallet.sent).toHaveLength(1)
  expect(await readJournal(page)).toMatchObject([
    { attempts: [{ route: 'phone', outcome: 'released' }, { route: 'wallet' }] },
  ])
})

test('beforeSend stops either hand-off', async ({ openPopup, sandbox, newRefund }) => {
  const { token } = await newRefund({ merchant: await fundedSafe(sandbox) })
  let asked = 0
  const beforeSend = async () => ++asked < 0
  const { popup } = await openPopup({ token, beforeSend })
  for (const [index, name] of ['Send from a Safe', 'Continue on your phone'].entries()) {
    await button(popup, name).click()
    await expect.poll(() => asked).toBe(index + 1)
    await expect(part(popup, 'error')).toContainText('The shop stopped this send')
    await expectStatus(popup, 'review')
  }
  expect(await readJournal(popup)).toEqual([])
})

test('the headless API hands off too', async ({ page, shop, sandbox, network, newRefund }) => {
  const safe = await fundedSafe(sandbox)
  const { token, url } = await newRefund({ merchant: safe })
  const options = { network: 'sandbox', sandboxApiUrl: network.url, token, link: url }
  await page.goto(shop.url)
  await page.evaluate(async (options) => {
    window.refund = await (await import('/pkg/index.js')).createRefund(options)
  }, options)
  const state = () => page.evaluate('refund.state')
  for (const action of ['continueOnPhone', 'confirmNothingPending', 'sendFromSafe']) {
    await expect.poll(async () => (await state()).actions).toContain(action)
    expect(await page.evaluate(`refund.${action}()`)).toBe(true)
  }
  const [transaction] = JSON.parse((await state()).safeFile).transactions
  const { tx_hash } = await sandbox.executeInSafe(safe, transaction)
  await expect.poll(state).toMatchObject({ moneyMoved: 'yes', txHash: tx_hash })
})

test('the QR library loads on demand, and the link can be copied if it fails to', async ({
  page,
  newRefund,
}) => {
  await page.goto((await newRefund()).url)
  await expectNotice(page, 'wallet_missing')
  await page.route('**/*.js', (route) => route.abort())
  await button(page, 'Continue on your phone').click()
  await expect(part(page, 'qr-text')).toContainText('The QR code could not be made')
  await expect(button(page, 'Copy the link')).toBeVisible()
})
