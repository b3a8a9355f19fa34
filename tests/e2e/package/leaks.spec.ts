// `destroy()` gives back all that a refund took.
import type { CDPSession, Page } from '@playwright/test'
import { expect, silence, test } from './support.ts'

/** Runs before the page's scripts, and keeps count of what is open. */
function keepCount() {
  const open = { timers: new Set(), requests: new Set(), channels: new Set() }
  const wrap = (owner, name, around) => {
    const original = owner[name]
    owner[name] = function (...args) {
      return around((...others) => original.apply(this, others), args, this)
    }
  }
  wrap(window, 'setTimeout', (call, [handler, ms]) => {
    // MetaMask's streams use timers with no delay. The module always gives one.
    if (ms === undefined) return call(handler)
    const id = call(() => open.timers.delete(id) && handler(), ms)
    return open.timers.add(id) && id
  })
  wrap(window, 'setInterval', (call, args) => {
    const id = call(...args)
    return open.timers.add(id) && id
  })
  for (const name of ['clearTimeout', 'clearInterval']) {
    wrap(window, name, (call, [id]) => {
      open.timers.delete(id)
      call(id)
    })
  }
  wrap(window, 'fetch', (call, args) => {
    const key = {}
    open.requests.add(key)
    return call(...args).finally(() => open.requests.delete(key))
  })
  window.BroadcastChannel = class extends BroadcastChannel {
    addEventListener(...args) {
      open.channels.add(this)
      super.addEventListener(...args)
    }
    close() {
      open.channels.delete(this)
      super.close()
    }
  }
  wrap(WebAssembly, 'instantiate', async (call, args) => {
    const loaded = await call(...args)
    const exported = Object.values(loaded.instance.exports)
    window.wasmMemory ??= exported.find((item) => item instanceof WebAssembly.Memory)
    return loaded
  })
  window.stillOpen = () => ({
    timers: open.timers.size,
    requests: open.requests.size,
    channels: open.channels.size,
    walletListeners: ethereum.listenerCount('accountsChanged'),
  })
}

const NOTHING = { timers: 0, requests: 0, channels: 0, walletListeners: 0 }

/** One refund in fifty is destroyed when it can send; the rest at once, or mid-request. */
function cycle(page: Page, token: string, count: number) {
  return page.evaluate(
    async ({ token, count }) => {
      for (let index = 0; index < count; index++) {
        const element = slot.appendChild(document.createElement('div'))
        const refund = await lib.mountRefund(element, { ...base, token, provider: ethereum })
        if (index % 50 === 0) await until(refund, ({ actions }) => actions.includes('send'))
        else if (index % 2) await new Promise((resolve) => setTimeout(resolve))
        refund.destroy()
        element.remove()
      }
    },
    { token, count },
  )
}

async function measure(devtools: CDPSession, page: Page) {
  await devtools.send('HeapProfiler.collectGarbage')
  const { usedSize: heap } = await devtools.send('Runtime.getHeapUsage')
  const { nodes, jsEventListeners: listeners } = await devtools.send('Memory.getDOMCounters')
  const { wasm, open } = await page.evaluate(
    '({ wasm: window.wasmMemory?.buffer.byteLength, open: stillOpen() })',
  )
  return { heap, wasm, nodes, held: { listeners, ...open } }
}

test('1,000 mount and destroy cycles leave memory, listeners, timers and requests flat', async ({
  page,
  wallet,
  newRefund,
  openShop,
}) => {
  test.slow()
  const { token } = await newRefund()
  wallet.connected = true
  await page.addInitScript(keepCount)
  await openShop()
  const devtools = await page.context().newCDPSession(page)
  const { held } = await measure(devtools, page)
  async function measureAfter(cycles: number) {
    await cycle(page, token, cycles)
    // The journal's last reads are left to finish.
    await expect.poll(async () => (await measure(devtools, page)).held).toEqual(held)
    return measure(devtools, page)
  }
  const before = await measureAfter(200)
  const after = await measureAfter(1000)

  expect(after.nodes).toBe(before.nodes)
  // One card that stays takes several kB of each. Compiled code adds some to the heap.
  expect(after.heap - before.heap).toBeLessThan(300_000)
  expect(after.wasm - before.wasm).toBeLessThanOrEqual(2 * 65_536)
})

test('destroy() cuts off the requests that are under way', async ({
  page,
  wallet: _,
  newRefund,
  openShop,
  network,
}) => {
  const { token } = await newRefund()
  network.api.on('*', silence)
  network.node.on('*', silence)
  await page.addInitScript(keepCount)
  await openShop()
  const open = await page.evaluate(async (token) => {
    const refund = await lib.mountRefund(slot, { ...base, token, provider: ethereum })
    const turn = () => new Promise((resolve) => setTimeout(resolve))
    await turn()
    const before = stillOpen()
    refund.destroy()
    await turn()
    return { before, after: stillOpen() }
  }, token)
  for (const count of Object.values(open.before)) expect(count).toBeGreaterThan(0)
  expect(open.after).toEqual(NOTHING)
})
