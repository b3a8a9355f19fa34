//! Well-formed data, for tests to start from.

use alloy_primitives::{Address, B256, U256, hex};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use usdc_refund::refund::{
    amount::Amount,
    erc20::TRANSFER_TOPIC,
    network::{Network, NetworkName},
    terms::Terms,
};

pub const MERCHANT: Address = Address::repeat_byte(0xaa);
pub const PAYER: Address = Address::repeat_byte(0xbb);
pub const STRANGER: Address = Address::repeat_byte(0xcc);
pub const TX: B256 = B256::repeat_byte(1);
pub const UNITS: u64 = 2_500_000;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn base() -> Network {
    Network::new(NetworkName::Base, "")
}

pub fn terms() -> Terms {
    let (usdc, amount) = (base().usdc, Amount(UNITS));
    Terms { chain_id: 8453, usdc, merchant: MERCHANT, payer: PAYER, amount }
}

pub fn with(mut object: Value, field: &str, value: impl Into<Value>) -> Value {
    object[field] = value.into();
    object
}

pub fn resolve_answer() -> Value {
    json!({
        "chain_id": 8453,
        "token": base().usdc.to_string(),
        "merchant": MERCHANT.to_string(),
        "payer": PAYER.to_string(),
        "amount": "2.50",
        "amount_units": "2500000",
        "expires_at": 1_800_000_900,
    })
}

pub fn verify_answer() -> Value {
    json!({
        "status": "REFUNDED",
        "refund_tx_hash": TX.to_string(),
        "refund_amount": "2500000",
        "payer": PAYER.to_string(),
        "merchant": MERCHANT.to_string(),
        "block_number": "100",
    })
}

pub fn log(address: Address, topics: &[B256], data: &[u8]) -> Value {
    json!({
        "address": address.to_string(),
        "topics": topics.iter().map(B256::to_string).collect::<Vec<_>>(),
        "data": hex::encode_prefixed(data),
        "transactionHash": TX.to_string(),
        "logIndex": "0x0",
        "blockNumber": "0x64",
        "blockHash": B256::repeat_byte(2).to_string(),
    })
}

pub fn transfer_log(from: Address, to: Address, units: u64) -> Value {
    let topics = [TRANSFER_TOPIC, from.into_word(), to.into_word()];
    log(base().usdc, &topics, &U256::from(units).to_be_bytes::<32>())
}

pub fn receipt(logs: impl IntoIterator<Item = Value>) -> Value {
    let logs: Vec<_> =
        logs.into_iter().enumerate().map(|(index, log)| with(log, "logIndex", index)).collect();
    let block_hash = B256::repeat_byte(2).to_string();
    json!({ "status": "0x1", "blockNumber": "0x64", "blockHash": block_hash, "logs": logs })
}

pub fn stored_records() -> Vec<Value> {
    serde_json::from_str(include_str!("../fixtures/journal-v1.json")).unwrap()
}
