import { buildSandbox } from '../../../scripts/sandbox-process.ts'
import { useChromium } from '../../../scripts/toolchain.ts'

export default function setUp() {
  useChromium()
  buildSandbox()
}
