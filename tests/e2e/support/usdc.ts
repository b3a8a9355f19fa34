// What Circle can do to its token.
import { parseAbi } from 'viem'
import type { Sandbox } from './sandbox.ts'

const abi = parseAbi([
  'function pause()',
  'function unpause()',
  'function blacklist(address)',
  'function unBlacklist(address)',
])

export async function asCircle({ client, info }: Sandbox, functionName, ...args): Promise<void> {
  const call = { abi, address: info.usdc, account: info.usdc_admin, functionName, args }
  await client.waitForTransactionReceipt({ hash: await client.writeContract(call) })
}
