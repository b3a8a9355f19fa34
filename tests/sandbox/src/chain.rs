//! Calls and transactions on anvil.

use crate::error::{Error, Result};
use alloy_primitives::{Address, B256, Bytes, U256};
use alloy_sol_types::SolCall;
use axum::{body::Body, http::Request};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::TokioExecutor,
};
use serde_json::{Value, json};
use std::{path::PathBuf, sync::Arc, time::Duration};
use tokio::{
    sync::Mutex,
    time::{Instant, MissedTickBehavior, interval, sleep, timeout},
};
use usdc_refund::refund::{
    json::Json,
    network::{Network, NetworkName},
    receipt::Block,
};

const BLOCK_TIME: Duration = Duration::from_millis(200);
const DEADLINE: Duration = Duration::from_secs(60);
/// Naming the gas skips estimation, which fails while an earlier transaction is still unmined.
const GAS: u64 = 15_000_000;

pub enum Mining {
    From(Instant),
    Paused,
}

pub struct Chain {
    pub network: Network,
    pub mining: Mutex<Mining>,
    url: String,
    node_modules: PathBuf,
    client: Client<HttpConnector, Body>,
    /// anvil picks the nonce, and would give two simultaneous transactions the same one.
    sending: Mutex<()>,
}

impl Chain {
    pub fn new(anvil_url: &str, api_url: &str, node_modules: PathBuf) -> Self {
        Self {
            network: Network::new(NetworkName::Sandbox, api_url),
            mining: Mutex::new(Mining::From(Instant::now())),
            url: anvil_url.into(),
            node_modules,
            client: Client::builder(TokioExecutor::new()).build_http(),
            sending: Default::default(),
        }
    }

    /// anvil's own miner, once paused, can only be restarted at whole seconds.
    pub async fn mine(self: Arc<Self>) {
        let mut ticks = interval(BLOCK_TIME);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
        loop {
            ticks.tick().await;
            // Held while mining, so that no block follows the answer to a pause.
            let mining = self.mining.lock().await;
            let is_due = matches!(*mining, Mining::From(start) if start <= Instant::now());
            if is_due && let Err(error) = self.call("evm_mine", json!([])).await {
                eprintln!("A block was not mined: {error}");
            }
        }
    }

    /// Posts one JSON-RPC request and returns the whole answer.
    pub async fn post(&self, request: &Value) -> Result<Value> {
        let request = Request::post(&self.url)
            .header("content-type", "application/json")
            .body(Body::from(request.to_string()))
            .map_err(Error::node)?;
        let response = timeout(DEADLINE, self.client.request(request)).await;
        let body = Body::new(response.map_err(Error::node)?.map_err(Error::node)?.into_body());
        let bytes = axum::body::to_bytes(body, usize::MAX).await.map_err(Error::node)?;
        serde_json::from_slice(&bytes).map_err(Error::node)
    }

    pub async fn call(&self, method: &str, params: Value) -> Result<Value> {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let mut answer = self.post(&request).await?;
        match answer.get("error") {
            Some(error) => Err(Error::node(format!("{method}: {}", error["message"]))),
            None => Ok(answer["result"].take()),
        }
    }

    pub async fn read<C: SolCall>(&self, to: Address, call: C) -> Result<C::Return> {
        let request = json!([{ "to": to, "data": Bytes::from(call.abi_encode()) }, "latest"]);
        let data: Bytes = parse(self.call("eth_call", request).await?)?;
        C::abi_decode_returns(&data).map_err(Error::node)
    }

    /// `None` if the chain has no such block.
    pub async fn block(&self, number: u64) -> Result<Option<Block>> {
        self.block_at(&format!("{number:#x}")).await
    }

    pub async fn head(&self) -> Result<Block> {
        self.block_at("latest").await?.ok_or_else(|| Error::node("the chain has no head"))
    }

    async fn block_at(&self, tag: &str) -> Result<Option<Block>> {
        Ok(Block::read(&self.call("eth_getBlockByNumber", json!([tag, false])).await?.into()))
    }

    pub async fn receipt(&self, hash: B256) -> Result<Json> {
        Ok(self.call("eth_getTransactionReceipt", json!([hash])).await?.into())
    }

    pub async fn knows(&self, hash: B256) -> Result<bool> {
        Ok(!self.call("eth_getTransactionByHash", json!([hash])).await?.is_null())
    }

    pub async fn set_ether(&self, account: Address, wei: U256) -> Result<()> {
        self.call("anvil_setBalance", json!([account, wei])).await.map(drop)
    }

    pub async fn set_storage(&self, contract: Address, slot: B256, value: B256) -> Result<()> {
        self.call("anvil_setStorageAt", json!([contract, slot, value])).await.map(drop)
    }

    pub async fn send(&self, from: Address, to: Address, call: impl SolCall) -> Result<B256> {
        self.submit(json!({ "from": from, "to": to, "data": Bytes::from(call.abi_encode()) })).await
    }

    pub async fn deploy(&self, from: Address, code: &str) -> Result<Address> {
        let receipt = self.mined(self.submit(json!({ "from": from, "data": code })).await?).await?;
        receipt.get("contractAddress").address().ok_or_else(|| Error::node("nothing was deployed"))
    }

    async fn submit(&self, mut transaction: Value) -> Result<B256> {
        transaction["gas"] = format!("{GAS:#x}").into();
        let _turn = self.sending.lock().await;
        parse(self.call("eth_sendTransaction", json!([transaction])).await?)
    }

    /// Waits for a transaction, and returns its receipt if it succeeded.
    pub async fn mined(&self, hash: B256) -> Result<Json> {
        let outcome = async {
            loop {
                let receipt = self.receipt(hash).await?;
                match receipt.get("status").integer() {
                    Some(1) => return Ok(receipt),
                    Some(_) => {
                        return Err(Error::new("TRANSACTION_REVERTED", format!("{hash} reverted")));
                    }
                    None => sleep(Duration::from_millis(40)).await,
                }
            }
        };
        timeout(DEADLINE, outcome)
            .await
            .map_err(|_| Error::node(format!("{hash} was not mined")))?
    }

    /// A text field of a compiled contract in node_modules.
    pub fn artifact(&self, path: &str, field: &str) -> Result<String> {
        let path = self.node_modules.join(path);
        let file = std::fs::read(&path)
            .map_err(|error| Error::node(format!("{}: {error}. Run `npm ci`.", path.display())))?;
        parse(serde_json::from_slice::<Value>(&file).map_err(Error::node)?[field].take())
    }
}

fn parse<T: serde::de::DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(value).map_err(Error::node)
}

pub fn ether(whole: u64) -> U256 {
    U256::from(whole) * U256::from(10u64.pow(18))
}

pub fn random_word() -> B256 {
    let mut word = B256::ZERO;
    getrandom::fill(word.as_mut_slice()).expect("the system has a source of randomness");
    word
}
