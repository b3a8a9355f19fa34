// Second tabs, reloads, crashes and broken storage.
import { chromium } from '@playwright/test'
import {
  button,
  connect,
  connectAndSend,
  expect,
  expectNeverCalledUnpaid,
  expectNotice,
  expectNoWayToSend,
  expectPaid,
  expectStatus,
  part,
  sendButton,
  test,
  Wallet,
} from './support/index.ts'
import { readJournal, writeRecord } from './support/journal.ts'

test('two tabs that click at once send once, and both show the progress', async ({
  page,
  context,
  wallet,
  newRefund,
}) => {
  const { url } = await newRefund()
  const tabs = [page, await context.newPage()]
  for (const tab of tabs) {
    await tab.goto(url)
    await connect(tab)
    await expect(sendButton(tab)).toBeEnabled()
  }
  await Promise.all(tabs.map((tab) => part(tab, 'send').dispatchEvent('click')))
  for (const tab of tabs) await expectPaid(tab)
  expect(wallet.sendRequests).toHaveLength(1)
})

test('leaving is warned of only while the wallet has the request, and a reload resumes', async ({
  page,
  wallet,
  states,
  newRefund,
}) => {
  const dialogs = []
  page.on('dialog', (dialog) => dialogs.push(dialog.type()) && dialog.accept())
  await page.goto((await newRefund()).url)
  await connect(page)
  await page.reload()
  expect(dialogs).toEqual([])

  const prompt = wallet.hold('eth_sendTransaction')
  await connectAndSend(page)
  await prompt.reached
  await page.reload()
  expect(dialogs).toEqual(['beforeunload'])
  await expectStatus(page, 'unknown')
  await expectNoWayToSend(page)
  prompt.release()
  await expectPaid(page)
  await page.reload()
  await expectPaid(page)
  expect(dialogs).toHaveLength(1)
  expect(wallet.sendRequests).toHaveLength(1)
  expectNeverCalledUnpaid(states)
})

test('a page restored from the back/forward cache finds the transfer', async ({
  launchOptions,
  guard,
  sandbox,
  merchant,
  shop,
  newRefund,
}) => {
  const ignoreDefaultArgs = ['--disable-back-forward-cache']
  await using browser = await chromium.launch({ ...launchOptions, ignoreDefaultArgs })
  const context = await browser.newContext()
  guard.watch(context)
  const wallet = new Wallet(sandbox, merchant)
  await wallet.install(context)
  const page = await context.newPage()
  page.on('dialog', (dialog) => dialog.accept())
  const prompt = wallet.hold('eth_sendTransaction')
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  const [transaction] = (await prompt.reached).params
  await page.evaluate(`addEventListener('pageshow', (event) => window.restored = event.persisted)`)
  await page.goto(shop.url)
  await wallet.send(transaction)

  // Playwright's own locators do not follow a restored page.
  const session = await context.newCDPSession(page)
  const run = (expression) =>
    session.send('Runtime.evaluate', { expression }).then(({ result }) => result.value, String)
  await run('history.back()')
  const shown = `window.restored + ' ' + document.querySelector('[data-status]')?.dataset.status`
  await expect.poll(() => run(shown)).toMatch(/^true (confirming|refunded)$/)
  expect(wallet.sendRequests).toHaveLength(1)
})

test.describe(() => {
  test.use({ ownChain: true })

  test('a browser killed during the prompt resumes, after the token has expired', async ({
    launchOptions,
    guard,
    sandbox,
    merchant,
    newRefund,
  }, testInfo) => {
    const { url } = await newRefund()
    const wallet = new Wallet(sandbox, merchant)
    async function launch() {
      const profile = testInfo.outputPath('profile')
      const context = await chromium.launchPersistentContext(profile, launchOptions)
      guard.watch(context)
      await wallet.install(context)
      const page = await context.newPage()
      await page.goto(url)
      return { context, page }
    }

    const first = await launch()
    const prompt = wallet.hold('eth_sendTransaction')
    const session = await first.context.browser().newBrowserCDPSession()
    const { processInfo } = await session.send('SystemInfo.getProcessInfo')
    const killed = first.context.waitForEvent('close')
    // The click may not return before the browser is gone.
    connectAndSend(first.page).catch(() => {})
    const [transaction] = (await prompt.reached).params
    // Playwright gives each browser a process group of its own.
    process.kill(-processInfo.find(({ type }) => type === 'browser').id, 'SIGKILL')
    await killed

    await sandbox.skipTime(3600)
    const { context, page } = await launch()
    await expectStatus(page, 'unknown')
    await expectNoWayToSend(page)
    const hash = await wallet.send(transaction)
    await expectStatus(page, 'refunded')
    await expect(part(page, 'hash')).toHaveText(hash)
    expect(wallet.sendRequests).toHaveLength(1)
    await context.close()
  })
})

const BROKEN_STORAGE = {
  'refuses the write': `IDBObjectStore.prototype.put = function (...args) {
    if (window.isBroken) throw new DOMException('Full', 'QuotaExceededError')
    return put.apply(this, args)
  }`,
  'takes the write, and then fails to commit': `IDBObjectStore.prototype.put = function (...args) {
    const request = put.apply(this, args)
    if (window.isBroken) request.addEventListener('success', () => this.transaction.abort())
    return request
  }`,
}

for (const [fault, script] of Object.entries(BROKEN_STORAGE)) {
  test(`nothing is sent while storage ${fault}`, async ({ page, wallet, newRefund }) => {
    await page.addInitScript(`{ const { put } = IDBObjectStore.prototype; ${script} }`)
    await page.goto((await newRefund()).url)
    await page.evaluate('window.isBroken = true')
    await connectAndSend(page)
    await expectNotice(page, 'journal_unavailable')
    expect(wallet.sendRequests).toEqual([])

    await page.evaluate('window.isBroken = false')
    await button(page, 'Retry').click()
    await sendButton(page).click()
    await expectPaid(page)
    expect(wallet.sent).toHaveLength(1)
  })
}

test('a browser without IndexedDB is told why it cannot send', async ({ page, newRefund }) => {
  await page.addInitScript(`Object.defineProperty(window, 'indexedDB', { value: undefined })`)
  await page.goto((await newRefund()).url)
  await expectNotice(page, 'journal_unavailable')
  await expectNoWayToSend(page)
})

test('a record from a newer version is neither sent again nor overwritten', async ({
  page,
  wallet,
  site,
  newRefund,
}) => {
  wallet.on('eth_sendTransaction', () => null)
  const { url } = await newRefund()
  await page.goto(url)
  await connectAndSend(page)
  await expectStatus(page, 'unknown')
  await page.goto(`${site.url}config.js`)
  const newer = { ...(await readJournal(page))[0], version: 2 }
  await writeRecord(page, newer)
  await page.goto(url)
  await expectNotice(page, 'journal_unreadable')
  await expect(part(page, 'money')).toContainText('Money may have moved')
  await expectNoWayToSend(page)
  expect(await readJournal(page)).toEqual([newer])
})
