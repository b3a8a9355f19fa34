// Prism, which checks API traffic against P2Flux's OpenAPI file. `scripts/contract.ts` installs it.
import { spawn } from 'node:child_process'

export async function startPrism(openApiFile: string, apiUrl: string) {
  const flags = ['--errors', '--host', '127.0.0.1', '--port', '0']
  const child = spawn('prism', ['proxy', openApiFile, apiUrl, ...flags], {
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const url = await new Promise<string>((resolve, reject) => {
    child.stdout.on('data', (output) => {
      const url = /listening on (http:\/\/[\d.:]+)/.exec(output)?.[1]
      if (url) resolve(url)
    })
    child.on('error', reject).on('exit', () => reject(new Error('Prism did not start.')))
  })
  return { url, stop: () => void child.kill() }
}

/** What Prism found wrong with a request or its answer, if anything. */
export function violationIn(response: Response, body: unknown): string | null {
  const isPrisms = response.headers.get('content-type')?.includes('problem+json')
  return isPrisms ? JSON.stringify(body) : response.headers.get('sl-violations')
}
