//! Gives each row its verdict. "Missing" needs two complete searches and no reason for doubt.

use super::{
    evidence::{Evidence, Lookup, Search},
    file::{Owed, Precision},
    matching::{AT_ONCE_SECONDS, Matching, time_of},
    pairs::{by_pair, in_order},
    report::{AuditNote, AuditRow, AuditTransfer, NoteCode, Verdict},
};
use crate::{
    books::{Pace, sheet},
    refund::{
        amount::Amount, erc20::Transfer, merchants::Merchants, receipt::SETTLE_SECONDS, text,
    },
};
use alloy_primitives::Address;
use std::collections::HashMap;

/// A head this far behind the clock comes from nodes that have stopped following the chain.
const STALE_SECONDS: u64 = 3600;

pub struct Judge<'a> {
    pub evidence: &'a Evidence,
    pub merchants: &'a Merchants,
    /// The user's clock, in Unix seconds.
    pub now: u64,
}

/// One row among those of its merchant and payer.
struct Case<'a> {
    row: &'a Owed,
    covers: Vec<&'a Transfer>,
    rows: &'a [&'a Owed],
    transfers: &'a [Transfer],
    owners: &'a [Option<usize>],
}

fn note(code: NoteCode, message: impl Into<String>) -> AuditNote {
    AuditNote { code, message: message.into() }
}

impl Judge<'_> {
    /// The results, in the list's order.
    pub async fn judge(&self, all: &[Owed], pace: &Pace) -> Vec<AuditRow> {
        let mut results: Vec<Option<AuditRow>> = all.iter().map(|_| None).collect();
        let mut merchants: HashMap<Address, String> = HashMap::new();
        for (pair, mut places) in by_pair(all, pace).await {
            let (rows, transfers) = in_order(all, &mut places, self.evidence.transfers.get(&pair));
            let Matching { owners, covers, .. } = Matching::new(&rows, &transfers);
            let merchant = merchants.entry(pair.0).or_insert_with(|| text::checksummed(&pair.0));
            let payer = text::checksummed(&pair.1);
            for ((row, covers), place) in rows.iter().zip(covers).zip(places) {
                let covers = covers.iter().map(|cover| &transfers[*cover]).collect();
                let case =
                    Case { row, covers, rows: &rows, transfers: &transfers, owners: &owners };
                results[place] = Some(self.result(&case, merchant, &payer));
                pace.step().await;
            }
        }
        // Unlike `flatten`, this collects in place.
        results.into_iter().map_while(|result| result).collect()
    }

    fn result(&self, case: &Case, merchant: &str, payer: &str) -> AuditRow {
        let Case { row, covers, .. } = case;
        let paid = case.paid();
        let mut exact = covers.iter().filter(|cover| cover.amount == row.amount);
        let mut notes = Vec::new();
        let verdict = if exact.nth(1).is_some() {
            Verdict::PaidTwice
        } else if paid == row.amount {
            self.remark_on_refund(case, &mut notes);
            Verdict::Refunded
        } else if let Some(doubt) = self.doubt(case) {
            notes.push(doubt);
            Verdict::Unchecked
        } else if covers.is_empty() {
            notes.extend(case.nearest_other_transfer());
            Verdict::Missing
        } else {
            Verdict::WrongAmount
        };
        notes.extend(self.remark_on_hash(case));
        let whole_at = match verdict {
            Verdict::Refunded => covers.last(),
            Verdict::PaidTwice => covers.iter().find(|cover| cover.amount == row.amount),
            _ => None,
        };
        AuditRow {
            row: row.row,
            reference: row.reference.clone(),
            merchant: merchant.into(),
            payer: payer.into(),
            amount: row.amount.decimal(),
            owed_at: row.since.time,
            owed_on: row.since.date_alone.map(|date| date.to_string()),
            has_time_of_day: row.since.precision != Precision::Day,
            verdict,
            paid: paid.decimal(),
            seconds_to_refund: whole_at.and_then(|transfer| seconds_to_refund(row, transfer)),
            transfers: covers.iter().map(|cover| AuditTransfer::from(*cover)).collect(),
            notes,
            units: (row.amount, paid),
        }
    }

    /// Why a refund that was not found may exist all the same.
    fn doubt(&self, case: &Case) -> Option<AuditNote> {
        let Case { row, .. } = case;
        let lookup = row.hash.and_then(|hash| self.evidence.lookups.get(&hash));
        let is_unread = lookup.is_none() && self.evidence.unseen_hash(row).is_some();
        let head_time = self.evidence.head.map_or(0, |head| head.time);
        let other_sender = match lookup {
            Some(Lookup::Mined(transfers)) => (transfers.iter())
                .find(|t| t.to == row.payer && t.amount == row.amount && t.from != row.merchant),
            _ => None,
        };
        Some(if !self.evidence.covers(Search::First, row) {
            note(NoteCode::NotScanned, "The search ended before it reached this date.")
        } else if is_unread {
            note(NoteCode::HashUnread, "The search ended before this hash was looked up.")
        } else if matches!(lookup, Some(Lookup::Pending)) {
            note(
                NoteCode::HashPending,
                "This transaction is waiting to be mined. Do not pay again.",
            )
        } else if let Some(transfer) = other_sender {
            let sender = text::checksummed(&transfer.from);
            note(NoteCode::OtherSender, format!("This hash paid the amount, but from {sender}."))
        } else if case.paid() < row.amount && !self.evidence.covers(Search::Second, row) {
            let message = "One search did not find it, and the second ended before this date.";
            note(NoteCode::SearchedOnce, message)
        } else if !case.covers.is_empty() {
            return None;
        } else if !self.merchants.allow(&row.merchant) {
            note(NoteCode::OtherMerchant, "This merchant is not one of this site's wallets.")
        } else if head_time + STALE_SECONDS < self.now {
            let message = "The newest block is over an hour old by this computer's clock.";
            note(NoteCode::StaleNode, message)
        } else if row.earliest_start() > head_time {
            note(NoteCode::NotYetOwed, "This date is in the future.")
        } else {
            return None;
        })
    }

    fn remark_on_refund(&self, case: &Case, notes: &mut Vec<AuditNote>) {
        let Case { row, covers, .. } = case;
        if covers.len() > 1 {
            notes.push(note(NoteCode::InParts, format!("Paid in {} parts.", covers.len())));
        }
        if !self.evidence.covers(Search::First, row) {
            let message = "The search ended early, so a second payment is not ruled out.";
            notes.push(note(NoteCode::NotScanned, message));
        }
        let (time, head) = (covers.last().map_or(0, |cover| time_of(cover)), self.evidence.head);
        if time + AT_ONCE_SECONDS < row.since.time {
            notes.push(note(NoteCode::BeforeOwed, "Paid before the time in the file."));
        }
        if head.is_some_and(|head| head.time < time + SETTLE_SECONDS) {
            notes.push(note(NoteCode::Confirming, "Paid seconds ago, and not yet confirmed."));
        }
    }

    fn remark_on_hash(&self, case: &Case) -> Option<AuditNote> {
        let hash = case.row.hash.filter(|_| !case.row.hash_is_from_reference)?;
        if case.covers.iter().any(|cover| cover.id.tx_hash == hash) {
            return None;
        }
        let other = || note(NoteCode::HashOther, "The hash in the file is not this row's refund.");
        match self.evidence.lookups.get(&hash) {
            Some(Lookup::Unknown) => {
                Some(note(NoteCode::HashUnknown, "No node knows the hash in the file."))
            }
            Some(Lookup::Reverted) => {
                Some(note(NoteCode::HashReverted, "The transaction in the file reverted."))
            }
            Some(Lookup::Pending) if !case.covers.is_empty() => Some(note(
                NoteCode::HashPending,
                "The transaction in the file is still waiting to be mined, and may pay again.",
            )),
            Some(Lookup::Pending) => None,
            Some(Lookup::Mined(_)) => Some(other()),
            None => self.evidence.seen.contains(&hash).then(other),
        }
    }
}

impl Case<'_> {
    fn paid(&self) -> Amount {
        self.covers.iter().fold(Amount(0), |sum, cover| sum.plus(cover.amount))
    }

    /// What to look at before paying a row that is missing.
    fn nearest_other_transfer(&self) -> Option<AuditNote> {
        let later = self.transfers.partition_point(|t| time_of(t) < self.row.earliest_start());
        if let Some(owner) = self.owners.get(later).copied().flatten() {
            let row = self.rows[owner].row;
            let message = format!("A later transfer to this payer is counted for row {row}.");
            return Some(note(NoteCode::CountedElsewhere, message));
        }
        let before = later.checked_sub(1).filter(|before| self.owners[*before].is_none())?;
        let transfer = Some(&self.transfers[before]).filter(|t| t.amount == self.row.amount)?;
        let (time, hash) = (sheet::iso_time(time_of(transfer)), transfer.id.tx_hash);
        let message = format!(
            "An equal transfer went out at {time}, before this was owed. If it is this refund, put \
             its hash in the file: {hash}"
        );
        Some(note(NoteCode::EarlierTransfer, message))
    }
}

/// `None` for a date without a time, and for a refund from well before it was owed.
fn seconds_to_refund(row: &Owed, transfer: &Transfer) -> Option<u64> {
    let (owed, paid) = (row.since.time, time_of(transfer));
    let seconds = if paid.abs_diff(owed) <= AT_ONCE_SECONDS { 0 } else { paid.checked_sub(owed)? };
    (row.since.precision != Precision::Day).then_some(seconds)
}
