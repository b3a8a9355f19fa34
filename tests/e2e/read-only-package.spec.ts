// The read-only features as a shop's own page uses them: from pkg/, with no bundler or with React.
import { build } from 'esbuild'
import { root } from '../../scripts/shell.ts'
import { locate } from './support/books.ts'
import { expect, test } from './support/index.ts'

test('watchRefund, listRefunds and auditRefunds, each loaded on first use', async ({
  page,
  shop,
  sandbox,
  network,
  merchant,
  payer,
}) => {
  const mined = await locate(sandbox, await sandbox.transfer(merchant.address, payer.address, '3'))
  const loaded: string[] = []
  page.on('request', (request) => loaded.push(...(request.url().match(/\w+(?=_bg)/) ?? [])))
  await page.goto(shop.url)
  await page.evaluate(`import('/pkg/index.js').then((module) => {
    Object.assign(window, module, { where: { network: 'sandbox', sandboxApiUrl: '${network.url}' } })
  })`)
  expect(loaded).toEqual([])

  const watched = await page.evaluate(`watchRefund({ ...where, txHash: '${mined.hash}' }).then(
    (watch) => new Promise((resolve) => {
      const first = watch.state.status
      watch.subscribe((state) => (watch.destroy(), resolve([first, state.transfer.amount])))
    }))`)
  expect(watched).toEqual(['loading', '3.00'])
  expect(loaded).toEqual(['status'])

  expect(await page.evaluate('listRefunds(where).then((list) => list.refunds)')).toEqual([])
  const owed = { merchant: merchant.address, payer: payer.address, amount: 3, owedAt: mined.time }
  const audit = (options: string) =>
    page.evaluate(`auditRefunds({ ...where, file: '${JSON.stringify([owed])}', ${options} }).then(
      ({ rows }) => [rows[0].verdict, rows[0].secondsToRefund],
      (error) => [error.code, error instanceof AuditFileError && error.problems[0].code])`)
  expect(await audit('')).toEqual(['refunded', 0])
  // A long file is copied in slices. With or without the space, one would end inside a letter.
  for (const space of ['', ' ']) {
    const file = space + JSON.stringify([{ reference: '🧾'.repeat(100_000), ...owed }])
    expect(await audit(`file: '${file}'`)).toEqual(['refunded', 0])
  }
  expect(await audit('signal: AbortSignal.abort()')).toEqual(['could_not_check', null])
  expect(await audit("file: 'a,b'")).toEqual(['invalid_file', 'bad_header'])
  expect(await audit("timezone: 'local'")).toEqual(['invalid_option', false])
  const badHash = "watchRefund({ ...where, txHash: '0x12' }).catch((error) => error.code)"
  expect(await page.evaluate(badHash)).toBe('invalid_option')
})

test('useRefundStatus follows its options, and stops when unmounted', async ({
  page,
  shop,
  sandbox,
  network,
  merchant,
  payer,
}) => {
  const contents = `
    import { StrictMode } from 'react'
    import { createRoot } from 'react-dom/client'
    import { useRefundStatus } from './pkg/react.js'
    function Status({ txHash }) {
      const where = { network: 'sandbox', sandboxApiUrl: '${network.url}' }
      const { state, error } = useRefundStatus(txHash && { ...where, txHash })
      return error?.code ?? state?.transfer?.amount ?? state?.status ?? 'waiting'
    }
    const root = createRoot(document.querySelector('#refund'))
    window.show = (txHash) => root.render(<StrictMode><Status txHash={txHash} /></StrictMode>)
    window.unmount = () => root.unmount()`
  const stdin = { contents, resolveDir: root, loader: 'jsx' } as const
  const { outputFiles } = await build({ stdin, bundle: true, write: false, jsx: 'automatic' })
  const hash = await sandbox.transfer(merchant.address, payer.address, '3')
  await page.clock.install()
  await page.goto(shop.url)
  await page.addScriptTag({ content: outputFiles[0].text })

  const steps = [
    [null, 'waiting'],
    [hash, '3.00'],
    ['nonsense', 'invalid_option'],
    [`0x${'7'.repeat(64)}`, 'unknown'],
  ]
  for (const [txHash, text] of steps) {
    await page.evaluate(`show(${JSON.stringify(txHash)})`)
    await expect(page.locator('#refund')).toHaveText(`${text}`)
  }
  await page.evaluate(`unmount()
    window.fetches = 0
    window.fetch = () => new Promise(() => fetches++)
    undefined`)
  await page.clock.runFor(60_000)
  expect(await page.evaluate('fetches')).toBe(0)
})
