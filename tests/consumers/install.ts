// Packs the package, and installs it beside the pinned tools, outside the checkout.
import { cpSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { root } from '../../scripts/shell.ts'
import { inTemporary, runIn } from './project.ts'

export default async function install() {
  const folder = mkdtempSync(join(tmpdir(), 'usdc-refund-consumers-'))
  process.env.CONSUMERS_FOLDER = folder
  await runIn(root, ['npm', 'pack', '--pack-destination', folder])
  const tarball = inTemporary('usdc-refund.tgz')
  renameSync(inTemporary(readdirSync(folder)[0]), tarball)

  const shop = inTemporary('shop')
  cpSync(join(root, 'tests/consumers/apps'), shop, { recursive: true })
  for (const file of ['package.json', 'package-lock.json']) {
    cpSync(join(root, 'tests/consumers', file), join(shop, file))
  }
  await runIn(shop, ['npm', 'install', '--ignore-scripts', '--prefer-offline', tarball])
  return () => rmSync(folder, { recursive: true, force: true })
}
