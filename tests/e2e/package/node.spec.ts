// The built package outside a browser: importing, refusing mistakes, and its weight.
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { brotliCompressSync } from 'node:zlib'
import { expect, test } from '@playwright/test'
import { createRefund, mountRefund, RefundError } from 'usdc-refund'
import { mountHostedRefund } from 'usdc-refund/hosted'
import { openRefund } from 'usdc-refund/opener'
import { root } from '../../../scripts/shell.ts'

const token = 'p2refund1.k1.secret'
const txHash = `0x${'ab'.repeat(32)}`
const url = 'https://checkout.example/'

/** What `call` throws before it returns. */
function thrownBy(call: () => unknown) {
  try {
    call()
  } catch (error) {
    return error
  }
}

test('importing touches no browser global, no wasm and no timer, and defines no global', () => {
  const script = `
    await import('react')
    const touched = []
    const names = ['window', 'self', 'document', 'navigator', 'location', 'WebAssembly', 'fetch',
      'indexedDB', 'CSSStyleSheet', 'atob', 'addEventListener', 'setTimeout', 'setInterval']
    for (const name of names) {
      Object.defineProperty(globalThis, name, { get: () => void touched.push(name) })
    }
    const globals = Reflect.ownKeys(globalThis).length
    for (const entry of ['', '/react', '/hosted', '/opener']) await import('usdc-refund' + entry)
    console.log(JSON.stringify({ touched, added: Reflect.ownKeys(globalThis).length - globals }))`
  const printed = execFileSync('node', ['--input-type=module', '-e', script], { cwd: root })
  expect(JSON.parse(`${printed}`)).toEqual({ touched: [], added: 0 })
})

test('the package has no dependencies, and React is an optional peer', () => {
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
  expect(manifest.dependencies).toBeUndefined()
  expect(Object.keys(manifest.peerDependencies)).toEqual(['react'])
  expect(manifest.peerDependenciesMeta.react.optional).toBe(true)
})

test('the opener is one file, under 2 kB of brotli', () => {
  const code = readFileSync(join(root, 'pkg/opener.js'))
  expect(`${code}`).not.toMatch(/\bimport\b/)
  expect(brotliCompressSync(code).length).toBeLessThan(2000)
})

for (const name of ['recipient', 'to', 'payer', 'amount', 'apiUrl']) {
  test(`every entry point refuses "${name}" with the reason`, () => {
    const extra = { [name]: '1' }
    for (const call of [
      () => createRefund({ network: 'base', token, ...extra }),
      () => mountRefund(null, { network: 'base', token, ...extra }),
      () => mountHostedRefund(null, { network: 'base', ...extra }),
      () => openRefund({ url, token, ...extra }),
    ]) {
      expect(thrownBy(call)).toMatchObject({
        name: 'RefundError',
        code: 'invalid_option',
        message: expect.stringMatching(`^"${name}" cannot be set: .* signed refund token`),
      })
    }
  })
}

const MISTAKES = [
  [{ network: undefined }, `"network" must be 'base', 'base-sepolia' or 'sandbox'.`],
  [{ network: 'mainnet' }, `"network" must be 'base', 'base-sepolia' or 'sandbox'.`],
  [{ token: undefined }, 'Expected either "token" or "resume".'],
  [{ resume: txHash.slice(0, 34) }, 'Expected either "token" or "resume".'],
  [{ token: Promise.resolve(token) }, '"token" must be a string.'],
  [{ token: undefined, resume: token }, '"resume" must be an earlier state.id.'],
  [{ refundToken: token }, 'Unknown option "refundToken". Expected one of: network,'],
  [{ network: 'sandbox' }, `"sandboxApiUrl" must be given with network 'sandbox'`],
  [{ sandboxApiUrl: 'http://127.0.0.1:1' }, `"sandboxApiUrl" must be given with network 'sandbox'`],
  [{ network: 'sandbox', sandboxApiUrl: 'http://localhost.example' }, 'must be a loopback URL'],
  [{ settlement: { tx_hash: txHash } }, '"settlement" must be { txHash, intent? }'],
  [{ settlement: { txHash, intent: 'p2s2.secret' } }, 'never a subscription token'],
  [{ settlement: { txHash, subscription: 'p2s2.secret' } }, 'never a subscription token'],
  [{ verify: '/api/verify' }, '"verify" must be a function.'],
  [{ beforeSend: true }, '"beforeSend" must be a function.'],
  [{ reference: 1042 }, '"reference" must be a string.'],
  [{ merchants: [] }, '"merchants" must be a non-empty list of 0x addresses.'],
  [{ rpcUrls: 'https://node.example' }, '"rpcUrls" must be a non-empty list of http(s) URLs.'],
  [{ provider: Promise.resolve() }, '"provider" must be an EIP-1193 provider'],
  [{ messages: { sned: 'Pay' } }, 'Unknown key "sned" in "messages".'],
  [{ messages: { send: () => 'Pay' } }, '"messages.send" must be a string.'],
] as const

test('a mistake throws at once, names the option, and repeats no secret', () => {
  for (const [mistake, message] of MISTAKES) {
    const error = thrownBy(() => createRefund({ network: 'base', token, ...mistake }))
    expect(error, message).toBeInstanceOf(RefundError)
    expect(error.code).toBe('invalid_option')
    expect(error.message).toContain(message)
    expect(error.message).not.toContain('secret')
  }
  expect(thrownBy(() => createRefund(token)).message).toBe('Expected an object of options.')
})

test('the popup and the hosted route refuse their own mistakes', () => {
  for (const [call, message] of [
    [() => openRefund({ token }), '"url" must be'],
    [() => openRefund({ url: `${url}#/refund/`, token }), '"url" must be'],
    [() => openRefund({ url: 'checkout.example', token }), '"url" must be'],
    [() => openRefund({ url, token: 'p2s2.secret' }), '"token" must be a refund token'],
    [() => openRefund({ url, token, network: 'base' }), 'Unknown option "network"'],
    [() => mountHostedRefund(null, { network: 'base', token }), 'Unknown option "token"'],
  ] as const) {
    expect(thrownBy(call)?.message).toContain(message)
  }
})
