//! The audit's progress and result, as callers see it.

use super::matching::time_of;
use crate::{
    books::sheet::{self, Column},
    chain::problem::NodeProblem,
    refund::{amount::Amount, erc20::Transfer, json::Json, text},
};
use serde::Serialize;

crate::named_enum! {
    AuditPhase {
        Reading = "reading",
        Scanning = "scanning",
        Hashes = "hashes",
        Rescanning = "rescanning",
        Matching = "matching",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AuditProgress {
    pub phase: AuditPhase,
    /// How much of this phase is done, from 0 to 1.
    pub fraction: f64,
    /// An estimate for this phase, once there is a pace to go by.
    pub seconds_left: Option<u32>,
}

impl From<AuditPhase> for AuditProgress {
    fn from(phase: AuditPhase) -> Self {
        Self { phase, fraction: 0.0, seconds_left: None }
    }
}

crate::named_enum! {
    Verdict {
        Refunded = "refunded",
        Missing = "missing",
        PaidTwice = "paid_twice",
        WrongAmount = "wrong_amount",
        Unchecked = "could_not_check",
    }
}

crate::named_enum! {
    NoteCode {
        NotScanned = "not_scanned",
        SearchedOnce = "searched_once",
        HashUnread = "hash_unread",
        HashPending = "hash_pending",
        OtherSender = "other_sender",
        OtherMerchant = "other_merchant",
        StaleNode = "stale_node",
        NotYetOwed = "not_yet_owed",
        HashUnknown = "hash_unknown",
        HashReverted = "hash_reverted",
        HashOther = "hash_other",
        InParts = "in_parts",
        BeforeOwed = "before_owed",
        Confirming = "confirming",
        CountedElsewhere = "counted_elsewhere",
        EarlierTransfer = "earlier_transfer",
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AuditNote {
    pub code: NoteCode,
    pub message: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AuditTransfer {
    pub tx_hash: String,
    #[cfg_attr(test, ts(type = "number"))]
    pub log_index: u64,
    pub amount: String,
    #[cfg_attr(test, ts(type = "number"))]
    pub time: u64,
}

impl From<&Transfer> for AuditTransfer {
    fn from(transfer: &Transfer) -> Self {
        Self {
            tx_hash: text::hex(transfer.id.tx_hash.as_slice()),
            log_index: transfer.log_index,
            amount: transfer.amount.decimal(),
            time: time_of(transfer),
        }
    }
}

/// Amounts are decimal USDC, as in "2.50". Times are Unix seconds.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AuditRow {
    /// As a spreadsheet numbers it, or the place in a JSON list.
    pub row: u32,
    pub reference: String,
    pub merchant: String,
    pub payer: String,
    pub amount: String,
    #[cfg_attr(test, ts(type = "number"))]
    pub owed_at: u64,
    /// As in "2026-11-03", where the file gave a date alone. `owedAt` is then its first second.
    pub owed_on: Option<String>,
    /// False where the file gave a date alone.
    pub has_time_of_day: bool,
    pub verdict: Verdict,
    /// The sum of `transfers`.
    pub paid: String,
    /// 0 is "at once". Null unless it was paid in full, after a known time of day.
    #[cfg_attr(test, ts(type = "number | null"))]
    pub seconds_to_refund: Option<u64>,
    pub transfers: Vec<AuditTransfer>,
    pub notes: Vec<AuditNote>,
    /// What is owed and what was paid.
    #[serde(skip)]
    pub units: (Amount, Amount),
}

#[derive(Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Tally {
    pub count: u32,
    pub owed: String,
    pub paid: String,
}

impl Tally {
    fn of<'a>(rows: impl Iterator<Item = &'a AuditRow>) -> Self {
        let (count, owed, paid) = rows
            .fold((0, Amount(0), Amount(0)), |(count, owed, paid), row| {
                (count + 1, owed.plus(row.units.0), paid.plus(row.units.1))
            });
        Self { count, owed: owed.decimal(), paid: paid.decimal() }
    }
}

/// In seconds. The median and p90 are by nearest rank.
#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TimeToRefund {
    pub count: u32,
    pub min: u32,
    pub median: u32,
    pub p90: u32,
    pub max: u32,
    pub over_a_minute: u32,
}

impl TimeToRefund {
    fn of(rows: &[AuditRow]) -> Option<Self> {
        let timed = rows.iter().filter_map(|row| row.seconds_to_refund);
        let mut seconds: Vec<u32> = timed.map(|s| s.try_into().unwrap_or(u32::MAX)).collect();
        seconds.sort_unstable();
        let percentile = |percent: usize| seconds[(seconds.len() * percent).div_ceil(100) - 1];
        Some(Self {
            min: *seconds.first()?,
            count: seconds.len() as u32,
            median: percentile(50),
            p90: percentile(90),
            max: percentile(100),
            over_a_minute: seconds.iter().filter(|seconds| **seconds > 60).count() as u32,
        })
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AuditSummary {
    pub all: Tally,
    pub refunded: Tally,
    pub missing: Tally,
    pub paid_twice: Tally,
    pub wrong_amount: Tally,
    pub could_not_check: Tally,
    /// What is missing or short, leaving out the rows that could not be checked.
    pub still_owed: String,
    pub overpaid: String,
    pub time_to_refund: Option<TimeToRefund>,
}

impl AuditSummary {
    pub fn of(rows: &[AuditRow]) -> Self {
        let tally = |verdict| Tally::of(rows.iter().filter(|row| row.verdict == verdict));
        let (mut still_owed, mut overpaid) = (Amount(0), Amount(0));
        for row in rows.iter().filter(|row| row.verdict != Verdict::Unchecked) {
            let (Amount(owed), Amount(paid)) = row.units;
            still_owed = still_owed.plus(Amount(owed.saturating_sub(paid)));
            overpaid = overpaid.plus(Amount(paid.saturating_sub(owed)));
        }
        Self {
            all: Tally::of(rows.iter()),
            refunded: tally(Verdict::Refunded),
            missing: tally(Verdict::Missing),
            paid_twice: tally(Verdict::PaidTwice),
            wrong_amount: tally(Verdict::WrongAmount),
            could_not_check: tally(Verdict::Unchecked),
            still_owed: still_owed.decimal(),
            overpaid: overpaid.decimal(),
            time_to_refund: TimeToRefund::of(rows),
        }
    }
}

/// From the oldest block that was searched to the newest. Times are Unix seconds.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ScannedPeriod {
    #[cfg_attr(test, ts(type = "number"))]
    pub from_block: u64,
    #[cfg_attr(test, ts(type = "number"))]
    pub to_block: u64,
    #[cfg_attr(test, ts(type = "number"))]
    pub from_time: u64,
    #[cfg_attr(test, ts(type = "number"))]
    pub to_time: u64,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AuditFindings {
    /// In the file's order.
    pub rows: Vec<AuditRow>,
    pub summary: AuditSummary,
    /// Null if nothing was searched.
    pub scanned: Option<ScannedPeriod>,
    /// Whether the caller stopped it before the end.
    pub stopped: bool,
    /// Set if the nodes ended it early.
    pub problem: Option<NodeProblem>,
    /// Totals and remarks in the file, which were not taken for refunds.
    pub ignored_rows: Vec<u32>,
    /// How many rows have a time of day but no zone, and so were read in `timeZone`.
    pub rows_without_zone: u32,
    pub network_label: &'static str,
    pub explorer_url: String,
}

fn joined(list: &Json, key: &str) -> String {
    list.items().iter().map(|item| item.get(key).text()).collect::<Vec<_>>().join(" ")
}

/// The audit can read its own export.
pub const COLUMNS: &[Column] = &[
    ("reference", |row| sheet::text(row.get("reference"))),
    ("verdict", |row| sheet::text(row.get("verdict"))),
    ("merchant", |row| sheet::text(row.get("merchant"))),
    ("payer", |row| sheet::text(row.get("payer"))),
    ("amount", |row| sheet::text(row.get("amount"))),
    ("paid", |row| sheet::text(row.get("paid"))),
    ("owed_at", |row| match row.get("owedOn").text() {
        "" => sheet::time(row.get("owedAt")),
        date => date.into(),
    }),
    ("refunded_at", |row| sheet::time(row.get("transfers").at(0).get("time"))),
    ("seconds_to_refund", |row| sheet::number(row.get("secondsToRefund"))),
    ("refund_hash", |row| joined(row.get("transfers"), "txHash")),
    ("notes", |row| joined(row.get("notes"), "message")),
    ("source_row", |row| sheet::number(row.get("row"))),
];
