//! Asks the chain about a list: a search, the hashes that it missed, and a second search.

use super::{
    evidence::{Evidence, Lookup, Reach, Search},
    file::Owed,
    pairs,
    report::{AuditPhase, AuditProgress},
};
use crate::{
    books::{Pace, Reader},
    chain::{Direction, Scan, calls},
    refund::{
        erc20::Transfer,
        json::Json,
        notice::Notice,
        receipt::{Block, Receipt},
    },
};
use alloy_primitives::{Address, B256};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// Nodes bound the topics of one filter.
const MERCHANTS_PER_SCAN: usize = 100;
/// The scan starts this much early, to point out an equal transfer from before a refund was owed.
const LOOK_BEFORE_SECONDS: u64 = 3600;
/// The search for a scan's first block ends once it is this close.
const CLOSE_ENOUGH_BLOCKS: u64 = 1_000;
/// More logs than this in one answer would hold up the page.
const LOGS_PER_REQUEST: u64 = 2_000;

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
        let head = *self.evidence.head.insert(self.reader.head().await?);
        let first = self.search(Search::First, rows.iter().collect(), None, &head).await;
        let other_node = self.reader.chain.other_node();

        // A node that refuses old logs may still have the receipts.
        let mut open = pairs::open_rows(rows, self.evidence, self.pace).await;
        let hashes = self.hashes_to_look_up(rows, &open).await;
        let looked_up = self.look_up_hashes(&hashes).await;
        if !hashes.is_empty() {
            open = pairs::open_rows(rows, self.evidence, self.pace).await;
        }

        open.retain(|row| self.evidence.covers(Search::First, row));
        let second = self.search(Search::Second, open, other_node, &head).await;
        first.and(looked_up).and(second)
    }

    /// Goes back from the head. It keeps to `node` until that fails, and then takes any.
    async fn search(
        &mut self,
        search: Search,
        rows: Vec<&Owed>,
        mut node: Option<usize>,
        head: &Block,
    ) -> Result<(), Notice> {
        let (mut pairs, mut starts) = (HashSet::with_capacity(rows.len()), BTreeMap::new());
        for row in rows {
            pairs.insert((row.merchant, row.payer));
            let start = starts.entry(row.merchant).or_insert(u64::MAX);
            *start = row.earliest_start().min(*start);
            self.pace.step().await;
        }
        let is_wanted = |transfer: &Transfer| pairs.contains(&(transfer.from, transfer.to));
        let plans = self.plan(starts, head).await?;
        let phase = [AuditPhase::Scanning, AuditPhase::Rescanning][search as usize];
        let total = plans.iter().map(|(_, first)| head.number + 1 - first).sum();
        let (began_ms, mut done) = (self.reader.host.now_ms(), 0);
        for (senders, first) in plans {
            let direction = Direction::Backward;
            let mut scan = Scan { senders, recipient: None, from: first, to: None, direction };
            let (mut unscanned_end, mut stride) = (head.number + 1, u64::MAX);
            while unscanned_end > first {
                self.report(phase, began_ms, done, total);
                scan.from = first.max(unscanned_end.saturating_sub(stride));
                scan.to = Some(unscanned_end - 1);
                let (scanned, logs) = match self.reader.scan(&scan, node, is_wanted).await {
                    Err(_) if node.take().is_some() => continue,
                    outcome => outcome?,
                };
                self.evidence.add(&scanned.transfers);
                let reach =
                    Reach { block: scanned.from, time: scanned.from_time.unwrap_or(head.time) };
                self.evidence.reach[search as usize]
                    .extend(scan.senders.iter().map(|m| (*m, reach)));
                let blocks = unscanned_end - scanned.from;
                stride = (blocks.saturating_mul(LOGS_PER_REQUEST) / logs.max(1) as u64).max(1);
                (unscanned_end, done) = (scanned.from, done + blocks);
            }
        }
        Ok(())
    }

    /// Groups the merchants by the time from which each is needed. Gives each group's first block.
    async fn plan(
        &self,
        starts: BTreeMap<Address, u64>,
        head: &Block,
    ) -> Result<Vec<(Vec<Address>, u64)>, Notice> {
        let mut starts: Vec<(Address, u64)> = starts.into_iter().collect();
        starts.sort_by_key(|(_, start)| *start);
        let mut plans = Vec::new();
        for merchants in starts.chunks(MERCHANTS_PER_SCAN) {
            let first = self.block_before(merchants[0].1 - LOOK_BEFORE_SECONDS, head).await?;
            plans.push((merchants.iter().map(|(merchant, _)| *merchant).collect(), first));
        }
        Ok(plans)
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

    /// A hash in a reference is often the payment's, so it is worth a request only for an open row.
    async fn hashes_to_look_up(&self, rows: &[Owed], open: &[&Owed]) -> Vec<B256> {
        let mut hashes = BTreeSet::new();
        for row in rows.iter().filter(|row| !row.hash_is_from_reference).chain(open.iter().copied())
        {
            hashes.extend(self.evidence.unseen_hash(row));
            self.pace.step().await;
        }
        hashes.into_iter().collect()
    }

    async fn look_up_hashes(&mut self, hashes: &[B256]) -> Result<(), Notice> {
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
