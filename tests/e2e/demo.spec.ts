// The demo shop, as a newcomer with no wallet meets it.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { root } from '../../scripts/shell.ts'
import { startDemo } from '../../www/demo/server/index.ts'
import {
  test as base,
  button,
  card,
  connect,
  connectAndSend,
  expect,
  expectNotice,
  expectNoWayToSend,
  expectPaid,
  expectStatus,
  sendButton,
  usdc,
} from './support/index.ts'
import { readJournal } from './support/journal.ts'
import { expectAccessible } from './support/looks.ts'

const test = base.extend({
  demo: async ({ sandbox, network, page }, use) => {
    const demo = await startDemo(sandbox.info, network.url)
    await page.goto(demo.url)
    await use({
      order: (item) => ({
        box: page.getByRole('article').filter({ hasText: item }),
        received: () => sandbox.balanceOf(demo.books.orders.find((o) => o.item === item).payer),
      }),
    })
    demo.close()
  },
})

/** Returns the window that holds the card. */
async function startRefund(page, box, { place = 'A popup', amount = '' } = {}) {
  await page.getByLabel(place).check()
  if (amount) await box.getByLabel('Amount in USDC').fill(amount)
  const opened = place === 'A popup' ? page.waitForEvent('popup') : page
  await box.getByRole('button', { name: 'Refund', exact: true }).click()
  return opened
}

async function sendWithSandboxWallet(window, fault?: string) {
  await connect(window, 'Sandbox wallet')
  await button(window, 'Approve').click()
  await sendButton(window).click()
  if (fault) await window.getByLabel('Try a fault').selectOption(fault)
  await button(window, 'Approve').click()
}

const badge = (box) => box.locator('[data-part=status]')

for (const [item, place, amount, received, label] of [
  ['Pour-over coffee set', 'A popup', '', '48.00', 'Refunded'],
  ['Beans of the month', 'A popup', '4,50', '4.50', 'Partly refunded'],
  ['Ceramic mug', 'This page', '', '12.50', 'Refunded'],
]) {
  test(`${received} of "${item}" is refunded in ${place.toLowerCase()}`, async ({ page, demo }) => {
    const order = demo.order(item)
    const window = await startRefund(page, order.box, { place, amount })
    await sendWithSandboxWallet(window)
    await expectStatus(window, 'refunded')
    await expect(card(window).getByRole('heading')).toHaveText('Refunded')
    await expect(badge(order.box)).toHaveText(label)
    await expect(order.box.locator('[data-part=balance]')).toHaveText(`${received} USDC`)
    expect(await order.received()).toBe(usdc(received))
    await expectAccessible(page)
  })
}

test("the Safe's order is refunded by its signers, with the popup closed meanwhile", async ({
  page,
  demo,
}) => {
  const order = demo.order('Espresso machine')
  const popup = await startRefund(page, order.box)
  const downloaded = popup.waitForEvent('download')
  await button(popup, 'Send from a Safe').click()
  await expect(badge(order.box)).toHaveText('Refund under way')
  const file = await (await downloaded).path()
  await popup.close()
  await order.box.locator('[type=file]').setInputFiles(file)
  await expect.poll(order.received).toBeGreaterThan(0n)

  const opened = page.waitForEvent('popup')
  await button(page, 'Check this refund').click()
  await button(await opened, 'This is that refund').click()
  await expectStatus(await opened, 'refunded')
  await expect(badge(order.box)).toHaveText('Refunded')
  expect(await order.received()).toBe(usdc('640'))
})

for (const fault of ['lose', 'speed-up']) {
  test(`the wallet's fault "${fault}" still ends refunded`, async ({ page, demo }) => {
    const order = demo.order('Pour-over coffee set')
    const popup = await startRefund(page, order.box)
    await sendWithSandboxWallet(popup, fault)
    await expectStatus(popup, 'refunded')
    await expect(badge(order.box)).toHaveText('Refunded')
    expect(await order.received()).toBe(usdc('48'))
  })
}

test('a transfer that was cancelled in the wallet is not sent, and can be sent again', async ({
  page,
  demo,
  network,
}) => {
  const order = demo.order('Pour-over coffee set')
  const popup = await startRefund(page, order.box)
  const isSecond = () => network.node.callsTo('eth_sendRawTransaction').length === 2
  const cancellation = network.node.hold('eth_sendRawTransaction', isSecond)
  await sendWithSandboxWallet(popup, 'cancel')
  await expectStatus(popup, 'pending')
  await expectNoWayToSend(popup)
  // However busy the machine, the card gets to see the original in the pool.
  await expect.poll(() => readJournal(popup)).toMatchObject([{ attempts: [{ nonce: 0 }] }])
  cancellation.release()
  await expectNotice(popup, 'cancelled')
  await expect(card(popup).getByRole('heading')).toHaveText('Not sent')
  expect(await order.received()).toBe(0n)

  await sendButton(popup).click()
  await button(popup, 'Approve').click()
  await expect(badge(order.box)).toHaveText('Refunded')
  expect(await order.received()).toBe(usdc('48'))
})

test('the books settle after the popup is closed', async ({ page, demo }) => {
  const order = demo.order('Beans of the month')
  const popup = await startRefund(page, order.box)
  await sendWithSandboxWallet(popup)
  await expect(order.box.locator('[data-part=refunds] a')).toBeVisible()
  await popup.close()
  await expect(badge(order.box)).toHaveText('Refunded')
})

test('a declined refund keeps its order locked until a person releases it', async ({
  page,
  demo,
}) => {
  const { box } = demo.order('Ceramic mug')
  const popup = await startRefund(page, box)
  await connect(popup, 'Sandbox wallet')
  await button(popup, 'Approve').click()
  await sendButton(popup).click()
  await button(popup, 'Reject').click()
  await expectStatus(popup, 'declined')
  await popup.close()
  await expect(badge(box)).toHaveText('Refund under way')
  page.once('dialog', (dialog) => dialog.accept())
  await button(page, 'Nothing was sent').click()
  await expect(badge(box)).toHaveText('Paid')
})

test('a visitor with a wallet gets an order of their own', async ({ page, demo, wallet }) => {
  await page.reload()
  await page.getByLabel('Your wallet’s address').fill(wallet.account.address)
  await button(page, 'Add an order').click()
  const order = demo.order('Gift card')
  const popup = await startRefund(page, order.box)
  await expect(button(popup, /^Connect/)).toHaveText(['Connect MetaMask'])
  await connectAndSend(popup)
  await expectPaid(popup)
  expect(await order.received()).toBe(usdc('25'))
})

test('an amount that cannot be refunded is turned down in words', async ({ page, demo }) => {
  const { box } = demo.order('Ceramic mug')
  for (const [amount, words] of [
    ['ten', 'Enter an amount such as 2.50'],
    ['12.51', 'up to 12.50 USDC'],
  ]) {
    await startRefund(page, box, { place: 'This page', amount })
    await expect(box.getByRole('alert')).toContainText(words)
  }
})

test('the sandbox wallet is in nothing that ships', () => {
  const files = ['dist', 'pkg']
    .flatMap((name) => readdirSync(join(root, name), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
  expect(files).toContain(join(root, 'dist/index.html'))
  expect(files.filter((file) => /sandbox.wallet/i.test(readFileSync(file, 'latin1')))).toEqual([])
})

test('the demo prints its address, and Ctrl-C stops all that it started', async ({ page }) => {
  // `npm start` without its build, which would empty dist/ under the other tests.
  const child = spawn('sh', ['scripts/run', 'demo'], { cwd: root, detached: true })
  const exited = once(child, 'exit')
  const urls: string[] = []
  try {
    for await (const line of createInterface(child.stdout)) {
      urls.push(...(/http:\S+/.exec(line) ?? []))
      if (line.includes('Ctrl-C')) break
    }
    await page.goto(urls[0])
    await expect(page.getByRole('article')).toHaveCount(4)
    await page.close()
    urls.push((await (await fetch(`${urls[2]}/sandbox`)).json()).anvil_url)
  } finally {
    // A terminal signals the whole group.
    process.kill(-child.pid, 'SIGINT')
  }
  expect(await exited).toEqual([0, null])
  const answers = (url) => fetch(url).then(Boolean, () => false)
  await expect.poll(() => Promise.all(urls.map(answers))).toEqual([false, false, false, false])
})
