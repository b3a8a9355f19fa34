// The browser's journal, read and written behind the card's back.
import type { Page } from '@playwright/test'
import type { Json } from './script.ts'

const inStore = (page: Page, request: string): Promise<Json> =>
  page.evaluate(`new Promise((resolve) => {
    indexedDB.open('usdc-refund').onsuccess = ({ target: { result: database } }) => {
      const transaction = database.transaction('refunds', 'readwrite')
      const request = transaction.objectStore('refunds').${request}
      transaction.oncomplete = () => resolve(request.result)
      database.close()
    }
  })`)

export const readJournal = (page: Page): Promise<Json[]> => inStore(page, 'getAll()')

export const writeRecord = (page: Page, record: Json) =>
  inStore(page, `put(${JSON.stringify(record)}, '${record.id}')`)
