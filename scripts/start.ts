// Builds everything, then runs the demo.
import { build } from './build.ts'

await build()
await import('./demo.ts')
