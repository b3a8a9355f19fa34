//! What only a sandbox can do: hand out money, sign any terms, and stop the chain.

use crate::{
    Shared,
    api::TOKEN_SECONDS,
    chain::{Mining, ether, random_word},
    error::{Answer, Body, Error, Result},
    tokens::Refund,
    usdc,
};
use alloy_primitives::{Address, U256};
use axum::Json;
use serde::Deserialize;
use serde_json::json;
use std::time::Duration;
use tokio::time::Instant;
use usdc_refund::refund::amount::Amount;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fund {
    address: Address,
    amount: Option<String>,
    wei: Option<U256>,
}

pub async fn fund(sandbox: Shared, Body(request): Body<Fund>) -> Answer {
    let chain = &sandbox.chain;
    let amount = request.amount.as_deref().map_or(Ok(0), units)?;
    chain.set_ether(request.address, request.wei.unwrap_or(ether(10))).await?;
    if amount > 0 {
        let mint = usdc::mintCall { to: request.address, amount: U256::from(amount) };
        chain.mined(chain.send(usdc::ADMIN, chain.network.usdc, mint).await?).await?;
    }
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Token {
    merchant: Address,
    payer: Address,
    amount: String,
    seconds: Option<u32>,
}

pub async fn token(sandbox: Shared, Body(request): Body<Token>) -> Answer {
    let Token { merchant, payer, amount, seconds } = request;
    let expires_at = sandbox.chain.head().await?.time + seconds.map_or(TOKEN_SECONDS, u64::from);
    let refund =
        Refund { merchant, payer, units: units(&amount)?, expires_at, salt: random_word() };
    Ok(Json(json!({ "refund_token": sandbox.signer.sign(&refund), "expires_at": expires_at })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Switch {
    on: bool,
    /// Ends a pause even if whoever asked for it is gone.
    seconds: Option<u32>,
}

pub async fn mining(sandbox: Shared, Body(request): Body<Switch>) -> Answer {
    *sandbox.chain.mining.lock().await = match (request.on, request.seconds) {
        (true, None) => Mining::From(Instant::now()),
        (true, Some(_)) => return Err(Error::invalid("`seconds` is the length of a pause")),
        (false, None) => Mining::Paused,
        (false, Some(seconds)) => {
            Mining::From(Instant::now() + Duration::from_secs(seconds.into()))
        }
    };
    Ok(Json(json!({})))
}

pub fn units(amount: &str) -> Result<u64> {
    let refusal =
        || Error::invalid("`amount` is a whole number of units: \"2500000\" is 2.50 USDC");
    Amount::from_units(amount).map(|amount| amount.0).ok_or_else(refusal)
}
