//! What each answer of `verify` means.

use crate::samples::*;
use alloy_primitives::B256;
use serde_json::{Value, json};
use usdc_refund::refund::{
    api::{self, Verdict},
    notice::Code,
};

fn read(status: u16, body: Value) -> Verdict {
    Verdict::read(status, &body.into(), &terms(), &TX)
}

#[test]
fn refunded_must_be_about_our_transfer() {
    let refunded = Verdict::Refunded { block: Some(100) };
    assert_eq!(read(200, verify_answer()), refunded);
    assert_eq!(read(200, json!({ "raw": verify_answer() })), refunded);
    assert_eq!(read(200, with(verify_answer(), "payer", Value::Null)), refunded);
    for (field, other) in [
        ("refund_tx_hash", json!(B256::ZERO.to_string())),
        ("refund_tx_hash", Value::Null),
        ("refund_amount", json!("2500001")),
        ("refund_amount", Value::Null),
        ("payer", json!(STRANGER.to_string())),
        ("merchant", json!("nobody")),
    ] {
        assert_eq!(read(200, with(verify_answer(), field, other)), Verdict::Mismatch, "{field}");
    }
}

#[test]
fn the_code_decides_whatever_the_http_status() {
    for (code, verdict) in [
        ("REFUND_CONFIRMING", Verdict::NotYet),
        ("TRANSACTION_NOT_FOUND", Verdict::NotYet),
        ("REFUND_TRANSACTION_MISMATCH", Verdict::Mismatch),
        ("TRANSACTION_REVERTED", Verdict::Mismatch),
        ("RATE_LIMITED", Verdict::Fault(Code::RateLimited)),
        ("RPC_ERROR", Verdict::Fault(Code::ServerError)),
        ("A_NEW_CODE", Verdict::Refused("A_NEW_CODE".into())),
    ] {
        for (status, field) in [(200, "error"), (400, "error"), (409, "code")] {
            assert_eq!(read(status, with(verify_answer(), field, code)), verdict, "{code}");
        }
    }
}

#[test]
fn an_answer_with_no_code_is_a_passing_fault() {
    assert_eq!(read(200, json!({})), Verdict::Fault(Code::BadAnswer));
    assert_eq!(read(404, verify_answer()), Verdict::Fault(Code::BadAnswer));
    assert_eq!(read(429, json!({})), Verdict::Fault(Code::RateLimited));
    assert_eq!(read(502, verify_answer()), Verdict::Fault(Code::ServerError));
}

#[test]
fn free_text_is_never_taken_for_a_code() {
    assert_eq!(api::error_code(&json!({ "error": "bad token p2refund1.abc" }).into()), "");
}

#[test]
fn retry_after_is_obeyed_up_to_an_hour() {
    let wait = |seconds: Value| api::retry_after_ms(&json!({ "retry_after": seconds }).into());
    assert_eq!([json!(2), json!(1e9), json!(-1)].map(wait), [2_000, 3_600_000, 0]);
}
