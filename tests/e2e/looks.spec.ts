// Every status is accessible and fits a small phone. SHOTS=<folder> also saves pictures of them.
import {
  button,
  connect,
  expect,
  expectNotice,
  expectPaid,
  expectStatus,
  httpAnswer,
  part,
  refuse,
  sendButton,
  test,
} from './support/index.ts'
import { expectAccessible, expectNoSidewaysScroll } from './support/looks.ts'

const POPUP = { width: 460, height: 680 }
const SCREENS = [
  ['phone', { width: 320, height: 568 }, 'dark'],
  ['popup', POPUP, 'light'],
] as const

test.describe.configure({ timeout: 300_000 })

async function inspect(page, status: string, name = status) {
  await expectStatus(page, status)
  for (const [screen, size, colorScheme] of SCREENS) {
    await page.setViewportSize(size)
    await page.emulateMedia({ colorScheme })
    await expectNoSidewaysScroll(page)
    await expectAccessible(page)
    const folder = process.env.SHOTS
    if (folder) await page.screenshot({ path: `${folder}/${screen}-${name}.png`, fullPage: true })
  }
  await expectStatus(page, status)
}

test('the statuses of an ordinary refund', async ({ openPopup, wallet, sandbox, newRefund }) => {
  const { token, settlement } = await newRefund()
  const { popup } = await openPopup({ token, settlement, reference: 'Order 1042' })
  await expectNotice(popup, 'wallet_disconnected')
  await inspect(popup, 'review', 'connect')
  await connect(popup)
  await expectNotice(popup, 'ready')
  await inspect(popup, 'review')
  await expect(sendButton(popup)).toBeInViewport({ ratio: 1 })

  const prompt = wallet.hold('eth_sendTransaction')
  await sendButton(popup).click()
  await inspect(popup, 'signing')
  await sandbox.pauseMining()
  prompt.release()
  await inspect(popup, 'pending')
  await sandbox.client.mine({ blocks: 1 })
  await inspect(popup, 'confirming')
  await sandbox.resumeMining()
  await inspect(popup, 'refunded')
  await wallet.send((await prompt.reached).params[0])
  await popup.reload()
  await inspect(popup, 'attention')
})

test('the statuses of a refund in trouble', async ({ page, wallet, network, newRefund }) => {
  network.api.once('resolve', httpAnswer(503))
  await page.goto((await newRefund()).url)
  await expectNotice(page, 'api_unavailable')
  await inspect(page, 'loading')
  await button(page, 'Retry').click()
  await connect(page)
  for (const [status, answer] of [
    ['failed', ({ params }) => wallet.send(params[0], { gas: 30_000n })],
    ['declined', refuse()],
    ['unknown', () => null],
  ]) {
    wallet.once('eth_sendTransaction', answer)
    await sendButton(page).click()
    if (status === 'unknown') await page.getByText('Not showing up?').click()
    await inspect(page, status)
  }
})

test('refusals, doubts and hand-offs', async ({
  page,
  openPopup,
  site,
  sandbox,
  payer,
  newRefund,
}) => {
  const safe = await sandbox.createSafe()
  await sandbox.fund(safe, '2000000')
  const order = { merchant: safe, amount: '1234567.50', refund: '1234567.123456' }
  const { token, settlement } = await newRefund(order)
  await sandbox.transfer(safe, payer.address, order.refund)
  const { popup } = await openPopup({ token, settlement, reference: 'W'.repeat(200) })
  await inspect(popup, 'duplicate')
  await popup.getByLabel('owed both').check()
  await button(popup, 'This is a different refund').click()
  await expectNotice(popup, 'risks_open')
  await inspect(popup, 'review', 'risks')

  await page.goto((await newRefund({ merchant: safe })).url)
  await expectNotice(page, 'safe_ready')
  await inspect(page, 'review', 'safe')
  await button(page, 'Send from a Safe').click()
  await inspect(page, 'pending', 'pending-safe')
  await page.goto((await newRefund()).url)
  await expectNotice(page, 'wallet_missing')
  await inspect(page, 'review', 'no-wallet')
  await button(page, 'Continue on your phone').click()
  await inspect(page, 'pending', 'pending-phone')
  await page.goto(site.refundUrl(`${token}x`))
  await inspect(page, 'refused')
})

test('a refund and its recovery take only the keyboard', async ({ page, wallet, newRefund }) => {
  async function tabTo(target) {
    await expect(target).toBeEnabled()
    await expect(target).toBeVisible()
    for (let presses = 0; presses < 15; presses++) {
      if (await target.evaluate((element) => element.matches(':focus-visible'))) break
      await page.keyboard.press('Tab')
    }
    await expect(target).toBeFocused()
    await expect(target).not.toHaveCSS('outline-style', 'none')
  }
  wallet.once('eth_sendTransaction', () => null)
  await page.goto((await newRefund()).url)
  for (const [target, key, movesOn] of [
    [button(page, 'Connect'), 'Enter', true],
    [sendButton(page), 'Space', true],
    [page.getByText('Not showing up?'), 'Enter'],
    [page.getByLabel('nothing is pending'), 'Space'],
    [button(page, 'Search again'), 'Enter', true],
    [sendButton(page), 'Enter', true],
  ]) {
    await tabTo(target)
    await page.keyboard.press(key)
    if (movesOn) await expect(part(page, 'heading')).toBeFocused()
  }
  await expectPaid(page)
  expect(wallet.sent).toHaveLength(1)
})
