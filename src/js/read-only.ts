// The features that only read. Each is imported on first use, so a refund loads none of them.
import type { AuditOptions, AuditReport } from './audit.ts'
import type { HistoryOptions, RefundHistory } from './history.ts'
import type { RefundWatch, WatchOptions } from './status.ts'

export { AuditFileError } from './audit-error.ts'
export type * from './generated/read-only.ts'
export type { AuditOptions, AuditReport, HistoryOptions, RefundHistory, RefundWatch, WatchOptions }

/** Follows one transfer until it is final. It needs no wallet and no token, and cannot send. */
export async function watchRefund(options: WatchOptions): Promise<RefundWatch> {
  return (await import('./status.ts')).watchRefund(options)
}

/** The refunds that this browser has made from this origin. It writes nothing and cannot send. */
export async function listRefunds(options: HistoryOptions): Promise<RefundHistory> {
  return (await import('./history.ts')).listRefunds(options)
}

/** Checks a list of refunds owed against the chain. Only node queries leave the browser. */
export async function auditRefunds(options: AuditOptions): Promise<AuditReport> {
  return (await import('./audit.ts')).auditRefunds(options)
}
