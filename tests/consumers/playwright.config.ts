import { defineConfig } from '@playwright/test'
import everyday from '../e2e/playwright.config.ts'

export default defineConfig({
  ...everyday,
  globalSetup: ['../e2e/support/set-up.ts', './install.ts'],
  workers: 1,
  timeout: 900_000,
})
