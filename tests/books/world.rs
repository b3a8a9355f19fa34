//! A node with Base's limits, on a virtual clock.

use alloy_primitives::{Address, B256, keccak256};
use serde_json::{Value, json};
use std::{
    cell::{Cell, RefCell},
    pin::pin,
    rc::Rc,
    task::{Context, Poll, Waker},
};
use usdc_refund::{
    books::Reader,
    host::{Host, Reply, Task},
    refund::{
        amount::Amount,
        erc20::{TRANSFER_TOPIC, transfer_calldata},
        json::Json,
        network::{Network, NetworkName},
        text,
    },
};

pub const DAY: u64 = 86_400;
/// 2026-11-01T00:00:00Z, ten days after the first block and ten before a test begins.
pub const T0: u64 = 1_793_491_200;
const GENESIS: u64 = T0 - 10 * DAY;
pub const NOW: u64 = T0 + 10 * DAY;
const BLOCK_SECONDS: u64 = 2;
pub const FINALITY_SECONDS: u64 = 900;
pub const MERCHANT: Address = Address::repeat_byte(0xaa);

pub fn payer(number: u8) -> Address {
    Address::with_last_byte(number)
}

pub fn usdc() -> Address {
    Network::new(NetworkName::Base, "").usdc
}

pub fn block_at(time: u64) -> u64 {
    (time - GENESIS) / BLOCK_SECONDS
}

pub fn options() -> Json {
    json!({ "network": "base", "rpcUrls": ["https://node.invalid"] }).into()
}

#[derive(Clone)]
pub struct Tx {
    pub hash: B256,
    /// In the pool until the chain gets here.
    pub block: u64,
    pub token: Address,
    pub from: Address,
    pub transfers: Vec<(Address, Amount)>,
    pub first_log_index: u64,
    pub reverted: bool,
    /// Its EIP-2718 type.
    pub kind: u8,
}

/// Gives a result or an error in place of the honest answer.
type Fault = Box<dyn Fn(&str, &Value) -> Option<Value>>;

#[derive(Default)]
pub struct World {
    now_ms: Rc<Cell<u64>>,
    next_wake_ms: Rc<Cell<u64>>,
    pub txs: RefCell<Vec<Tx>>,
    /// Changes every block's hash.
    pub fork: Cell<u64>,
    pub omits_log_times: Cell<bool>,
    pub behind_seconds: Cell<u64>,
    pub fault: RefCell<Option<Fault>>,
    /// Where the request in hand was sent.
    pub url: RefCell<String>,
    pub methods: RefCell<Vec<String>>,
}

pub fn number(value: &Value) -> u64 {
    text::hex_number(value.as_str().unwrap()).unwrap()
}

pub fn error(message: &str) -> Option<Value> {
    Some(json!({ "error": { "code": -32000, "message": message } }))
}

impl World {
    pub fn new() -> Rc<Self> {
        let world = Rc::new(Self::default());
        world.now_ms.set(NOW * 1000);
        world
    }

    pub fn reader(self: &Rc<Self>) -> Reader {
        Reader::from_options(self.clone(), &options()).unwrap()
    }

    pub fn run<T>(&self, future: impl Future<Output = T>) -> T {
        let mut future = pin!(future);
        loop {
            self.next_wake_ms.set(u64::MAX);
            if let Poll::Ready(value) =
                future.as_mut().poll(&mut Context::from_waker(Waker::noop()))
            {
                return value;
            }
            assert!(self.next_wake_ms.get() < (NOW + DAY) * 1000, "it never ends");
            self.now_ms.set(self.next_wake_ms.get());
        }
    }

    pub fn send(&self, time: u64, to: Address, amount: &str) -> B256 {
        self.send_with(time, to, amount, |_| {})
    }

    pub fn send_with(
        &self,
        time: u64,
        to: Address,
        amount: &str,
        edit: impl FnOnce(&mut Tx),
    ) -> B256 {
        let count = self.txs.borrow().len() as u64;
        let mut tx = Tx {
            hash: keccak256(count.to_be_bytes()),
            block: block_at(time),
            token: usdc(),
            from: MERCHANT,
            transfers: vec![(to, Amount::from_decimal(amount).unwrap())],
            first_log_index: count * 10,
            reverted: false,
            kind: 2,
        };
        edit(&mut tx);
        self.txs.borrow_mut().push(tx.clone());
        tx.hash
    }

    pub fn fail(&self, fault: impl Fn(&str, &Value) -> Option<Value> + 'static) {
        self.fault.replace(Some(Box::new(fault)));
    }

    pub fn count(&self, method: &str) -> usize {
        self.methods.borrow().iter().filter(|called| *called == method).count()
    }

    pub fn block_hash(&self, block: u64) -> B256 {
        keccak256([block.to_be_bytes(), self.fork.get().to_be_bytes()].concat())
    }

    fn head(&self) -> u64 {
        block_at(self.now_ms() / 1000 - self.behind_seconds.get())
    }

    fn block_number(&self, tag: &Value) -> u64 {
        match tag.as_str() {
            Some("latest") => self.head(),
            Some("finalized") => self.head() - FINALITY_SECONDS / BLOCK_SECONDS,
            _ => number(tag),
        }
    }

    fn logs(&self, tx: &Tx) -> Vec<Value> {
        let time = (!self.omits_log_times.get()).then_some(GENESIS + tx.block * BLOCK_SECONDS);
        let log = |(index, (to, amount)): (u64, &(Address, Amount))| {
            json!({
                "address": tx.token.to_string(),
                "topics": ([TRANSFER_TOPIC, tx.from.into_word(), to.into_word()].map(|t| t.to_string())),
                "data": format!("0x{:064x}", amount.0),
                "transactionHash": tx.hash.to_string(),
                "logIndex": index,
                "blockNumber": tx.block,
                "blockHash": self.block_hash(tx.block).to_string(),
                "blockTimestamp": time,
            })
        };
        (tx.first_log_index..).zip(&tx.transfers).filter(|_| !tx.reverted).map(log).collect()
    }

    pub fn answer(&self, method: &str, params: &Value) -> Value {
        let txs = self.txs.borrow();
        let named = txs.iter().find(|tx| params[0] == tx.hash.to_string());
        let result = match method {
            "eth_chainId" => json!(8453),
            "eth_getBlockByNumber" => {
                let block = self.block_number(&params[0]);
                let (hash, time) =
                    (self.block_hash(block).to_string(), GENESIS + block * BLOCK_SECONDS);
                json!(
                    (block <= self.head())
                        .then(|| json!({ "number": block, "hash": hash, "timestamp": time }))
                )
            }
            "eth_getTransactionByHash" => json!(named.map(|tx| json!({
                "from": tx.from.to_string(),
                "to": tx.token.to_string(),
                "type": tx.kind,
                "input": transfer_calldata(&tx.transfers[0].0, tx.transfers[0].1),
            }))),
            "eth_getTransactionReceipt" => {
                json!(named.filter(|tx| tx.block <= self.head()).map(|tx| json!({
                    "status": u8::from(!tx.reverted),
                    "blockNumber": tx.block,
                    "blockHash": self.block_hash(tx.block).to_string(),
                    "logs": self.logs(tx),
                })))
            }
            "eth_getLogs" => {
                let [from, to] =
                    ["fromBlock", "toBlock"].map(|end| self.block_number(&params[0][end]));
                if to + 1 - from > 2000 {
                    return error("eth_getLogs is limited to a 2,000 range").unwrap();
                }
                let in_range = txs.iter().filter(|tx| (from..=to).contains(&tx.block));
                in_range.flat_map(|tx| self.logs(tx)).collect()
            }
            other => panic!("{other} is not a read"),
        };
        json!({ "result": result })
    }

    fn respond(&self, call: &Value) -> Value {
        let (method, params) = (call["method"].as_str().unwrap(), &call["params"]);
        self.methods.borrow_mut().push(method.into());
        let faulty = self.fault.borrow().as_ref().and_then(|fault| fault(method, params));
        let mut response = faulty.unwrap_or_else(|| self.answer(method, params));
        response["id"] = call["id"].clone();
        response
    }
}

impl Host for World {
    fn post(&self, url: &str, body: &Json) -> Task<Option<Reply>> {
        self.url.replace(url.into());
        let body = match Value::from(body) {
            Value::Array(calls) => {
                assert!(calls.len() <= 10, "Base's public node takes ten calls in a batch");
                calls.iter().map(|call| self.respond(call)).collect()
            }
            call => self.respond(&call),
        };
        let delay = self.sleep(50);
        Box::pin(async {
            delay.await;
            Some(Reply { status: 200, body: Ok(body.into()) })
        })
    }

    fn sleep(&self, ms: u64) -> Task<()> {
        let (now, next_wake) = (self.now_ms.clone(), self.next_wake_ms.clone());
        let end = now.get() + ms;
        Box::pin(std::future::poll_fn(move |_| {
            if now.get() >= end {
                return Poll::Ready(());
            }
            next_wake.set(next_wake.get().min(end));
            Poll::Pending
        }))
    }

    fn now_ms(&self) -> u64 {
        self.now_ms.get()
    }

    fn random(&self, _: u64) -> u64 {
        0
    }
}
