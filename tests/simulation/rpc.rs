//! Answers one JSON-RPC call, as a node that has the chain up to some head.

use crate::{
    chain::{Chain, Log, Tx, time_of},
    faults::Fault,
    node::Node,
    world::*,
};
use alloy_primitives::{Address, B256};
use std::ops::RangeInclusive;
use usdc_refund::refund::{erc20::TRANSFER_TOPIC, json::Json, text};

/// What a reply told a tab about transfers.
#[derive(Default)]
pub struct Served {
    pub node: usize,
    /// The blocks searched.
    pub scans: Vec<RangeInclusive<u64>>,
    /// Transactions that a falsely empty list left out.
    pub hidden: Vec<B256>,
    /// Blocks that a backend lacks, in a request that does not ask for its head.
    pub unadmitted_lag: u64,
}

pub fn words(values: &[u64]) -> Json {
    let words = values.iter().map(|value| B256::left_padding_from(&value.to_be_bytes()));
    text::hex(&words.flat_map(|word| word.0).collect::<Vec<_>>()).into()
}

fn log_json(chain: &Chain, node: &Node, tx: &Tx, index: usize) -> Json {
    let (Log { token, from, to, amount }, block) = (tx.logs[index], tx.block.unwrap());
    let topics = Json::list().and(&TRANSFER_TOPIC).and(&from.into_word()).and(&to.into_word());
    Json::object()
        .with("address", &token)
        .with("topics", topics)
        .with("data", words(&[amount.0]))
        .with("transactionHash", &tx.hash)
        .with("logIndex", u64::from(tx.hash[0]) * 4 + index as u64)
        .with("blockNumber", text::quantity(block))
        .with("blockHash", &chain.block_hash(block))
        .with("blockTimestamp", node.has_log_times.then(|| time_of(block)))
}

fn tx_json(tx: &Tx) -> Json {
    Json::object()
        .with("hash", &tx.hash)
        .with("from", &tx.from)
        .with("nonce", text::quantity(tx.nonce))
        .with("type", "0x2")
        .with("to", if tx.is_direct { &USDC } else { &tx.from })
        .with("input", if tx.is_direct { CALLDATA } else { "0x" })
}

impl World {
    pub fn answer_call(
        &self,
        node: &Node,
        head: u64,
        call: &Json,
        served: &mut Served,
    ) -> Result<Json, &'static str> {
        if self.strikes(Fault::CallFails) {
            return Err("internal error");
        }
        let (chain, params) = (self.chain.borrow(), call.get("params"));
        let is_in = |tx: &Tx, block: u64| tx.block.is_some_and(|mined| mined <= block);
        let tx = || chain.find(&params.at(0).hash()?).filter(|_| !node.is_on_other_chain);
        self.last_call_ms.set(self.clock.now());
        let method = call.get("method").text();
        self.receipts_asked
            .update(|count| count + u64::from(method == "eth_getTransactionReceipt"));
        Ok(match method {
            "eth_chainId" => text::quantity(CHAIN_ID + u64::from(node.is_on_other_chain)).into(),
            "eth_getBlockByNumber" => {
                let number = params.at(0).integer().unwrap_or(head);
                let txs = chain.txs.iter().filter(|tx| tx.block == Some(number));
                let txs = params.at(1).is_true().then(|| Json::List(txs.map(tx_json).collect()));
                let block = Json::object()
                    .with("number", number)
                    .with("hash", &chain.block_hash(number))
                    .with("timestamp", time_of(number))
                    .with("transactions", txs);
                (number <= head).then_some(block).into()
            }
            "eth_getLogs" => self.logs(node, head, params.at(0), served)?,
            "eth_getTransactionReceipt" => {
                tx().filter(|tx| is_in(tx, head)).map(|tx| self.receipt(node, tx)).into()
            }
            "eth_getTransactionByHash" => {
                tx().filter(|tx| is_in(tx, head) || tx.is_visible).map(tx_json).into()
            }
            "eth_getTransactionCount" => {
                let block = params.at(1).integer().unwrap_or(head);
                if block > head || (block + 128 < head && !node.has_old_state) {
                    return Err("missing trie node");
                }
                let with_pool = params.at(1).text() == "pending";
                let counts = |tx: &Tx| is_in(tx, block) || (with_pool && tx.is_visible);
                chain.nonce(params.at(0).address().unwrap(), counts).into()
            }
            "eth_call" => words(&[match &params.at(0).get("data").text()[..10] {
                "0x70a08231" => 1_000_000_000,
                selector => u64::from(selector == "0xa9059cbb"),
            }]),
            "eth_getBalance" => "0xde0b6b3a7640000".into(),
            "eth_getCode" => if self.wallet.is_safe.get() { "0x6080" } else { "0x" }.into(),
            method => panic!("a node was asked for {method}"),
        })
    }

    fn logs(
        &self,
        node: &Node,
        head: u64,
        filter: &Json,
        served: &mut Served,
    ) -> Result<Json, &'static str> {
        let from = filter.get("fromBlock").integer().unwrap();
        let to = filter.get("toBlock").integer().unwrap_or(head + served.unadmitted_lag);
        if to.saturating_sub(from) >= node.range {
            return Err("eth_getLogs is limited to a smaller range");
        } else if !node.has_old_logs && from + 8_000 < head {
            return Err("history has been pruned");
        } else if node.is_on_other_chain {
            return Ok(Json::list());
        }
        // It answers for blocks that it lacks without a word.
        let to = to.min(head + served.unadmitted_lag);
        let (chain, topics) = (self.chain.borrow(), filter.get("topics"));
        served.scans.push(from..=to);
        let is = |topic: &Json, address: Address| topic.hash() == Some(address.into_word());
        let mut found = Json::list();
        let is_in_range = |tx: &&Tx| tx.block.is_some_and(|block| (from..=to).contains(&block));
        for tx in chain.txs.iter().filter(is_in_range).filter(|tx| !tx.reverts) {
            if tx.block > Some(head) || self.strikes(Fault::FalseEmptyLogs) {
                served.hidden.push(tx.hash);
                continue;
            }
            let ignores_filter = self.strikes(Fault::FilterIgnored);
            for (index, log) in tx.logs.iter().enumerate() {
                let is_wanted = log.token == USDC
                    && topics.at(1).items().iter().any(|sender| is(sender, log.from))
                    && is(topics.at(2), log.to);
                if is_wanted || ignores_filter {
                    found = found.and(log_json(&chain, node, tx, index));
                }
            }
        }
        Ok(found)
    }

    fn receipt(&self, node: &Node, tx: &Tx) -> Json {
        let (chain, block) = (self.chain.borrow(), tx.block.unwrap());
        let emitted = if tx.reverts { 0 } else { tx.logs.len() };
        let mut logs = Json::List((0..emitted).map(|i| log_json(&chain, node, tx, i)).collect());
        if self.payments.borrow().contains(&tx.hash) {
            logs = logs.and(crate::shop::payment_event());
        }
        let is_unsealed = self.strikes(Fault::ZeroBlockHash);
        Json::object()
            .with("status", u64::from(!tx.reverts))
            .with("blockNumber", block)
            .with("blockHash", &if is_unsealed { B256::ZERO } else { chain.block_hash(block) })
            .with("logs", logs)
    }
}
