//! Gathers what the chain says about a list. What has been gathered stays good if this is stopped.

use super::file::Owed;
use crate::{
    books::{Pace, Reader},
    chain::{Direction, Scan, calls},
    refund::{
        erc20::Transfer,
        json::Json,
        notice::{Code, Notice},
        receipt::{Block, Receipt},
    },
};
use alloy_primitives::{Address, B256};
use serde::Serialize;
use std::collections::{BTreeMap, HashMap, HashSet};

/// Nodes bound the topics of one filter.
const MERCHANTS_PER_SCAN: usize = 100;
/// The scan starts this much early, to point out an equal transfer from before a refund was owed.
const LOOK_BEFORE_SECONDS: u64 = 3600;
/// The search for a scan's first block ends once it is this close.
const CLOSE_ENOUGH_BLOCKS: u64 = 1_000;
/// More logs than this in one answer would hold up the page.
const LOGS_PER_REQUEST: u64 = 2_000;

crate::named_enum! {
    AuditPhase {
        Reading = "reading",
        Scanning = "scanning",
        Hashes = "hashes",
        Matching = "matching",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AuditProgress {
    pub phase: AuditPhase,
    /// How much of this phase is done, from 0 to 1.
    pub fraction: f64,
    /// An estimate for this phase, once there is a pace to go by.
    pub seconds_left: Option<u32>,
}

impl From<AuditPhase> for AuditProgress {
    fn from(phase: AuditPhase) -> Self {
        Self { phase, fraction: 0.0, seconds_left: None }
    }
}

/// What a hash turned out to be, where the scan did not show it.
pub enum Lookup {
    Unknown,
    Pending,
    Reverted,
    Mined(Vec<Transfer>),
}

pub type Pair = (Address, Address);

/// Where a merchant's scan has got to, going back from the head.
#[derive(Clone, Copy)]
pub struct Reach {
    pub block: u64,
    pub time: u64,
}

#[derive(Default)]
pub struct Evidence {
    pub head: Option<Block>,
    /// Has an entry for every merchant and payer of the list. Each transfer has its time.
    pub transfers: HashMap<Pair, Vec<Transfer>>,
    pub reach: HashMap<Address, Reach>,
    /// The transactions of `transfers`.
    pub seen: HashSet<B256>,
    pub lookups: HashMap<B256, Lookup>,
}

pub struct Gatherer<'a> {
    pub reader: &'a Reader,
    pub pace: &'a Pace,
    pub on_progress: &'a dyn Fn(AuditProgress),
    pub evidence: &'a mut Evidence,
}

impl Gatherer<'_> {
    fn report(&self, phase: AuditPhase, began_ms: u64, done: u64, total: u64) {
        let spent_ms = self.reader.host.now_ms().saturating_sub(began_ms);
        let fraction = done as f64 / total.max(1) as f64;
        let left = spent_ms as f64 / 1000.0 * (1.0 - fraction) / fraction;
        let seconds_left = (done > 0).then_some(left.ceil() as u32);
        (self.on_progress)(AuditProgress { phase, fraction, seconds_left });
    }

    pub async fn gather(&mut self, rows: &[Owed]) -> Result<(), Notice> {
        (self.on_progress)(AuditPhase::Scanning.into());
        let mut starts: BTreeMap<Address, u64> = BTreeMap::new();
        for row in rows {
            self.evidence.transfers.entry((row.merchant, row.payer)).or_default();
            let start = starts.entry(row.merchant).or_insert(u64::MAX);
            *start = row.earliest_start().min(*start);
            self.pace.step().await;
        }
        let head = *self.evidence.head.insert(self.reader.head().await?);
        let scanned = self.scan(starts, &head).await;
        // A node that refuses old logs may still have the receipts.
        let looked_up = self.look_up_hashes(rows).await;
        scanned.and(looked_up)
    }

    async fn scan(&mut self, starts: BTreeMap<Address, u64>, head: &Block) -> Result<(), Notice> {
        let mut starts: Vec<(Address, u64)> = starts.into_iter().collect();
        starts.sort_by_key(|(_, start)| *start);
        let mut plans = Vec::new();
        for merchants in starts.chunks(MERCHANTS_PER_SCAN) {
            let from = self.block_before(merchants[0].1 - LOOK_BEFORE_SECONDS, head).await?;
            plans.push((merchants.iter().map(|(merchant, _)| *merchant).collect::<Vec<_>>(), from));
        }
        let total = plans.iter().map(|(_, from)| head.number + 1 - from).sum();
        let (began_ms, mut done) = (self.reader.host.now_ms(), 0);
        for (senders, first) in plans {
            let direction = Direction::Backward;
            let mut scan = Scan { senders, recipient: None, from: first, to: None, direction };
            let (mut unscanned_end, mut stride) = (head.number + 1, u64::MAX);
            while unscanned_end > first {
                scan.from = first.max(unscanned_end.saturating_sub(stride));
                scan.to = Some(unscanned_end - 1);
                let (reached, logs) = self.scan_once(&scan).await?;
                let blocks = unscanned_end - reached;
                stride = (blocks.saturating_mul(LOGS_PER_REQUEST) / logs.max(1)).max(1);
                (unscanned_end, done) = (reached, done + blocks);
                self.report(AuditPhase::Scanning, began_ms, done, total);
            }
        }
        Ok(())
    }

    /// Gives the lowest block covered, and the number of logs.
    async fn scan_once(&mut self, scan: &Scan) -> Result<(u64, u64), Notice> {
        let pairs = &self.evidence.transfers;
        let (scanned, logs) =
            self.reader.scan(scan, |t| pairs.contains_key(&(t.from, t.to))).await?;
        // A node without that block has pruned it, and its empty list of logs means nothing.
        let time = scanned.from_time.ok_or(Code::Lagging)?;
        self.evidence.add(&scanned.transfers);
        for merchant in &scan.senders {
            self.evidence.reach.insert(*merchant, Reach { block: scanned.from, time });
        }
        Ok((scanned.from, logs as u64))
    }

    /// A block from shortly before `time`. Block times have changed, so it is searched for.
    async fn block_before(&self, time: u64, head: &Block) -> Result<u64, Notice> {
        let (mut low, mut high) = (0, head.number);
        while high - low > CLOSE_ENOUGH_BLOCKS {
            let parts = Reader::BATCH as u64 + 1;
            let probes: Vec<u64> =
                (1..parts).map(|part| low + (high - low) * part / parts).collect();
            let headers: Vec<Json> = probes.iter().map(|probe| calls::header(*probe)).collect();
            for (probe, header) in probes.into_iter().zip(self.reader.results(&headers).await?) {
                if Block::read(&header).is_some_and(|block| block.time >= time) {
                    high = probe;
                    break;
                }
                low = probe;
            }
        }
        Ok(low)
    }

    async fn look_up_hashes(&mut self, rows: &[Owed]) -> Result<(), Notice> {
        let hashes = super::verdict::hashes_to_look_up(rows, self.evidence, self.pace).await;
        let began_ms = self.reader.host.now_ms();
        for (index, batch) in hashes.chunks(Reader::BATCH).enumerate() {
            let done = (index * Reader::BATCH) as u64;
            self.report(AuditPhase::Hashes, began_ms, done, hashes.len() as u64);
            self.look_up(batch).await?;
        }
        Ok(())
    }

    async fn look_up(&mut self, hashes: &[B256]) -> Result<(), Notice> {
        let calls: Vec<Json> = hashes.iter().map(calls::receipt).collect();
        let mut unmined = Vec::new();
        for (hash, receipt) in hashes.iter().zip(self.reader.results(&calls).await?) {
            let lookup = match Receipt::read(&receipt, &self.reader.chain.network.usdc) {
                None => {
                    unmined.push(*hash);
                    continue;
                }
                Some(receipt) if receipt.reverted => Lookup::Reverted,
                Some(mut receipt) => {
                    self.reader.add_times(&mut receipt.transfers).await?;
                    self.evidence.add(&receipt.transfers);
                    Lookup::Mined(receipt.transfers)
                }
            };
            self.evidence.lookups.insert(*hash, lookup);
        }
        let calls: Vec<Json> = unmined.iter().map(calls::transaction).collect();
        for (hash, transaction) in unmined.into_iter().zip(self.reader.results(&calls).await?) {
            let lookup = if transaction.is_null() { Lookup::Unknown } else { Lookup::Pending };
            self.evidence.lookups.insert(hash, lookup);
        }
        Ok(())
    }
}

impl Evidence {
    fn add(&mut self, transfers: &[Transfer]) {
        for transfer in transfers {
            if let Some(known) = self.transfers.get_mut(&(transfer.from, transfer.to)) {
                known.push(*transfer);
                self.seen.insert(transfer.id.tx_hash);
            }
        }
    }

    /// Whether every transfer that could be this row's has been seen.
    pub fn covers(&self, row: &Owed) -> bool {
        let reach = self.reach.get(&row.merchant);
        reach.is_some_and(|reach| reach.block == 0 || reach.time < row.earliest_start())
    }
}
