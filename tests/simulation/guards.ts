// The money guards, each with the edit that removes it. `scripts/guards.ts` applies them in turn.

/** A file under src/, text that stands there exactly once, and what replaces it. */
export type Edit = [file: string, guard: string, without: string]

export const GUARDS: Record<string, Edit> = {
  // Sending.
  'no send without a committed claim': ['flow/send.rs', '(is_committed && is_own)', '(true)'],
  'no send on a claim that lost': ['flow/send.rs', '(is_committed && is_own)', '(is_committed)'],
  'the claim is judged inside the transaction': [
    'journal/change.rs',
    'if self.permits_attempt(seen) && ',
    'if ',
  ],
  'the checks knew of every attempt': [
    'journal/change.rs',
    ' && self.own().attempts.len() == *checked',
    '',
  ],
  'one open attempt among equal refunds': [
    'journal/group.rs',
    '.any(|record| record.open_attempt().is_some())',
    '.any(|_| false)',
  ],
  'one action at a time': ['flow/actions.rs', 'facts.busy.is_none() && ', ''],
  'a fresh scan before each send': [
    'flow/send.rs',
    'anchor = self.scan_afresh().await?',
    'anchor = self.chain.head_number()',
  ],
  'a rescan before a resend': ['flow/send.rs', '&& self.rescan(anchor).await?', '&& false'],
  'a rescan has two passes': ['flow/round.rs', 'if passes == 2', 'if passes == 1'],
  'a second scan after a slow shop': ['flow/send.rs', '<= SCAN_STAYS_FRESH_MS', '< u64::MAX'],
  'beforeSend can stop a send': ['flow/send.rs', 'lock.await?;', 'let _ = lock.await;'],
  'a late hello brings its beforeSend': [
    'flow/send.rs',
    'self.facts().shop.locks == locks',
    'true',
  ],
  'the wallet is read before a send': ['flow/send.rs', 'self.read_wallet().await;', ''],
  'an expired token cannot send': ['flow/facts.rs', 'signed.expires_at <= now', 'false'],
  'the payer is checked against the payment': [
    'flow/payment.rs',
    'self.refusal = Some(Code::PaymentMissing.into())',
    'self.original.paid = Some(Paid { amount: terms.amount, block: 0, time: None })',
  ],
  'the look-back runs': [
    'flow/look_back.rs',
    'if is_done(&self.facts()) {',
    'if true { return Ok(()) } else {',
  ],
  'an incomplete look-back needs confirming': [
    'flow/gate.rs',
    'add(self.look_back.hour.clone().and_then(Result::err));',
    '',
  ],
  'an earlier record is a duplicate': ['journal/group.rs', 'add(Match::Record(record));', ''],
  'an earlier transfer is a duplicate': ['journal/group.rs', 'add(Match::Transfer(transfer));', ''],
  'an unreadable record is not overwritten': [
    'journal/group.rs',
    '(None, Some(_)) => return None',
    '(None, Some(_)) => {}',
  ],

  // Saying that nothing was paid.
  'a decline proves nothing': [
    'journal/record.rs',
    'Outcome::Reverted | Outcome::Cancelled)',
    'Outcome::Reverted | Outcome::Cancelled | Outcome::Declined)',
  ],
  'an error is no decline': ['flow/send.rs', '_ => Outcome::Unusable', '_ => Outcome::Declined'],
  'only a direct revert is final': ['flow/trace.rs', 'reverted && is_direct', 'reverted'],
  'a revert or cancellation must settle': [
    'flow/trace.rs',
    'block.is_settled_at(&answer.head)',
    'true',
  ],
  'a speed-up is no cancellation': ['flow/trace.rs', 'transfer.to != terms.payer', 'true'],
  "another attempt's hash is not taken": ['flow/send.rs', 'a.route == Route::Wallet', 'false'],
  "'no' waits for the journal": [
    'flow/view.rs',
    'self.ledger.group_read || own.may_have_paid()',
    'true',
  ],
  'no refusal shows while a claim is written': ['flow/view.rs', ' if !self.is_claiming =>', ' =>'],

  // Saying that it was paid.
  'one log is credited once': ['journal/group.rs', ' || self.is_credited(transfer)', ''],
  'one log is adopted once': ['journal/change.rs', ' || self.is_credited(transfer)', ''],
  'only a newer log is credited': ['journal/group.rs', 'transfer.block > a.anchor && ', ''],
  'an older pasted hash is refused': [
    'flow/paste.rs',
    'Err(Code::HashOlder)',
    'Ok(Some(Change::AdoptTransfer(*transfer)))',
  ],
  'a transfer must settle': ['journal/change.rs', '|= settled && ', '|= '],
  'a reorg takes the credit back': [
    'journal/change.rs',
    'if credit.stands_in(canonical)',
    'if true',
  ],
  'the amount is exact': ['refund/terms.rs', ' && transfer.amount == self.amount', ''],
  'the sender is the merchant': ['refund/terms.rs', ' && transfer.from == self.merchant', ''],
  'the token is USDC': ['refund/erc20.rs', 'log.get("address").address()? == *usdc', 'true'],
  "the verifier's answer is about our hash": [
    'refund/api.rs',
    'body.get("refund_tx_hash").hash().as_ref() == Some(tx_hash)',
    'true',
  ],
  "the verifier's block is newer than the attempt": [
    'flow/verify.rs',
    '*block <= attempt.anchor',
    'false',
  ],
  'a verifier must name the block': [
    'flow/verify.rs',
    'if !is_proved => return',
    'if false => return',
  ],

  // Reading the chain.
  'a node is on our chain': ['chain/node.rs', 'if id == chain.network.chain_id', 'if true'],
  'a node has the blocks that it searched': [
    'chain/node.rs',
    'to.max(window.from) > head.number',
    'false',
  ],
  'a lagging node cannot clear a send': [
    'chain/node.rs',
    'head.number + LAG_BLOCKS < chain.head_number()',
    'false',
  ],
  'stuck nodes cannot clear a send': ['chain/mod.rs', '> STUCK_MS', '> u64::MAX - 1'],
  'scans overlap': ['chain/mod.rs', '.clamp(UNSETTLED_BLOCKS, 300)', '.min(0)'],
}
