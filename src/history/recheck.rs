//! Asks the chain about unfinished refunds, and applies the journal's own rules to the answers.

use super::Entry;
use crate::{
    books::{Pace, Reader},
    chain::{Direction, Scan, calls},
    journal::{Change, Group, Outcome, Record},
    refund::{
        erc20::Transfer,
        json::Json,
        notice::Notice,
        receipt::{Block, Receipt},
    },
};
use alloy_primitives::{Address, B256};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// Requests for the search back from the head: about a day of blocks on Base's public node.
const RECENT_REQUESTS: usize = 30;
/// So many older refunds get one request each, for the blocks right after their last check.
const OLDER_REFUNDS: usize = 20;

#[derive(Default)]
struct News {
    /// By merchant and payer.
    transfers: HashMap<(Address, Address), Vec<Transfer>>,
    /// The block and the transaction of each hash that reverted.
    reverted: HashMap<B256, (u64, Json)>,
    blocks: BTreeMap<u64, Block>,
    /// Every block from this one on has been searched.
    searched_from: Option<u64>,
}

pub(super) async fn run(reader: &Reader, entries: &mut [Entry], pace: &Pace) -> Result<(), Notice> {
    let open: Vec<usize> = (0..entries.len()).filter(|index| entries[*index].unchecked).collect();
    let mut records: Vec<&Record> = open.iter().map(|index| &entries[*index].record).collect();
    records.sort_by_key(|record| std::cmp::Reverse(record.cursor));
    let head = reader.head().await?;

    let mut news = News::default();
    for record in &records {
        news.transfers.entry((record.terms.merchant, record.terms.payer)).or_default();
    }
    // What the receipts prove holds even if the search fails, and the other way round.
    let by_hash = news.read_receipts(reader, &records).await;
    let by_search = news.search(reader, &records, &head).await;
    news.read_blocks(reader, &records).await?;

    for index in open {
        news.apply(entries, index, &head);
        let entry = &mut entries[index];
        let is_searched = news.searched_from.is_some_and(|from| from <= entry.record.cursor + 1);
        let is_decided = entry.record.credit.is_some() || !entry.record.may_have_paid();
        entry.unchecked = !is_decided && !is_searched;
        pace.breathe().await;
    }
    by_hash.and(by_search)
}

impl News {
    /// A transfer from another of the wallet's accounts goes with the merchant's own.
    fn add(&mut self, found: &[Transfer], records: &[&Record]) {
        for transfer in found {
            for Record { terms, .. } in records.iter().filter(|r| r.terms.is_received_in(transfer))
            {
                let known = self.transfers.entry((terms.merchant, terms.payer)).or_default();
                if !known.iter().any(|known| known.is_same(transfer)) {
                    known.push(*transfer);
                }
            }
        }
    }

    async fn read_receipts(&mut self, reader: &Reader, records: &[&Record]) -> Result<(), Notice> {
        let attempts = records.iter().flat_map(|record| &record.attempts);
        let hashes = attempts.filter(|a| !a.is_proved_unpaid()).filter_map(|a| a.tx_hash);
        for hashes in hashes.collect::<Vec<B256>>().chunks(Reader::BATCH) {
            let calls: Vec<Json> = hashes.iter().map(calls::receipt).collect();
            for (hash, receipt) in hashes.iter().zip(reader.results(&calls).await?) {
                let Some(receipt) = Receipt::read(&receipt, &reader.chain.network.usdc) else {
                    continue;
                };
                self.add(&receipt.transfers, records);
                if receipt.reverted {
                    let transaction = reader.results(&[calls::transaction(hash)]).await?.remove(0);
                    self.reverted.insert(*hash, (receipt.block, transaction));
                }
            }
        }
        Ok(())
    }

    /// `records` has the latest cursor first.
    async fn search(
        &mut self,
        reader: &Reader,
        records: &[&Record],
        head: &Block,
    ) -> Result<(), Notice> {
        let senders =
            records.iter().flat_map(|r| r.other_senders.iter().chain([&r.terms.merchant]));
        let senders = senders.copied().collect::<BTreeSet<_>>().into_iter().collect();
        let from = records.last().map_or(0, |oldest| oldest.cursor.min(head.number));
        let (to, direction) = (Some(head.number), Direction::Backward);
        let mut scan = Scan { senders, recipient: None, from, to, direction };
        let is_wanted =
            |transfer: &Transfer| records.iter().any(|r| r.terms.is_received_in(transfer));
        for _ in 0..RECENT_REQUESTS {
            let (scanned, _) = reader.scan(&scan, None, is_wanted).await?;
            self.add(&scanned.transfers, records);
            self.searched_from = Some(scanned.from);
            if scanned.from <= from {
                return Ok(());
            }
            scan.to = Some(scanned.from - 1);
        }
        scan.direction = Direction::Forward;
        let (older, newest) = (records.iter().map(|record| record.cursor), scan.to);
        for cursor in older.filter(|cursor| Some(*cursor) < newest).take(OLDER_REFUNDS) {
            scan.from = cursor;
            self.add(&reader.scan(&scan, None, is_wanted).await?.0.transfers, records);
        }
        Ok(())
    }

    async fn read_blocks(&mut self, reader: &Reader, records: &[&Record]) -> Result<(), Notice> {
        let stored = records.iter().flat_map(|record| record.credit.iter().chain(&record.strays));
        let numbers =
            stored.chain(self.transfers.values().flatten()).map(|transfer| transfer.block);
        let numbers: BTreeSet<u64> = numbers.chain(self.reverted.values().map(|r| r.0)).collect();
        let headers =
            reader.results(&numbers.into_iter().map(calls::header).collect::<Vec<_>>()).await?;
        self.blocks = headers.iter().filter_map(Block::read).map(|b| (b.number, b)).collect();
        for transfers in self.transfers.values_mut() {
            transfers
                .retain_mut(|t| self.blocks.get(&t.block).is_none_or(|block| t.stands_in(block)));
            transfers.sort_by_key(|transfer| (transfer.block, transfer.log_index));
        }
        Ok(())
    }

    /// What the chain now says of the blocks and attempts that a record knows.
    fn changes(&self, record: &Record, head: &Block) -> Vec<Change> {
        let transfers = record.credit.iter().chain(&record.strays);
        let blocks = transfers.filter_map(|transfer| self.blocks.get(&transfer.block));
        let mut changes: Vec<Change> =
            blocks.map(|block| Change::Canonical(*block, block.is_settled_at(head))).collect();
        for attempt in &record.attempts {
            let Some((block, transaction)) = attempt.tx_hash.and_then(|h| self.reverted.get(&h))
            else {
                continue;
            };
            // A Safe or a bundler can run the same transfer again after a revert.
            let is_settled = self.blocks.get(block).is_some_and(|block| block.is_settled_at(head));
            if is_settled && *block > attempt.anchor && record.terms.is_direct_call(transaction) {
                let (key, tx_hash) = (attempt.key, attempt.tx_hash);
                changes.push(Change::Outcome { key, outcome: Outcome::Reverted, tx_hash });
            }
        }
        changes
    }

    fn apply(&self, entries: &mut [Entry], index: usize, head: &Block) {
        let own = entries[index].record.clone();
        let seen = &self.transfers[&(own.terms.merchant, own.terms.payer)];
        // The equal refunds that have, or could claim, one of these transfers.
        let is_rival = |other: &Record| {
            let holds_one = |credit: Transfer| seen.iter().any(|found| found.id == credit.id);
            other.terms == own.terms && other.id != own.id && other.credit.is_none_or(holds_one)
        };
        let rivals =
            entries.iter().map(|entry| &entry.record).filter(|r| !seen.is_empty() && is_rival(r));
        let rivals: Vec<Json> = rivals.map(Record::to_json).collect();
        let Some(mut group) = Group::new(own).refreshed(&rivals) else { return };

        let learn = |group: &mut Group| {
            for change in self.changes(group.own(), head) {
                group.apply(&change, seen, head.time);
            }
        };
        learn(&mut group);
        group.credit(seen, head.time);
        learn(&mut group);
        entries[index].record = group.own().clone();
    }
}
