//! The ways a record can change. Each is applied inside a journal transaction, to what is stored
//! at that moment, so each checks its own preconditions: another tab may have got there first.

use super::{Attempt, Group, Outcome, Record};
use crate::refund::{erc20::Transfer, receipt::Block};
use alloy_primitives::{Address, B256};

const MAX_OTHER_SENDERS: usize = 8;
/// Every poll moves the cursor; only a move this large is worth a write.
const CURSOR_STEP: u64 = 1_000;

#[derive(Clone)]
pub enum Change {
    /// The wallet answered an attempt, or the chain showed what became of it.
    Outcome {
        key: u64,
        outcome: Outcome,
        tx_hash: Option<B256>,
    },
    Nonce {
        key: u64,
        nonce: u64,
    },
    OtherSender(Address),
    /// The canonical block at its height, and whether it has settled.
    Canonical(Block, bool),
    Scanned {
        from: u64,
        to: u64,
    },
    Verdict {
        tx_hash: B256,
        accepted: bool,
    },

    // The merchant's decisions.
    /// `checked` counts the attempts that the checks before this click knew of.
    Claim {
        attempt: Attempt,
        checked: usize,
    },
    /// The attempt as it was when the merchant said that nothing is pending.
    Release(Attempt),
    Different(String),
    AdoptTransfer(Transfer),
    AdoptRecord(String),
}

impl Group {
    /// `seen` holds the transfers that this tab has found; `now` is chain time.
    pub fn apply(&mut self, change: &Change, seen: &[Transfer], now: u64) {
        match change {
            Change::Claim { attempt, checked } => {
                if self.permits_attempt(seen) && self.own().attempts.len() == *checked {
                    let own = self.own_mut();
                    own.cursor = own.cursor.max(attempt.anchor);
                    own.attempts.push(*attempt);
                }
            }
            // Only a record's own tab notes its strays, so no other may move its cursor past them.
            Change::Scanned { from, to } => {
                let own = self.own_mut();
                let follows_on = *from <= own.cursor + 1 && *to >= own.cursor + CURSOR_STEP;
                if follows_on && !own.attempts.is_empty() {
                    own.cursor = *to;
                }
            }
            Change::Different(id) => self.own_mut().different.push(id.clone()),
            Change::AdoptTransfer(transfer) => self.adopt_transfer(transfer, seen, now),
            Change::AdoptRecord(id) => self.adopt_record(id),
            Change::OtherSender(sender) => {
                let senders = &mut self.own_mut().other_senders;
                if !senders.contains(sender) && senders.len() < MAX_OTHER_SENDERS {
                    senders.push(*sender);
                }
            }
            Change::Verdict { tx_hash, accepted } => {
                let own = self.own_mut();
                if own.tx_hash() == Some(*tx_hash) {
                    own.verified = accepted.then_some(*tx_hash);
                    own.mismatch = (!accepted).then_some(*tx_hash);
                }
            }
            _ => self.records.iter_mut().for_each(|record| record.learn(change, now)),
        }
    }

    fn adopt_transfer(&mut self, transfer: &Transfer, seen: &[Transfer], now: u64) {
        if self.own().is_paid() || self.is_credited(transfer) {
            return;
        }
        // The other look-alikes from before were no attempt of this refund's: not "paid twice".
        let earlier = self.own().first_anchor().unwrap_or(u64::MAX);
        let own = self.own_mut();
        for other in seen {
            if other.block <= earlier && other.id != transfer.id && own.terms.is_paid_by(other) {
                own.different.push(other.id.text());
            }
        }
        own.cursor = own.cursor.max(transfer.block);
        own.attempts.push(Attempt::found(transfer, Outcome::Sent, transfer.time.unwrap_or(now)));
        own.credit = Some(*transfer);
    }

    fn adopt_record(&mut self, id: &str) {
        let is_adoptable = |record: &Record| record.id == id && !record.attempts.is_empty();
        if self.own().is_paid() || self.own().id == id || !self.records.iter().any(is_adoptable) {
            return;
        }
        let own = self.own_mut();
        let (attempts, cursor) = (std::mem::take(&mut own.attempts), own.cursor);
        let senders = std::mem::take(&mut own.other_senders);
        own.strays.clear();
        own.same_as = id.into();
        let adopted = self.own_mut();
        if !attempts.is_empty() {
            adopted.cursor = adopted.cursor.min(cursor);
        }
        adopted.attempts.extend_from_slice(&attempts);
        adopted.other_senders.extend_from_slice(&senders);
    }
}

impl Record {
    /// Applies news that may concern any record of the group.
    fn learn(&mut self, change: &Change, now: u64) {
        match change {
            Change::Canonical(block, settled) => self.check_against(block, *settled, now),
            _ => {
                for attempt in &mut self.attempts {
                    let (hash, was) = (attempt.tx_hash, attempt.outcome);
                    attempt.learn(change);
                    if attempt.outcome != was {
                        attempt.outcome_at = now;
                        // The chain outranks a verifier that was believed without a log.
                        if self.credit.is_none() && self.verified == hash {
                            self.verified = None;
                        }
                    }
                }
            }
        }
    }

    fn check_against(&mut self, canonical: &Block, settled: bool, now: u64) {
        self.strays.retain_mut(|stray| stray.stands_in(canonical));
        let Some(credit) = &mut self.credit else { return };
        if credit.stands_in(canonical) {
            self.settled |= settled && credit.block == canonical.number;
            return;
        }
        // Its transaction is pending again, whoever sent it.
        let reorged = Attempt::found(credit, Outcome::Reorged, now);
        match self.attempts.iter_mut().find(|attempt| attempt.tx_hash == reorged.tx_hash) {
            Some(attempt) => attempt.outcome = Outcome::Reorged,
            None => self.attempts.push(reorged),
        }
        self.cursor = self.cursor.min(reorged.anchor);
        (self.credit, self.settled, self.verified, self.mismatch) = (None, false, None, None);
    }
}

impl Attempt {
    fn learn(&mut self, change: &Change) {
        match *change {
            Change::Outcome { key, outcome, tx_hash } if key == self.key => {
                // After an override, only a hash or a proof is news.
                let is_news = self.is_open()
                    || !matches!(outcome, Outcome::Unusable | Outcome::Declined | Outcome::Empty);
                if is_news && !self.is_proved_unpaid() {
                    (self.outcome, self.tx_hash) = (outcome, tx_hash);
                }
            }
            Change::Nonce { key, nonce } if key == self.key => self.nonce = Some(nonce),
            Change::Release(shown) if (shown.key, shown.outcome) == (self.key, self.outcome) => {
                self.outcome = Outcome::Released;
            }
            _ => {}
        }
    }
}
