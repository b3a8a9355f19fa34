import { audit, auditCsv } from '#wasm/books.js'
import { AuditFileError } from './audit-error.ts'
import { csvFile, detached, loadBooks } from './books.ts'
import type {
  AuditFindings,
  AuditProgress,
  AuditRow,
  DateOrder,
  FileProblem,
} from './generated/read-only.ts'
import { A_FUNCTION, checkNetworkOptions, matches, type NetworkOptions } from './options.ts'

export type AuditOptions = NetworkOptions & {
  /** The refunds that are owed, as CSV or JSON: the text, or a file. */
  file: string | Blob
  /** For dates such as 01/02/2026, where no other row shows the order. */
  dateOrder?: DateOrder | undefined
  /** The zone of times that name none: UTC by default, or this computer's. */
  timeZone?: 'utc' | 'local' | undefined
  onProgress?: ((progress: AuditProgress) => void) | undefined
  /** Stops the search. The promise still resolves, with what is known by then. */
  signal?: AbortSignal | undefined
}

export type AuditReport = AuditFindings & {
  /** These rows, or all, as a file for a spreadsheet. */
  toCsv(rows?: readonly AuditRow[]): Promise<Blob>
}

const MAX_BYTES = 64_000_000

function refuse(code: FileProblem['code'], message: string): AuditFileError {
  return new AuditFileError([{ code, row: null, message }])
}

/** Unlike `Blob.text`, `FileReader` heeds the byte-order mark of Excel's "Unicode Text". */
function textOf(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(reader.result as string)
    reader.onerror = () =>
      reject(
        refuse('not_text', 'The file could not be opened. If it has changed, choose it again.'),
      )
    reader.readAsText(file)
  })
}

export async function auditRefunds(options: AuditOptions): Promise<AuditReport> {
  const { file, onProgress, signal, ...checked } = checkNetworkOptions(
    options,
    {
      file: ['CSV or JSON, as text or a Blob', (v) => typeof v === 'string' || v instanceof Blob],
      dateOrder: ["'day-first' or 'month-first'", matches(/^(day|month)-first$/)],
      timeZone: ["'utc' or 'local'", matches(/^(utc|local)$/)],
      onProgress: A_FUNCTION,
      signal: ['an AbortSignal', (value) => value instanceof AbortSignal],
    },
    ['file'],
  )
  if ((typeof file === 'string' ? file.length : file.size) > MAX_BYTES) {
    throw refuse('too_large', 'The file is larger than 64 MB. Split it by merchant or by payer.')
  }
  const stopped = new Promise<unknown>((resolve) =>
    signal?.aborted ? resolve(null) : signal?.addEventListener('abort', resolve, { once: true }),
  )
  const reading = typeof file === 'string' ? file : textOf(file)
  const [text] = await Promise.all([reading, loadBooks(checked.wasmUrl)])
  const findings: AuditFindings = await audit(checked, text, detached(onProgress), stopped).catch(
    (failure) => Promise.reject(Array.isArray(failure) ? new AuditFileError(failure) : failure),
  )
  return { ...findings, toCsv: async (rows = findings.rows) => csvFile(await auditCsv([...rows])) }
}
