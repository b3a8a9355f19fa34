// A user's project, in a temporary folder: its commands and its servers.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { expect } from '@playwright/test'
import { listen, type Server, sendFile } from '../../scripts/serve.ts'

/** A path in the folder that `install.ts` made. */
export const inTemporary = (...path: string[]) => join(process.env.CONSUMERS_FOLDER, ...path)

function start(folder: string, [program, ...args]: string[], more: object) {
  // `npm run` passes its own project's settings down, which a user's shell would not have.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_local_prefix)|^NODE_OPTIONS$/.test(name),
  )
  const env = { ...Object.fromEntries(inherited), NEXT_TELEMETRY_DISABLED: '1', ...more }
  const child = spawn(program, args, { cwd: folder, env, stdio: ['ignore', 'pipe', 'pipe'] })
  const printed: string[] = []
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => printed.push(text))
  return { child, output: () => printed.join('') }
}

/** Runs a command to its end, and returns what it printed. */
export async function runIn(folder: string, command: string[], env = {}): Promise<string> {
  const { child, output } = start(folder, command, env)
  const [status] = await once(child, 'close')
  if (status !== 0) throw new Error(`Failed: ${command.join(' ')}\n${output()}`)
  return output()
}

/** Starts a tool's own server, which takes `--port`. */
export async function serveWith(folder: string, command: string[], env = {}): Promise<Server> {
  const { url, close } = await listen(async () => {})
  close()
  const { child, output } = start(folder, [...command, '--port', new URL(url).port], env)
  process.once('exit', () => child.kill())
  await expect(() => fetch(url).catch(() => Promise.reject(new Error(output())))).toPass({
    timeout: 120_000,
  })
  return { url, close: () => void child.kill() }
}

/** Serves a folder as a static host does. `extra` holds further files by path. */
export function serveFiles(folder: string, extra: Record<string, string> = {}): Promise<Server> {
  return listen(async (_, response, path) => {
    const name = extname(path) ? path : join(path, 'index.html')
    const content = extra[name] ?? (await readFile(join(folder, name)).catch(() => undefined))
    return sendFile(response, name, content)
  })
}
