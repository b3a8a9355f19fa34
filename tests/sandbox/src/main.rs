//! P2Flux's refund API and a Base-like chain, on loopback. See `docs/sandbox.md`.

mod anvil;
mod api;
mod chain;
mod control;
mod error;
mod explorer;
mod payments;
mod public_node;
mod safe;
mod tokens;
mod usdc;

use axum::{
    Router,
    routing::{get, post},
};
use chain::Chain;
use serde_json::json;
use std::{net::Ipv4Addr, os::unix::process::parent_id, path::PathBuf, sync::Arc, time::Duration};
use tower_http::cors::CorsLayer;
use usdc_refund::refund::api::{RESOLVE_PATH, VERIFY_PATH};

const USAGE: &str = "Usage: sandbox [--port N] [--node-modules FOLDER] [--anvil FILE]";

pub struct Sandbox {
    chain: Arc<Chain>,
    signer: tokens::Signer,
    safes: safe::Factory,
}

pub type Shared = axum::extract::State<Arc<Sandbox>>;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    exit_with_parent();
    if let Err(error) = serve().await {
        eprintln!("The sandbox cannot run: {error}");
        std::process::exit(1);
    }
}

async fn serve() -> Result<(), Box<dyn std::error::Error>> {
    let mut flags = pico_args::Arguments::from_env();
    let port: u16 = flags.opt_value_from_str("--port")?.unwrap_or(0);
    let node_modules: PathBuf = (flags.opt_value_from_str("--node-modules")?)
        .unwrap_or_else(|| concat!(env!("CARGO_MANIFEST_DIR"), "/../../node_modules").into());
    let binary = flags.opt_value_from_str("--anvil")?.unwrap_or(anvil::binary_in(&node_modules));
    if let Some(unknown) = flags.finish().first() {
        return Err(format!("unknown argument {}\n{USAGE}", unknown.display()).into());
    }

    let listener = (tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await)
        .map_err(|error| format!("port {port}: {error}"))?;
    let api_url = format!("http://{}", listener.local_addr()?);
    let anvil = anvil::start(&binary)?;
    let chain = Arc::new(Chain::new(&anvil.url, &api_url, node_modules));
    tokio::spawn(chain.clone().mine());
    usdc::install(&chain).await?;
    payments::install(&chain).await?;
    let safes = safe::Factory::deploy(&chain).await?;
    chain.call("anvil_setLoggingEnabled", json!([false])).await?;

    let ready = json!({
        "api_url": api_url,
        "rpc_url": chain.network.public_nodes[0],
        "anvil_url": anvil.url,
        "chain_id": chain.network.chain_id,
        "usdc": chain.network.usdc,
        "usdc_admin": usdc::ADMIN,
        "accounts": chain.call("eth_accounts", json!([])).await?,
    });
    println!("{ready}");
    let sandbox = Sandbox { chain, signer: tokens::Signer::random(), safes };
    let routes = routes().route("/sandbox", get(axum::Json(ready)));
    let cors = CorsLayer::permissive().max_age(Duration::from_secs(600));
    Ok(axum::serve(listener, routes.layer(cors).with_state(Arc::new(sandbox))).await?)
}

fn routes() -> Router<Arc<Sandbox>> {
    Router::new()
        .route("/v1/refunds/prepare", post(api::prepare))
        .route(RESOLVE_PATH, post(api::resolve))
        .route(VERIFY_PATH, post(api::verify))
        .route("/rpc", post(public_node::answer))
        .route("/tx/{hash}", get(explorer::transaction))
        .route("/sandbox/pay", post(payments::pay))
        .route("/sandbox/fund", post(control::fund))
        .route("/sandbox/mining", post(control::mining))
        .route("/sandbox/token", post(control::token))
        .route("/sandbox/safe", post(safe::create))
        .route("/sandbox/safe/execute", post(safe::execute))
}

/// A test runner that is killed cannot clean up after itself.
fn exit_with_parent() {
    let parent = parent_id();
    std::thread::spawn(move || {
        while parent_id() == parent {
            std::thread::sleep(Duration::from_millis(250));
        }
        std::process::exit(0);
    });
}
