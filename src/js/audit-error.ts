import { RefundError } from './errors.ts'
import type { FileProblem } from './generated/read-only.ts'

/** The file cannot be read without guessing. Nothing was checked. */
export class AuditFileError extends RefundError {
  /** The first 20 at most. */
  readonly problems: readonly FileProblem[]

  constructor(problems: FileProblem[]) {
    super('invalid_file', problems.map(({ message }) => message).join('\n'))
    this.problems = problems
  }
}
