//! This browser's refunds, from the journal. Nothing here writes to it.

mod recheck;

use crate::{
    books::{
        Pace, Reader,
        sheet::{self, Column},
    },
    chain::problem::NodeProblem,
    journal::Record,
    refund::{
        json::Json,
        network::Network,
        notice::Code,
        status::{MoneyMoved, Status},
        text,
    },
};
use alloy_primitives::Address;
use serde::Serialize;
use std::collections::HashMap;

/// Times are Unix seconds, by the chain's clock.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RefundRecord {
    /// For the `resume` option.
    pub id: String,
    pub reference: String,
    pub status: Status,
    /// The status in more detail.
    pub code: Code,
    pub money_moved: MoneyMoved,
    pub merchant: String,
    pub payer: String,
    /// Decimal USDC, as in "2.50".
    pub amount: String,
    /// When the first attempt began.
    #[cfg_attr(test, ts(type = "number"))]
    pub started_at: u64,
    pub tx_hash: Option<String>,
    /// Set once the transfer is on chain.
    #[cfg_attr(test, ts(type = "number | null"))]
    pub log_index: Option<u64>,
    /// The original payment's hash.
    pub payment_hash: Option<String>,
    /// True if the chain may hold news of this refund that has not been seen.
    pub unchecked: bool,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct StoredRefunds {
    /// Unfinished ones first, then the newest first.
    pub refunds: Vec<RefundRecord>,
    /// Records that are damaged or from a later release.
    pub unreadable: u32,
    /// Records of another network.
    pub on_other_networks: u32,
    /// Set if the nodes ended the check early.
    pub problem: Option<NodeProblem>,
    pub network_label: &'static str,
    pub explorer_url: String,
}

struct Entry {
    record: Record,
    unchecked: bool,
}

impl Entry {
    fn started_at(&self) -> u64 {
        self.record.attempts.iter().map(|attempt| attempt.at).min().unwrap_or_default()
    }

    fn is_finished(&self) -> bool {
        self.record.standing().0 == Status::Refunded
    }
}

pub struct History {
    reader: Reader,
    entries: Vec<Entry>,
    /// What records that were merged into another called the refund, by that record's id.
    other_references: HashMap<String, String>,
    unreadable: u32,
    on_other_networks: u32,
    problem: Option<NodeProblem>,
}

impl History {
    pub fn new(reader: Reader) -> Self {
        let (entries, other_references) = Default::default();
        Self {
            reader,
            entries,
            other_references,
            unreadable: 0,
            on_other_networks: 0,
            problem: None,
        }
    }

    fn network(&self) -> &Network {
        &self.reader.chain.network
    }

    /// Takes in one stored record.
    pub fn add(&mut self, stored: &Json) {
        let Some(record) = Record::read(stored) else {
            self.unreadable += 1;
            return;
        };
        if record.terms.chain_id != self.network().chain_id {
            self.on_other_networks += 1;
        } else if !record.attempts.is_empty() {
            let mut entry = Entry { record, unchecked: false };
            entry.unchecked = !entry.is_finished() && entry.record.may_have_paid();
            self.entries.push(entry);
        } else if !record.reference.is_empty() {
            self.other_references.insert(record.same_as, record.reference);
        }
    }

    pub fn needs_check(&self) -> bool {
        self.entries.iter().any(|entry| entry.unchecked)
    }

    /// Brings the unfinished refunds up to date, in memory only.
    pub async fn check(&mut self, pace: &Pace) {
        self.problem =
            recheck::run(&self.reader, &mut self.entries, pace).await.err().map(Into::into);
    }

    pub async fn list(&self, pace: &Pace) -> StoredRefunds {
        let mut entries: Vec<&Entry> = self.entries.iter().collect();
        entries.sort_by_cached_key(|e| (e.is_finished(), std::cmp::Reverse(e.started_at())));
        let mut spelled: HashMap<Address, String> = HashMap::new();
        let mut refunds = Vec::with_capacity(entries.len());
        for entry in entries {
            let Entry { record, unchecked } = entry;
            let (status, code) = record.standing();
            let merchant = record.terms.merchant;
            let other_reference = || self.other_references.get(&record.id).cloned();
            refunds.push(RefundRecord {
                id: record.id.clone(),
                reference: match record.reference.as_str() {
                    "" => other_reference().unwrap_or_default(),
                    own => own.into(),
                },
                status,
                code,
                money_moved: record.money_moved(),
                merchant: spelled
                    .entry(merchant)
                    .or_insert_with(|| text::checksummed(&merchant))
                    .clone(),
                payer: text::checksummed(&record.terms.payer),
                amount: record.terms.amount.decimal(),
                started_at: entry.started_at(),
                tx_hash: record.tx_hash().map(|hash| text::hex(hash.as_slice())),
                log_index: record.credit.map(|credit| credit.log_index),
                payment_hash: record.payment.map(|hash| text::hex(hash.as_slice())),
                unchecked: *unchecked,
            });
            pace.step().await;
        }
        StoredRefunds {
            refunds,
            unreadable: self.unreadable,
            on_other_networks: self.on_other_networks,
            problem: self.problem.clone(),
            network_label: self.network().label,
            explorer_url: self.network().explorer_url.clone(),
        }
    }
}

/// The audit reads these.
pub const COLUMNS: &[Column] = &[
    ("reference", |refund| sheet::text(refund.get("reference"))),
    ("merchant", |refund| sheet::text(refund.get("merchant"))),
    ("payer", |refund| sheet::text(refund.get("payer"))),
    ("amount", |refund| sheet::text(refund.get("amount"))),
    ("owed_at", |refund| sheet::time(refund.get("startedAt"))),
    ("refund_hash", |refund| sheet::text(refund.get("txHash"))),
    ("status", |refund| sheet::text(refund.get("status"))),
    ("money_moved", |refund| sheet::text(refund.get("moneyMoved"))),
    ("payment_hash", |refund| sheet::text(refund.get("paymentHash"))),
];
