//! All of this browser's refunds of one amount between two wallets. Their transfers look alike, so
//! the rules for who gets credit for one, and who may send next, live here.

use super::{Attempt, Record};
use crate::refund::{erc20::Transfer, json::Json, terms::Terms};
use alloy_primitives::B256;

/// Something earlier that may be this refund.
#[derive(Clone, Copy)]
pub enum Match<'a> {
    Record(&'a Record),
    Transfer(&'a Transfer),
}

impl Match<'_> {
    pub fn id(&self) -> String {
        match self {
            Self::Record(record) => record.id.clone(),
            Self::Transfer(transfer) => transfer.id.text(),
        }
    }
}

#[derive(Clone)]
pub struct Group {
    /// The first is this token's own, stored or not.
    pub(super) records: Vec<Record>,
    /// Whether a stored equal refund could not be read.
    pub has_unreadable: bool,
}

impl Group {
    pub fn new(own: Record) -> Self {
        Self { records: vec![own], has_unreadable: false }
    }

    /// Takes in what is stored. A record that storage has lost is kept, to be written again.
    /// `None` if one of the known records has become unreadable: it must not be overwritten.
    pub fn refreshed(&self, stored: &[Json]) -> Option<Self> {
        let mut group = Self { records: self.records.clone(), has_unreadable: false };
        for json in stored {
            let known = group.records.iter_mut().find(|known| known.id == json.get("id").text());
            match (Record::read(json).filter(|read| read.terms == *self.terms()), known) {
                (Some(record), Some(known)) => *known = record,
                (Some(record), None) => group.records.push(record),
                (None, Some(_)) => return None,
                (None, None) => group.has_unreadable = true,
            }
        }
        Some(group)
    }

    /// The records that differ from storage. One with nothing to remember is not stored.
    pub fn unsaved(&self, stored: &[Json]) -> Vec<Json> {
        let mut unsaved = Vec::new();
        for record in &self.records {
            let is_blank = record.attempts.is_empty()
                && record.different.is_empty()
                && record.same_as.is_empty();
            let json = record.to_json();
            if !is_blank && !stored.contains(&json) {
                unsaved.push(json);
            }
        }
        unsaved
    }

    pub fn records(&self) -> &[Record] {
        &self.records
    }

    pub fn terms(&self) -> &Terms {
        &self.records[0].terms
    }

    fn own_index(&self) -> usize {
        let mut index = 0;
        // Bounded, in case stored records point at each other.
        for _ in &self.records {
            let target = &self.records[index].same_as;
            if target.is_empty() {
                break;
            }
            index = self.records.iter().position(|record| record.id == *target).unwrap_or(index);
        }
        index
    }

    /// The record that holds this refund's facts: this token's, or the one it adopted.
    pub fn own(&self) -> &Record {
        &self.records[self.own_index()]
    }

    pub(super) fn own_mut(&mut self) -> &mut Record {
        let index = self.own_index();
        &mut self.records[index]
    }

    /// Notes what the shop says about this refund, where nothing is noted yet.
    pub fn describe(&mut self, reference: &str, payment: Option<B256>) {
        let own = self.own_mut();
        own.payment = own.payment.or(payment);
        if own.reference.is_empty() {
            own.reference = reference.into();
        }
    }

    pub fn credited_to(&self, transfer: &Transfer) -> Option<&Record> {
        self.records
            .iter()
            .find(|record| record.credit.is_some_and(|credit| credit.id == transfer.id))
    }

    pub fn is_credited(&self, transfer: &Transfer) -> bool {
        self.credited_to(transfer).is_some()
    }

    pub fn is_for_another_payment(&self, record: &Record) -> bool {
        matches!((self.own().payment, record.payment), (Some(ours), Some(theirs)) if ours != theirs)
    }

    pub fn has_open_attempt(&self) -> bool {
        self.records.iter().any(|record| record.open_attempt().is_some())
    }

    /// What the merchant has yet to rule on before this refund may be sent.
    pub fn matches<'a>(&'a self, seen: &'a [Transfer]) -> Vec<Match<'a>> {
        let own = self.own();
        let mut matches = Vec::new();
        let mut add = |found: Match<'a>| {
            if !own.different.contains(&found.id()) {
                matches.push(found);
            }
        };
        own.strays.iter().for_each(|stray| add(Match::Transfer(stray)));
        for record in &self.records {
            if record.id != own.id && record.may_have_paid() && !self.is_for_another_payment(record)
            {
                add(Match::Record(record));
            }
        }
        // Later ones are strays.
        let anchor = own.first_anchor().unwrap_or(u64::MAX);
        for transfer in seen {
            if transfer.block <= anchor
                && own.terms.is_paid_by(transfer)
                && !self.is_credited(transfer)
            {
                add(Match::Transfer(transfer));
            }
        }
        matches
    }

    pub fn permits_attempt(&self, seen: &[Transfer]) -> bool {
        !self.own().is_paid() && !self.has_open_attempt() && self.matches(seen).is_empty()
    }

    /// Gives each transfer to at most one record, and notes those left over. `now` is chain time.
    pub fn credit(&mut self, seen: &[Transfer], now: u64) {
        // Strongest claim first.
        let claims: [fn(&Attempt, &Transfer, u64) -> bool; 3] = [
            |attempt, transfer, _| attempt.tx_hash == Some(transfer.id.tx_hash),
            |attempt, _, _| attempt.is_open(),
            |attempt, transfer, now| attempt.was_just_closed_at(transfer.time.unwrap_or(now)),
        ];
        for claims in claims {
            for transfer in seen {
                if !self.terms().is_paid_by(transfer) || self.is_credited(transfer) {
                    continue;
                }
                let owner = self.records.iter_mut().find(|record| {
                    record.credit.is_none()
                        && record.verified.is_none_or(|hash| hash == transfer.id.tx_hash)
                        && !record.different.contains(&transfer.id.text())
                        && (record.attempts.iter())
                            .any(|a| transfer.block > a.anchor && claims(a, transfer, now))
                });
                if let Some(owner) = owner {
                    owner.credit = Some(*transfer);
                }
            }
        }
        self.note_strays(seen);
    }

    fn note_strays(&mut self, seen: &[Transfer]) {
        let own = self.own();
        let Some(anchor) = own.first_anchor() else { return };
        let mut strays: Vec<Transfer> = Vec::new();
        for transfer in own.strays.iter().chain(seen) {
            let from_our_wallet =
                transfer.from == own.terms.merchant || own.other_senders.contains(&transfer.from);
            if transfer.block > anchor
                && from_our_wallet
                && own.terms.is_received_in(transfer)
                && !self.is_credited(transfer)
                && !own.different.contains(&transfer.id.text())
                && !strays.iter().any(|stray| stray.id == transfer.id)
            {
                strays.push(*transfer);
            }
        }
        self.own_mut().strays = strays;
    }
}
