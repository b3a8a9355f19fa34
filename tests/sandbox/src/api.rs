//! The three refund endpoints. Like P2Flux, they keep no history: all comes from the chain.

use crate::{
    Sandbox, Shared,
    chain::{Chain, random_word},
    error::{Answer, Body, Error, Result},
    tokens::{Intent, Refund, Subscription},
};
use alloy_primitives::B256;
use axum::Json;
use serde::Deserialize;
use serde_json::{Value, json};
use usdc_refund::refund::{
    amount::Amount,
    payment::{Payment, payments_in},
    receipt::Receipt,
    terms::Terms,
};

pub const TOKEN_SECONDS: u64 = 15 * 60;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prepare {
    intent: Option<String>,
    subscription: Option<String>,
    period_index: Option<u64>,
    tx_hash: Hash,
    amount: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Resolve {
    refund_token: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Verify {
    intent: Option<String>,
    subscription: Option<String>,
    period_index: Option<u64>,
    tx_hash: Hash,
    refund_amount: String,
    refund_tx_hash: Hash,
}

/// The API takes a hash in one spelling only.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Hash(B256);

impl TryFrom<String> for Hash {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        let hash = text.parse().ok().filter(|hash: &B256| hash.to_string() == text);
        hash.map(Self).ok_or("expected 0x and 64 lowercase hex digits")
    }
}

pub async fn prepare(sandbox: Shared, Body(request): Body<Prepare>) -> Answer {
    let (payment, amount) = refundable(&sandbox, request).await?;
    let refund = Refund {
        merchant: payment.merchant,
        payer: payment.payer,
        units: amount.0,
        expires_at: sandbox.chain.head().await?.time + TOKEN_SECONDS,
        salt: random_word(),
    };
    let mut answer = parties(&sandbox.chain, &refund);
    answer["refund_token"] = sandbox.signer.sign(&refund).into();
    put_amount(&mut answer, "original_amount", payment.ceiling);
    put_amount(&mut answer, "refund_amount", amount);
    Ok(Json(answer))
}

pub async fn resolve(sandbox: Shared, Body(request): Body<Resolve>) -> Answer {
    let refund: Refund = sandbox.signer.open(&request.refund_token)?;
    if sandbox.chain.head().await?.time >= refund.expires_at {
        return Err(Error::new("REFUND_TOKEN_EXPIRED", "prepare the refund again"));
    }
    let mut answer = parties(&sandbox.chain, &refund);
    put_amount(&mut answer, "amount", Amount(refund.units));
    Ok(Json(answer))
}

pub async fn verify(sandbox: Shared, Body(request): Body<Verify>) -> Answer {
    let Verify { intent, subscription, period_index, tx_hash, refund_amount, refund_tx_hash } =
        request;
    let original = Prepare { intent, subscription, period_index, tx_hash, amount: refund_amount };
    let (Payment { merchant, payer, ceiling, .. }, amount) = refundable(&sandbox, original).await?;
    let network = &sandbox.chain.network;
    let terms = Terms { chain_id: network.chain_id, usdc: network.usdc, merchant, payer, amount };
    let block = settled_block(&sandbox.chain, refund_tx_hash.0, &terms).await?;
    Ok(Json(json!({
        "status": "REFUNDED",
        "refund_tx_hash": refund_tx_hash.0,
        "refund_amount": amount.units(),
        "original_amount": ceiling.units(),
        "payer": payer.to_string(),
        "merchant": merchant.to_string(),
        "block_number": block.to_string(),
    })))
}

/// The original payment, and the amount if it may be refunded from that payment.
async fn refundable(sandbox: &Sandbox, request: Prepare) -> Result<(Payment, Amount)> {
    let (reference, is_recurring) = match (&request.intent, &request.subscription) {
        (Some(token), _) => (sandbox.signer.open::<Intent>(token)?.0, false),
        (_, Some(token)) => (sandbox.signer.open::<Subscription>(token)?.0, true),
        _ => return Err(Error::invalid("send `intent` or `subscription`")),
    };
    let receipt = sandbox.chain.receipt(request.tx_hash.0).await?;
    let period = request.period_index.filter(|_| is_recurring);
    let payment = payments_in(&receipt, &sandbox.chain.network)
        .into_iter()
        .find(|paid| {
            paid.reference == reference && (period.is_none() || paid.period_index == period)
        })
        .ok_or_else(|| {
            Error::new("REFUND_ORIGINAL_PAYMENT_INVALID", "`tx_hash` does not hold this payment")
        })?;
    let ceiling = payment.ceiling.0;
    match Amount::from_units(&request.amount) {
        Some(amount) if (1..=ceiling).contains(&amount.0) => Ok((payment, amount)),
        _ => Err(Error::new("REFUND_AMOUNT_INVALID", format!("expected 1 to {ceiling} units"))),
    }
}

async fn settled_block(chain: &Chain, hash: B256, terms: &Terms) -> Result<u64> {
    let confirming = || Error::new("REFUND_CONFIRMING", "ask again about the same transaction");
    let Some(receipt) = Receipt::read(&chain.receipt(hash).await?, &terms.usdc) else {
        let unknown = Error::new("TRANSACTION_NOT_FOUND", "the node has not seen this transaction");
        return Err(if chain.knows(hash).await? { confirming() } else { unknown });
    };
    if receipt.reverted {
        return Err(Error::new("TRANSACTION_REVERTED", "the transaction reverted"));
    }
    let matches = receipt.transfers.iter().filter(|transfer| terms.is_paid_by(transfer)).count();
    if matches != 1 {
        let found = format!("expected one matching transfer, found {matches}");
        return Err(Error::new("REFUND_TRANSACTION_MISMATCH", found));
    }
    let head = chain.head().await?;
    (chain.block(receipt.block).await?)
        .filter(|block| block.hash == receipt.block_hash && block.is_settled_at(&head))
        .map(|block| block.number)
        .ok_or_else(confirming)
}

fn parties(chain: &Chain, refund: &Refund) -> Value {
    json!({
        "chain_id": chain.network.chain_id,
        "token": chain.network.usdc.to_string(),
        "merchant": refund.merchant.to_string(),
        "payer": refund.payer.to_string(),
        "expires_at": refund.expires_at,
    })
}

fn put_amount(answer: &mut Value, field: &str, Amount(units): Amount) {
    answer[field] = format!("{}.{:06}", units / 1_000_000, units % 1_000_000).into();
    answer[format!("{field}_units")] = units.to_string().into();
}
