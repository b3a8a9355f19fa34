//! What a receipt proves.

use crate::samples::*;
use alloy_primitives::B256;
use serde_json::{Value, json};
use usdc_refund::refund::{
    erc20,
    receipt::{Block, Receipt},
};

fn read(receipt: Value) -> Option<Receipt> {
    Receipt::read(&receipt.into(), &base().usdc)
}

fn pays(receipt: Value) -> bool {
    read(receipt).unwrap().transfers.iter().any(|transfer| terms().is_paid_by(transfer))
}

fn refund() -> Value {
    transfer_log(MERCHANT, PAYER, UNITS)
}

#[test]
fn only_the_exact_usdc_transfer_pays() {
    assert!(pays(receipt([transfer_log(MERCHANT, STRANGER, 900), refund()])));
    assert!(!pays(receipt([])));
    assert!(!pays(with(receipt([refund()]), "status", "0x0")));
    for look_alike in [
        with(refund(), "address", STRANGER.to_string()),
        with(refund(), "removed", true),
        with(refund(), "blockHash", B256::ZERO.to_string()),
        // The amount plus 2^64.
        with(refund(), "data", format!("0x{:048x}{UNITS:016x}", 1)),
        transfer_log(STRANGER, PAYER, UNITS),
        transfer_log(MERCHANT, STRANGER, UNITS),
        transfer_log(MERCHANT, PAYER, UNITS + 1),
        transfer_log(MERCHANT, PAYER, 0),
    ] {
        assert!(!pays(receipt([look_alike.clone()])), "{look_alike}");
    }
}

#[test]
fn an_unsealed_or_partial_receipt_is_none() {
    assert!(read(with(receipt([refund()]), "blockHash", B256::ZERO.to_string())).is_none());
    for field in ["status", "logs", "blockNumber", "blockHash"] {
        assert!(read(with(receipt([refund()]), field, Value::Null)).is_none(), "{field}");
    }
}

#[test]
fn equal_transfers_in_one_transaction_are_two_and_a_repeated_log_is_one() {
    let ordinals = |receipt| read(receipt).unwrap().transfers.into_iter().map(|t| t.id.ordinal);
    assert!(ordinals(receipt([refund(), refund()])).eq([0, 1]));
    assert!(ordinals(with(receipt([]), "logs", json!([refund(), refund()]))).eq([0]));
}

#[test]
fn a_block_settles_after_six_seconds() {
    let at = |time| Block { time, ..Block::default() };
    assert_eq!([105, 106].map(|time| at(100).is_settled_at(&at(time))), [false, true]);
}

#[test]
fn a_direct_call_may_carry_a_suffix() {
    let data = erc20::transfer_calldata(&PAYER, terms().amount);
    let call =
        json!({ "from": MERCHANT.to_string(), "to": base().usdc.to_string(), "input": data });
    let is_direct = |field, value| terms().is_direct_call(&with(call.clone(), field, value).into());
    assert!(is_direct("input", format!("{data}80218021")));
    assert!(!is_direct("input", data[..data.len() - 2].into()));
    assert!(!is_direct("from", STRANGER.to_string()));
    assert!(is_direct("type", "0x4".into()) && !is_direct("type", "0x5".into()));
    assert!(!is_direct("to", STRANGER.to_string()));
}
