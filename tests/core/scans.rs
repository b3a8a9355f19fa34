//! Log scans against a node with limits that it does not state beforehand.

use crate::samples::*;
use proptest::{collection::btree_set, prelude::*};
use serde_json::{Value, json};
use std::{
    cell::Cell,
    future::{pending, ready},
    rc::Rc,
    task::{Context, Poll, Waker},
};
use usdc_refund::{
    chain::{Chain, Direction, Query, Scan},
    host::{Host, Reply, Task},
    refund::{json::Json, notice::Code},
};

struct Node {
    chain_id: u64,
    head: u64,
    range: u64,
    batch: usize,
    /// Whether too wide a range fails the whole request, as on Base's public node.
    refuses_whole: bool,
    transfers: Vec<u64>,
    requests: Cell<u32>,
}

fn public_node(head: u64, transfers: Vec<u64>) -> Node {
    let (range, batch, requests) = (2_000, 10, Cell::new(0));
    Node { chain_id: 8453, head, range, batch, refuses_whole: true, transfers, requests }
}

impl Node {
    fn answer(&self, call: &Json) -> Value {
        let (param, id) = (call.get("params").at(0), Value::from(call.get("id")));
        let block = |tag: &Json| tag.integer().unwrap_or(self.head);
        let result = match call.get("method").text() {
            "eth_chainId" => json!(self.chain_id),
            "eth_getLogs" => {
                let blocks = block(param.get("fromBlock"))..=block(param.get("toBlock"));
                if blocks.end() - blocks.start() >= self.range {
                    return json!({ "id": id, "error": { "message": "limited to a smaller range" } });
                }
                let log = |block: &u64| {
                    let log = with(transfer_log(MERCHANT, PAYER, UNITS), "blockNumber", *block);
                    with(log, "transactionHash", format!("0x{block:064x}"))
                };
                self.transfers.iter().filter(|block| blocks.contains(block)).map(log).collect()
            }
            _ => json!({ "number": block(param), "hash": TX.to_string(), "timestamp": 1 }),
        };
        json!({ "id": id, "result": result })
    }
}

impl Host for Node {
    fn post(&self, _: &str, body: &Json) -> Task<Option<Reply>> {
        self.requests.set(self.requests.get() + 1);
        let calls = if body.is_list() { body.items() } else { std::slice::from_ref(body) };
        let answers: Vec<_> = calls.iter().map(|call| self.answer(call)).collect();
        let (status, body) = match answers.iter().find(|answer| !answer["error"].is_null()) {
            _ if calls.len() > self.batch => {
                (200, json!({ "error": { "message": "batch limit" } }))
            }
            Some(refusal) if self.refuses_whole => (413, json!({ "error": refusal["error"] })),
            _ => (200, answers.into()),
        };
        Box::pin(ready(Some(Reply { status, body: Ok(body.into()) })))
    }

    fn sleep(&self, _: u64) -> Task<()> {
        Box::pin(pending())
    }

    fn now_ms(&self) -> u64 {
        1_000
    }

    fn random(&self, _: u64) -> u64 {
        0
    }
}

fn at_once<T>(mut task: Task<T>) -> T {
    match task.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => panic!("the node answers at once"),
    }
}

fn connect(node: &Rc<Node>) -> Rc<Chain> {
    Chain::new(node.clone(), base(), &["https://node.example/key".into()])
}

/// Scans from `from` to the head, query by query, and yields the blocks of the transfers found.
fn scan_all(node: &Rc<Node>, mut from: u64, direction: Direction) -> Vec<u64> {
    let (chain, mut found) = (connect(node), Vec::new());
    let mut to = at_once(chain.ask(Query::default())).unwrap().head.number;
    while from <= to {
        let end = (direction == Direction::Backward).then_some(to);
        let scan =
            Scan { senders: vec![MERCHANT], recipient: Some(PAYER), from, to: end, direction };
        let answer = at_once(chain.ask(Query { scan: Some(scan), ..Query::default() })).unwrap();
        let scanned = answer.scanned.unwrap().unwrap();
        found.extend(scanned.transfers.iter().map(|transfer| transfer.block));
        if direction == Direction::Forward {
            assert_eq!(scanned.from, from);
            from = scanned.to + 1;
        } else {
            assert_eq!(scanned.to, to);
            to = scanned.from - 1;
        }
    }
    found.sort();
    found
}

#[test]
fn three_days_of_blocks_take_few_more_requests_than_the_limits_demand() {
    let node = Rc::new(public_node(2_300_000, vec![1_000_000, 1_654_321, 2_300_000]));
    assert_eq!(scan_all(&node, 1_000_000, Direction::Forward), node.transfers);
    // 651 windows, 9 to a batch.
    assert!((73..=80).contains(&node.requests.get()), "{}", node.requests.get());
}

#[test]
fn a_node_without_limits_is_found_to_have_none() {
    let node = Rc::new(Node { range: u64::MAX, ..public_node(2_300_000, vec![1_654_321]) });
    assert_eq!(scan_all(&node, 1_000_000, Direction::Forward), node.transfers);
    assert!(node.requests.get() <= 5, "{}", node.requests.get());
}

#[test]
fn a_node_on_another_chain_is_refused_by_its_host_name_alone() {
    let chain = connect(&Rc::new(Node { chain_id: 1, ..public_node(100, vec![]) }));
    let refusal = at_once(chain.ask(Query::default())).err().unwrap();
    assert_eq!(refusal, Code::OtherChain.with("node.example").causing(Code::NodeUnavailable));
    assert_eq!(chain.head(), None);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_scan_finds_each_transfer_once_whatever_the_limits(
        range in prop_oneof![5..60u64, 60..12_000u64],
        batch in 1..14usize,
        refuses_whole: bool,
        backward: bool,
        windows in 0..40u64,
        offsets in btree_set(any::<u64>(), 0..30),
    ) {
        let (from, length) = (1_000, windows * range + offsets.len() as u64 + 1);
        let head = from + length - 1;
        let mut transfers: Vec<_> = offsets.iter().map(|n| from + n % length).chain([from, head]).collect();
        transfers.sort();
        transfers.dedup();
        let node = Rc::new(Node { range, batch, refuses_whole, ..public_node(head, transfers) });
        let direction = if backward { Direction::Backward } else { Direction::Forward };
        prop_assert_eq!(&scan_all(&node, from, direction), &node.transfers);
    }
}
