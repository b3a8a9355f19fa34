// Builds and starts the sandbox (docs/sandbox.md).
import { spawn } from 'node:child_process'
import { join, resolve } from 'node:path'
import { createInterface } from 'node:readline'
import { root, run } from './shell.ts'
import { ensureRust } from './toolchain.ts'

type Hex = `0x${string}`

export type SandboxInfo = {
  api_url: string
  rpc_url: string
  anvil_url: string
  chain_id: number
  usdc: Hex
  usdc_admin: Hex
  accounts: Hex[]
}

export const sandboxBinary = resolve(
  root,
  process.env.CARGO_TARGET_DIR ?? 'target',
  'debug/sandbox',
)

export function buildSandbox(): void {
  ensureRust()
  run('cargo', ['build', '--locked', '--package', 'sandbox'])
}

/** The sandbox ends with this process, or at `stop()`. */
export async function startSandbox() {
  const child = spawn(sandboxBinary, ['--node-modules', join(root, 'node_modules')], {
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  for await (const line of createInterface(child.stdout)) {
    return { info: JSON.parse(line) as SandboxInfo, child, stop: () => void child.kill() }
  }
  throw new Error('The sandbox stopped before it was ready.')
}
