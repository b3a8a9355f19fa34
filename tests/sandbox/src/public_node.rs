//! The chain as Base's public node shows it: limited, and with no way to cheat.

use crate::{
    Shared,
    chain::Chain,
    error::{Body, Result},
};
use axum::{Json, http::StatusCode};
use serde_json::{Value, json};
use usdc_refund::refund::text::hex_number;

const MAX_BATCH: usize = 10;
const MAX_LOG_BLOCKS: u64 = 2000;

type Reply = (StatusCode, Json<Value>);

pub async fn answer(sandbox: Shared, Body(request): Body<Value>) -> Result<Reply> {
    let Value::Array(calls) = request else { return answer_one(&sandbox.chain, &request).await };
    if calls.len() > MAX_BATCH {
        let refusal = refusal(&Value::Null, -32014, "maximum 10 calls in 1 batch");
        return Ok((StatusCode::OK, refusal));
    }
    let mut answers = Vec::new();
    for call in &calls {
        answers.push(answer_one(&sandbox.chain, call).await?.1.0);
    }
    Ok((StatusCode::OK, Json(answers.into())))
}

async fn answer_one(chain: &Chain, call: &Value) -> Result<Reply> {
    let method = call["method"].as_str().unwrap_or("");
    if !is_public(method) {
        return Ok((StatusCode::OK, refusal(&call["id"], -32601, "method not available")));
    }
    if method == "eth_getLogs" && blocks_in(chain, &call["params"][0]).await? > MAX_LOG_BLOCKS {
        let refusal = refusal(&call["id"], -32614, "eth_getLogs is limited to a 2,000 range");
        return Ok((StatusCode::PAYLOAD_TOO_LARGE, refusal));
    }
    Ok((StatusCode::OK, Json(chain.post(call).await?)))
}

/// A public node holds no keys.
fn is_public(method: &str) -> bool {
    let starts_with = |prefixes: &[&str]| prefixes.iter().any(|start| method.starts_with(start));
    let needs_keys = ["eth_sign", "eth_sendTransaction", "eth_sendUnsigned", "eth_accounts"];
    starts_with(&["eth_", "net_", "web3_"]) && !starts_with(&needs_keys)
}

async fn blocks_in(chain: &Chain, filter: &Value) -> Result<u64> {
    let number = async |field| match filter[field].as_str().unwrap_or("latest") {
        "earliest" => Ok(0),
        tag => match hex_number(tag) {
            Some(number) => Ok(number),
            None => chain.head().await.map(|head| head.number),
        },
    };
    let first = number("fromBlock").await?;
    Ok(number("toBlock").await?.saturating_add(1).saturating_sub(first))
}

fn refusal(id: &Value, code: i32, message: &str) -> Json<Value> {
    Json(json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } }))
}
