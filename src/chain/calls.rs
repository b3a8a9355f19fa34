//! The JSON-RPC calls that are used, without their ids.

use crate::refund::{json::Json, text};
use alloy_primitives::{Address, B256};

pub fn call(method: &str, params: Json) -> Json {
    Json::object().with("jsonrpc", "2.0").with("method", method).with("params", params)
}

/// `None` is the latest block.
pub fn tag(block: Option<u64>) -> String {
    block.map_or_else(|| "latest".into(), text::quantity)
}

pub fn block(number: Option<u64>, with_transactions: bool) -> Json {
    call("eth_getBlockByNumber", Json::list().and(tag(number)).and(with_transactions))
}

pub fn header(number: u64) -> Json {
    block(Some(number), false)
}

pub fn receipt(hash: &B256) -> Json {
    call("eth_getTransactionReceipt", Json::list().and(hash))
}

pub fn transaction(hash: &B256) -> Json {
    call("eth_getTransactionByHash", Json::list().and(hash))
}

/// For `eth_getBalance`, `eth_getCode` and the like.
pub fn account(method: &str, address: &Address, tag: &str) -> Json {
    call(method, Json::list().and(address).and(tag))
}

pub fn nonce(address: &Address, tag: &str) -> Json {
    account("eth_getTransactionCount", address, tag)
}

pub fn simulate(transaction: Json) -> Json {
    call("eth_call", Json::list().and(transaction).and("latest"))
}
