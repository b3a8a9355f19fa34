//! Long reads of the chain: each is tried again for a while, and each transfer gets its time.

use crate::{
    chain::{Chain, Direction, Query, Scan, Scanned, calls},
    host::{self, Host},
    refund::{
        erc20::Transfer,
        json::Json,
        notice::{Code, Notice},
        receipt::Block,
    },
};
use std::{collections::BTreeMap, rc::Rc};

const TRIES: u32 = 3;
/// A rate limit passes with time, so it is waited out for about two minutes.
const RATE_LIMITED_TRIES: u32 = 12;

pub struct Reader {
    pub host: Rc<dyn Host>,
    pub chain: Rc<Chain>,
}

impl Reader {
    /// With the head and the chain id, this many calls fill a batch of Base's public node.
    pub const BATCH: usize = 8;

    pub fn from_options(host: Rc<dyn Host>, options: &Json) -> Option<Self> {
        Some(Self { chain: Chain::from_options(host.clone(), options)?, host })
    }

    async fn persist<T>(&self, read: impl AsyncFn() -> Result<T, Notice>) -> Result<T, Notice> {
        let mut failures = 0;
        loop {
            let notice = match read().await {
                Ok(value) => return Ok(value),
                Err(notice) => notice,
            };
            let is_limited = notice.cause == Some(Code::RateLimited);
            failures += 1;
            if failures >= if is_limited { RATE_LIMITED_TRIES } else { TRIES } {
                return Err(notice);
            }
            self.host.sleep(host::backoff_ms(&*self.host, failures - 1, 500, 15_000)).await;
        }
    }

    /// The highest block that any node has. One that is far behind would hide recent refunds.
    pub async fn head(&self) -> Result<Block, Notice> {
        self.persist(async || {
            let mut failure = None;
            for node in 0..self.chain.node_count() {
                let answer = self.chain.ask(Query { node: Some(node), ..Query::default() }).await;
                failure = failure.or(answer.err());
            }
            self.chain.head().ok_or_else(|| failure.unwrap_or(Code::Unreachable.into()))
        })
        .await
    }

    /// One result for each call. A null is a node's word that it has no such thing, never a fault.
    pub async fn results(&self, calls: &[Json]) -> Result<Vec<Json>, Notice> {
        let mut results = Vec::new();
        for calls in calls.chunks(Self::BATCH) {
            results.extend(self.persist(async || self.ask_once(calls).await).await?);
        }
        Ok(results)
    }

    async fn ask_once(&self, calls: &[Json]) -> Result<Vec<Json>, Notice> {
        let query = |node| Query { calls: calls.to_vec(), node, ..Query::default() };
        let answer = self.chain.ask(query(None)).await?;
        if answer.lagging || (0..calls.len()).any(|index| answer.failed(index)) {
            return Err(answer.flaw.unwrap_or(Code::BadAnswer.into()));
        }
        let mut results: Vec<Json> = (0..calls.len()).map(|i| answer.result(i).clone()).collect();
        // Nodes differ in how much they keep, so each may know another of the old transactions.
        let nodes = self.chain.node_count();
        for node in (0..nodes).rev().filter(|_| nodes > 1) {
            if !results.contains(&Json::Null) {
                break;
            }
            let Ok(other) = self.chain.ask(query(Some(node))).await else { continue };
            for (index, result) in results.iter_mut().enumerate().filter(|(_, r)| r.is_null()) {
                *result = other.result(index).clone();
            }
        }
        Ok(results)
    }

    /// As much of a scan as one request covers, with the transfers that are `wanted`. Also gives
    /// how many there were in all. With no `node`, any is asked.
    pub async fn scan(
        &self,
        scan: &Scan,
        node: Option<usize>,
        wanted: impl Fn(&Transfer) -> bool,
    ) -> Result<(Scanned, usize), Notice> {
        let mut scanned = self
            .persist(async || {
                let query = Query { scan: Some(scan.clone()), node, ..Query::default() };
                let mut answer = self.chain.ask(query).await?;
                let scanned = answer.scanned.take().ok_or(Code::BadAnswer)??;
                // A node without the oldest block has pruned it, so "no logs" means nothing.
                let is_pruned =
                    scan.direction == Direction::Backward && scanned.from_time.is_none();
                if is_pruned { Err(answer.fault(Code::Lagging)) } else { Ok(scanned) }
            })
            .await?;
        let found = scanned.transfers.len();
        scanned.transfers.retain(wanted);
        self.add_times(&mut scanned.transfers).await?;
        Ok((scanned, found))
    }

    /// Asks for the times that the node left out of its logs.
    pub async fn add_times(&self, transfers: &mut [Transfer]) -> Result<(), Notice> {
        let untimed = transfers.iter().filter(|transfer| transfer.time.is_none());
        let mut times: BTreeMap<u64, Option<u64>> = untimed.map(|t| (t.block, None)).collect();
        let headers: Vec<Json> = times.keys().map(|number| calls::header(*number)).collect();
        let mut unfilled = times.values_mut();
        for headers in headers.chunks(Self::BATCH) {
            for (header, time) in self.results(headers).await?.iter().zip(&mut unfilled) {
                *time = Some(Block::read(header).ok_or(Code::Lagging)?.time);
            }
        }
        for transfer in transfers.iter_mut().filter(|transfer| transfer.time.is_none()) {
            transfer.time = times[&transfer.block];
        }
        Ok(())
    }
}
