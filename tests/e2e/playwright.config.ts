import { defineConfig } from '@playwright/test'
import { findChromium, LOOPBACK_ONLY } from '../../scripts/toolchain.ts'

export default defineConfig({
  testMatch: '**/*.spec.ts',
  outputDir: '../../test-results',
  globalSetup: './support/set-up.ts',
  fullyParallel: true,
  forbidOnly: Boolean(process.env.CI),
  workers: 2,
  // The report lists a test that needed its retry as flaky.
  retries: process.env.CI ? 1 : 0,
  reporter: 'list',
  // Generous, so that a busy machine fails nothing. No test here measures speed.
  timeout: 120_000,
  expect: { timeout: 40_000 },
  use: { launchOptions: { executablePath: findChromium(), args: [LOOPBACK_ONLY] } },
})
