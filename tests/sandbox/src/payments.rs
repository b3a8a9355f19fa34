//! Original payments: real transactions, through `contracts/Payments.sol` at P2Flux's addresses.

use crate::{
    Sandbox, Shared,
    chain::{Chain, random_word},
    control::units,
    error::{Answer, Body, Error, Result},
    tokens::{Intent, Subscription},
    usdc,
};
use alloy_primitives::{Address, B256, U256};
use alloy_sol_types::{SolCall, sol};
use axum::Json;
use serde::Deserialize;
use serde_json::{Value, json};

const MAX_PAYMENTS: usize = 5000;
/// As many calls as surely fit in one transaction's gas.
const MAX_BATCH: usize = 100;

sol! {
    struct Payment {
        bytes32 id; address payer; address merchant;
        uint256 net; uint256 fee; uint256 flatFee; uint256 gasCost; uint256 period;
    }
    struct Call { address target; bytes data; }
    function pay(Payment p);
    function paySponsored(Payment p);
    function charge(Payment p);
    function batch(Call[] calls);
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    payments: Vec<Order>,
    #[serde(default)]
    one_receipt: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Order {
    payer: Address,
    merchant: Address,
    amount: String,
    #[serde(default)]
    kind: Kind,
    /// An earlier charge's capability, to charge the same subscription again.
    subscription: Option<String>,
    #[serde(default)]
    period_index: u32,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    #[default]
    OneTime,
    Sponsored,
    Subscription,
}

struct Plan {
    payer: Address,
    /// Gives the payer just what the payment takes, so that its balance ends where it began.
    mint: Call,
    payment: Call,
    /// What `prepare` and `verify` take to identify the payment, less the hash.
    settlement: Value,
}

pub async fn install(chain: &Chain) -> Result<()> {
    let code = include_str!("../contracts/Payments.hex").trim();
    for contract in chain.network.payment_contracts {
        chain.call("anvil_setCode", json!([contract, code])).await?;
    }
    chain.mined(usdc::allow_minting(chain, batcher(chain)).await?).await.map(drop)
}

pub async fn pay(sandbox: Shared, Body(request): Body<Request>) -> Answer {
    let chain = &sandbox.chain;
    let (limit, per_receipt) =
        if request.one_receipt { (MAX_BATCH, MAX_BATCH) } else { (MAX_PAYMENTS, 1) };
    if request.payments.len() > limit {
        return Err(Error::invalid(format!("at most {limit} payments at once")));
    }
    let plans: Vec<Plan> =
        request.payments.iter().map(|order| plan(&sandbox, order)).collect::<Result<_>>()?;
    for plan in &plans {
        usdc::approve(chain, plan.payer, plan.payment.target).await?;
    }
    for group in plans.chunks(MAX_BATCH) {
        send_batch(chain, group.iter().map(|plan| &plan.mint)).await?;
    }
    let mut hashes = Vec::new();
    for group in plans.chunks(per_receipt) {
        hashes.push(send_batch(chain, group.iter().map(|plan| &plan.payment)).await?);
    }
    let mut settlements = Vec::new();
    for (index, Plan { mut settlement, .. }) in plans.into_iter().enumerate() {
        let hash = hashes[index / per_receipt];
        chain.mined(hash).await?;
        settlement["tx_hash"] = json!(hash);
        settlements.push(settlement);
    }
    Ok(Json(json!({ "settlements": settlements })))
}

fn plan(sandbox: &Sandbox, order: &Order) -> Result<Plan> {
    let &Order { payer, merchant, kind, period_index, .. } = order;
    let network = &sandbox.chain.network;
    let price = units(&order.amount)?;
    let (contract, fee, flat_fee, gas_cost) = match kind {
        Kind::OneTime => (0, price / 100, 0, 0),
        Kind::Sponsored => (1, price / 100, 10_000, 2_000),
        Kind::Subscription => (2, price / 50, 100_000, 3_000),
    };
    let net = (price.checked_sub(fee + flat_fee).filter(|net| *net > 0))
        .ok_or_else(|| Error::invalid(format!("an `amount` of {price} does not cover the fees")))?;
    let id = match &order.subscription {
        Some(token) => sandbox.signer.open::<Subscription>(token)?.0,
        None => random_word(),
    };
    let p = Payment {
        id,
        payer,
        merchant,
        net: U256::from(net),
        fee: U256::from(fee),
        flatFee: U256::from(flat_fee),
        gasCost: U256::from(gas_cost),
        period: U256::from(period_index),
    };
    let intent = json!({ "intent": sandbox.signer.sign(&Intent(id)) });
    let (data, settlement) = match kind {
        Kind::OneTime => (payCall { p }.abi_encode(), intent),
        Kind::Sponsored => (paySponsoredCall { p }.abi_encode(), intent),
        Kind::Subscription => {
            let token = sandbox.signer.sign(&Subscription(id));
            let settlement = json!({ "subscription": token, "period_index": period_index });
            (chargeCall { p }.abi_encode(), settlement)
        }
    };
    let mint = usdc::mintCall { to: payer, amount: U256::from(price + gas_cost) }.abi_encode();
    Ok(Plan {
        payer,
        mint: Call { target: network.usdc, data: mint.into() },
        payment: Call { target: network.payment_contracts[contract], data: data.into() },
        settlement,
    })
}

fn batcher(chain: &Chain) -> Address {
    chain.network.payment_contracts[0]
}

async fn send_batch(chain: &Chain, calls: impl Iterator<Item = &Call>) -> Result<B256> {
    chain.send(usdc::ADMIN, batcher(chain), batchCall { calls: calls.cloned().collect() }).await
}
