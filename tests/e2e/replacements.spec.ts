// The wallet's hash never pays: it is sped up, cancelled, or reverts.
import { keccak256, parseGwei } from 'viem'
import {
  confirmNothingPending,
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
  usdc,
} from './support/index.ts'
import { readJournal } from './support/journal.ts'
import { confirmed, results, sent } from './support/plugin.ts'

// anvil would estimate the gas as if the original had paid already, which is too little.
const HIGHER_FEE = {
  gas: 100_000n,
  nonce: 0,
  maxFeePerGas: parseGwei('50'),
  maxPriorityFeePerGas: parseGwei('20'),
}

/** Sends with a wallet that signs and gives the hash, though no node ever sees the transaction. */
async function sendUnseen(page, wallet, { client }) {
  const prompt = wallet.hold('eth_sendTransaction')
  await connectAndSend(page)
  const [{ to, data }] = (await prompt.reached).params
  const request = await client.prepareTransactionRequest({ account: wallet.account, to, data })
  const serializedTransaction = await wallet.account.signTransaction(request)
  const hash = keccak256(serializedTransaction)
  prompt.release(() => hash)
  await expectStatus(page, 'pending')
  return { to, data, hash, land: () => client.sendRawTransaction({ serializedTransaction }) }
}

test('a speed-up is found, and the shop is told the real hash', async ({
  page,
  openAsPlugin,
  wallet,
  sandbox,
  states,
  newRefund,
}) => {
  const popup = await openAsPlugin((await newRefund()).url)
  const original = await sendUnseen(popup, wallet, sandbox)
  const hash = await wallet.send(original, HIGHER_FEE)
  await expect.poll(() => results(page)).toEqual([sent(original.hash), sent(hash), confirmed(hash)])
  expectNeverCalledUnpaid(states)
})

test('a cancel of a transaction that no node saw proves nothing, until the merchant says so', async ({
  page,
  wallet,
  sandbox,
  merchant,
  payer,
  states,
  newRefund,
}) => {
  await page.goto((await newRefund()).url)
  await sendUnseen(page, wallet, sandbox)
  const hash = await wallet.send({ to: merchant.address }, HIGHER_FEE)
  await sandbox.client.waitForTransactionReceipt({ hash })
  await expectNoWayToSend(page)
  await confirmNothingPending(page)
  await sendButton(page).click()
  await expectPaid(page)
  expect(await sandbox.balanceOf(payer.address)).toBe(usdc('2.50'))
  expectNeverCalledUnpaid(states)
})

test('a cancel that loses is a refund, even after "nothing is pending"', async ({
  page,
  wallet,
  sandbox,
  states,
  newRefund,
}) => {
  await page.goto((await newRefund()).url)
  const original = await sendUnseen(page, wallet, sandbox)
  await confirmNothingPending(page)
  await expect(sendButton(page)).toBeEnabled()
  await sandbox.client.waitForTransactionReceipt({ hash: await original.land() })
  await part(page, 'send').dispatchEvent('click')
  await expectPaid(page, original.hash)
  expect(wallet.sendRequests).toHaveLength(1)
  expectNeverCalledUnpaid(states)
})

for (const [name, code] of [
  ['speed-up', 'refunded_on_chain'],
  ['cancel', 'cancelled'],
]) {
  test(`a ${name} of a transaction that the node saw ends "${code}"`, async ({
    page,
    wallet,
    sandbox,
    merchant,
    states,
    newRefund,
  }) => {
    await page.goto((await newRefund()).url)
    await sandbox.pauseMining()
    await connectAndSend(page)
    await expect.poll(() => readJournal(page)).toMatchObject([{ attempts: [{ nonce: 0 }] }])
    const [transfer] = wallet.sendRequests
    await wallet.send(name === 'cancel' ? { to: merchant.address } : transfer, HIGHER_FEE)
    await sandbox.resumeMining()
    await expectNotice(page, code)
    if (name === 'cancel') await expect(sendButton(page)).toBeEnabled()
    else expectNeverCalledUnpaid(states)
  })
}

test('a direct revert has failed, and may be sent again', async ({
  page,
  wallet,
  sandbox,
  payer,
  newRefund,
}) => {
  wallet.once('eth_sendTransaction', ({ params }) => wallet.send(params[0], { gas: 30_000n }))
  await page.goto((await newRefund()).url)
  await connectAndSend(page)
  await expectNotice(page, 'reverted')
  await expectStatus(page, 'failed')
  await sendButton(page).click()
  await expectPaid(page)
  await expect(part(page, 'hash')).toHaveText(wallet.sent[1])
  expect(await sandbox.balanceOf(payer.address)).toBe(usdc('2.50'))
})
