// ERC-4337's EntryPoint 0.8 and its two reference accounts, with the test as the bundler.
import { createRequire } from 'node:module'
import { type Address, concat, encodeFunctionData, type Hex, type LocalAccount, toHex } from 'viem'
import { entryPoint08Address as entryPoint } from 'viem/account-abstraction'
import type { Sandbox } from './sandbox.ts'

const artifact = (name: string) =>
  createRequire(import.meta.url)(`@account-abstraction/contracts/artifacts/${name}.json`)
const ENTRY_POINT = { address: entryPoint, abi: artifact('EntryPoint').abi }
const bundlerOf = (sandbox: Sandbox) => sandbox.info.accounts[9]

async function deploy(sandbox: Sandbox, name: string, args = []): Promise<Address> {
  const { client } = sandbox
  const hash = await client.deployContract({ ...artifact(name), args, account: bundlerOf(sandbox) })
  return (await client.waitForTransactionReceipt({ hash })).contractAddress
}

/** The accounts expect it at its real address. */
async function ensureEntryPoint(sandbox: Sandbox): Promise<void> {
  if (await sandbox.client.getCode({ address: entryPoint })) return
  const bytecode = await sandbox.client.getCode({ address: await deploy(sandbox, 'EntryPoint') })
  await sandbox.client.setCode({ address: entryPoint, bytecode })
}

/** A funded contract account, which `owner` signs for. */
export async function createSmartAccount(sandbox: Sandbox, owner: Address): Promise<Address> {
  await ensureEntryPoint(sandbox)
  const { client } = sandbox
  const address = await deploy(sandbox, 'SimpleAccountFactory', [entryPoint])
  const factory = { address, abi: artifact('SimpleAccountFactory').abi }
  const account = await client.readContract({ ...factory, functionName: 'senderCreator' })
  await sandbox.fund(account, '0')
  const creation = { ...factory, functionName: 'createAccount', args: [owner, 0n], account }
  const { result, request } = await client.simulateContract(creation)
  await client.waitForTransactionReceipt({ hash: await client.writeContract(request) })
  await sandbox.fund(result)
  return result
}

/** Gives an ordinary account code, by EIP-7702. */
export async function delegate(sandbox: Sandbox, account: LocalAccount): Promise<void> {
  await ensureEntryPoint(sandbox)
  const { client } = sandbox
  const contractAddress = await deploy(sandbox, 'Simple7702Account')
  const authorization = await client.signAuthorization({
    account,
    contractAddress,
    executor: 'self',
  })
  const transaction = { account, to: account.address, authorizationList: [authorization] }
  await client.waitForTransactionReceipt({ hash: await client.sendTransaction(transaction) })
}

const packed = (high: number, low: number) =>
  concat([toHex(high, { size: 16 }), toHex(low, { size: 16 })])

export async function signOperation(
  sandbox: Sandbox,
  { sender, signer, calls, callGas = 300_000 },
) {
  const { client } = sandbox
  const read = (functionName, ...args) =>
    client.readContract({ ...ENTRY_POINT, functionName, args })
  const operation = {
    sender,
    nonce: await read('getNonce', sender, 0n),
    initCode: '0x',
    callData: encodeFunctionData({
      abi: artifact('BaseAccount').abi,
      functionName: 'executeBatch',
      args: [calls.map(({ to, data }) => ({ target: to, value: 0n, data }))],
    }),
    accountGasLimits: packed(200_000, callGas),
    preVerificationGas: 50_000n,
    gasFees: packed(1e9, 1e9),
    paymasterAndData: '0x',
    signature: '0x',
  }
  const hash: Hex = await read('getUserOpHash', operation)
  const signed = { ...operation, signature: await signer.sign({ hash }) }

  /** Returns the bundle's receipt. With too little gas, the whole bundle reverts. */
  async function bundle(gas = 2_000_000n) {
    const account = bundlerOf(sandbox)
    const call = { ...ENTRY_POINT, functionName: 'handleOps', args: [[signed], account] }
    const hash = await client.writeContract({ ...call, account, gas })
    return client.waitForTransactionReceipt({ hash })
  }
  return { hash, bundle }
}
