//! One page per transaction, where the card's explorer link leads. It shows only hex and numbers.

use crate::{Shared, error::Result};
use alloy_primitives::B256;
use axum::{extract::Path, http::StatusCode, response::Html};
use usdc_refund::refund::{erc20::Transfer, receipt::Receipt};

const HEAD: &str = r#"<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><link rel="icon" href="data:,">
<title>Sandbox explorer</title>
<style>
body { font: 16px/1.5 system-ui; max-width: 44rem; margin: 2rem auto; padding: 0 1rem }
dt { font-weight: 600; margin-top: 1rem } dd { margin: 0; overflow-wrap: anywhere }
</style>
<main><h1>Sandbox transaction</h1>"#;

pub async fn transaction(
    sandbox: Shared,
    Path(hash): Path<B256>,
) -> Result<(StatusCode, Html<String>)> {
    let chain = &sandbox.chain;
    let (status, details) = match Receipt::read(&chain.receipt(hash).await?, &chain.network.usdc) {
        Some(receipt) => (StatusCode::OK, mined(&receipt)),
        None if chain.knows(hash).await? => (StatusCode::OK, row("Status", "Pending")),
        None => (StatusCode::NOT_FOUND, row("Status", "Not found")),
    };
    let hash = row("Hash", &format!("<code>{hash}</code>"));
    Ok((status, Html(format!("{HEAD}<dl>{hash}{details}</dl></main>"))))
}

fn mined(receipt: &Receipt) -> String {
    let mut rows = row("Status", if receipt.reverted { "Reverted" } else { "Succeeded" });
    rows += &row("Block", &receipt.block.to_string());
    for Transfer { from, to, amount, .. } in &receipt.transfers {
        let parties = format!("from <code>{from}</code><br>to <code>{to}</code>");
        rows += &row(&format!("Transfer of {} USDC", amount.decimal()), &parties);
    }
    rows
}

fn row(label: &str, value: &str) -> String {
    format!("<dt>{label}</dt><dd>{value}</dd>")
}
