export type RefundErrorCode =
  | 'invalid_option'
  | 'wasm_unavailable'
  | 'wasm_load_failed'
  | 'framed'
  | 'popup_blocked'
  | 'invalid_file'
  | 'journal_unavailable'

/** An integration mistake, or a browser that cannot run the module. Outcomes arrive as state. */
export class RefundError extends Error {
  override readonly name = 'RefundError'
  readonly code: RefundErrorCode

  constructor(code: RefundErrorCode, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}
