//! The stored format, and the rules for credit among equal refunds.

use crate::samples::*;
use alloy_primitives::B256;
use serde_json::{Value, json};
use usdc_refund::{
    journal::{Attempt, Change, Group, Outcome, Record, Route},
    refund::{
        erc20::{Transfer, TransferId},
        json::Json,
        notice::Code,
        receipt::Block,
    },
};

fn read(value: &Value) -> Option<Record> {
    Record::read(&value.clone().into())
}

#[test]
fn the_sample_opens_whole_and_is_written_back_unchanged() {
    let records: Vec<_> = stored_records().iter().map(|value| read(value).unwrap()).collect();
    let written: Vec<_> = records.iter().map(|record| Value::from(&record.to_json())).collect();
    assert_eq!(written, stored_records());

    let attempts = || records.iter().flat_map(|record| &record.attempts);
    assert!(Route::ALL.iter().all(|route| attempts().any(|a| a.route == *route)));
    assert!(Outcome::ALL.iter().all(|outcome| attempts().any(|a| a.outcome == *outcome)));
    let standings: Vec<_> = records.iter().map(|record| record.standing().1).collect();
    use Code::*;
    let expected =
        [RefundedVerified, PaidFromOtherAccount, VerifyMismatch, PendingSafe, Reorged, Ready];
    assert_eq!(standings, expected);
}

#[test]
fn a_later_version_or_a_damaged_attempt_makes_the_whole_record_unreadable() {
    let good = || stored_records().remove(0);
    assert!(read(&with(good(), "version", 2)).is_none());
    assert!(read(&with(good(), "attempts", Value::Null)).is_none());
    assert!(read(&with(good(), "credit", json!({}))).is_none());
    for field in ["key", "route", "anchor", "outcome"] {
        let mut record = good();
        record["attempts"][1][field] = "?".into();
        assert!(read(&record).is_none(), "{field}");
    }
}

fn record(id: &str, attempts: &[(Outcome, Option<u8>)]) -> Record {
    let attempt = |&(outcome, hash): &(Outcome, Option<u8>)| Attempt {
        outcome,
        tx_hash: hash.map(B256::repeat_byte),
        ..Attempt::new(1, Route::Wallet, 1_000, 100)
    };
    Record { attempts: attempts.iter().map(attempt).collect(), ..Record::new(id, &terms()) }
}

fn group(records: &[Record]) -> Group {
    let stored: Vec<Json> = records.iter().map(Record::to_json).collect();
    Group::new(records[0].clone()).refreshed(&stored).unwrap()
}

fn transfer(hash: u8, block: u64, time: u64) -> Transfer {
    let id = TransferId { tx_hash: B256::repeat_byte(hash), ordinal: 0 };
    let (from, to, amount, time) = (MERCHANT, PAYER, terms().amount, Some(time));
    Transfer { id, log_index: 0, block, block_hash: TX, time, from, to, amount }
}

fn credits(records: &[Record], seen: &[Transfer]) -> Vec<Option<u8>> {
    let mut group = group(records);
    group.credit(seen, 0);
    group.records().iter().map(|record| Some(record.credit?.id.tx_hash[0])).collect()
}

#[test]
fn a_transfer_goes_to_the_strongest_claim_alone() {
    let (open, seen) = (record("open", &[(Outcome::Asked, None)]), [transfer(7, 101, 1_001)]);
    let named = record("named", &[(Outcome::Released, Some(7))]);
    let declined = record("declined", &[(Outcome::Declined, None)]);
    assert_eq!(credits(&[open.clone(), named], &seen), [None, Some(7)]);
    assert_eq!(credits(&[declined, open.clone()], &seen), [None, Some(7)]);
    assert_eq!(credits(&[open], &[transfer(7, 100, 1_000)]), [None]);
}

#[test]
fn a_decline_claims_a_transfer_for_two_minutes() {
    for (time, code) in [(1_120, Code::Confirming), (1_121, Code::DuplicateTransfer)] {
        let mut group = group(&[record("a", &[(Outcome::Declined, None)])]);
        group.credit(&[transfer(7, 700, time)], time);
        assert_eq!(group.own().standing().1, code);
    }
}

#[test]
fn a_reorg_takes_the_credit_back() {
    let mut group = group(&[record("a", &[(Outcome::Sent, Some(7))])]);
    group.credit(&[transfer(7, 101, 1_001)], 0);
    let other = Block { number: 101, hash: B256::repeat_byte(9), time: 1_001 };
    group.apply(&Change::Canonical(other, true), &[], 0);
    assert_eq!(group.own().standing().1, Code::Reorged);
}

#[test]
fn records_that_adopt_each_other_cause_no_hang() {
    let pointing = |id, at: &str| Record { same_as: at.into(), ..record(id, &[]) };
    assert!(group(&[pointing("a", "b"), pointing("b", "a")]).own().attempts.is_empty());
}
