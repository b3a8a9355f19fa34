// Shows that the check against P2Flux's OpenAPI file can fail. `scripts/contract.ts` runs it.
import { listen } from '../../scripts/serve.ts'
import { expect, postJson, test } from './support/index.ts'
import { startPrism, violationIn } from './support/prism.ts'

test.skip(!process.env.PRISM_OPENAPI, 'needs the OpenAPI file')

test('a request that breaks the contract is noticed', async ({ sandbox }) => {
  await sandbox.api('resolve', { refund_token: 'p2refund.x', payer: 'anyone' })
  expect(sandbox.violations.splice(0)).toEqual([expect.stringContaining('payer')])
})

test('an answer that breaks the contract is noticed', async () => {
  const api = await listen(async (_, response) =>
    response.setHeader('content-type', 'application/json').end('{"chain_id":"Base"}'),
  )
  const prism = await startPrism(process.env.PRISM_OPENAPI, api.url)
  try {
    const request = { refund_token: 'p2refund.x' }
    const response = await postJson(`${prism.url}/v1/refunds/resolve`, request)
    expect(violationIn(response, await response.json())).toContain('chain_id')
  } finally {
    prism.stop()
    api.close()
  }
})
