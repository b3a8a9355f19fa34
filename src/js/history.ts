import { findHash, history, historyCsv } from '#wasm/books.js'
import { csvFile, detached, loadBooks } from './books.ts'
import { RefundError } from './errors.ts'
import type { RefundRecord, StoredRefunds } from './generated/read-only.ts'
import { A_FUNCTION, checkNetworkOptions, type NetworkOptions } from './options.ts'

export type HistoryOptions = NetworkOptions & {
  /** Gets the list as stored, before unfinished refunds are checked. Not called if there is none. */
  onStored?: ((history: RefundHistory) => void) | undefined
}

export type RefundHistory = StoredRefunds & {
  /** The refunds whose reference, amount, wallets or hashes hold the text. */
  search(text: string): RefundRecord[]
  /** These refunds, or all, as a file that the audit can read. */
  toCsv(refunds?: readonly RefundRecord[]): Promise<Blob>
}

function withMethods(stored: StoredRefunds): RefundHistory {
  return {
    ...stored,
    search(text) {
      const wanted = (findHash(text)?.slice(2) ?? text).trim().toLowerCase()
      return stored.refunds.filter(({ reference, amount, payer, merchant, txHash, paymentHash }) =>
        [reference, amount, payer, merchant, txHash, paymentHash].some((field) =>
          field?.toLowerCase().includes(wanted),
        ),
      )
    },
    toCsv: async (refunds = stored.refunds) => csvFile(await historyCsv([...refunds])),
  }
}

export async function listRefunds(options: HistoryOptions): Promise<RefundHistory> {
  const { onStored, ...checked } = checkNetworkOptions(options, { onStored: A_FUNCTION })
  await loadBooks(checked.wasmUrl)
  const report = detached((stored: StoredRefunds) => onStored?.(withMethods(stored)))
  const stored = await history(checked, report).catch((cause) => {
    const message = "This browser's storage could not be read. It may be blocked for this site."
    throw new RefundError('journal_unavailable', message, { cause })
  })
  return withMethods(stored)
}
