import { buildSandbox } from '../../../scripts/sandbox-process.ts'
import { ensureChromium } from '../../../scripts/toolchain.ts'

export default function setUp() {
  ensureChromium()
  buildSandbox()
}
