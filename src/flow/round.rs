//! One round trip to a node: the logs, and every other read that the refund needs just now.

use super::{
    Flow,
    facts::Facts,
    preflight::{self, Preflight},
    sync::Job,
    trace,
    watch::percent,
};
use crate::{
    chain::{Answer, Direction, Query, Scan, calls},
    host::{Task, backoff_ms},
    journal::Change,
    refund::{
        erc20::Transfer,
        notice::{Code, Notice},
        receipt::Block,
    },
};
use std::rc::Rc;

const MAX_HEADERS: usize = 4;
/// A scan that has made headway survives this many failures in a row.
const MAX_FAILURES: u32 = 6;

pub(super) struct Round {
    pub from: u64,
    pub node: Option<usize>,
    pub with_reads: bool,
    /// The watch's own scan, which may leave the covered blocks behind.
    pub is_poll: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// The last block searched.
    pub to: u64,
    pub head: u64,
    /// The node has one of the attempts' transactions, unmined.
    pub saw_pending: bool,
}

impl Facts {
    pub(super) fn scan(&self, from: u64, to: Option<u64>, direction: Direction) -> Option<Scan> {
        let terms = self.terms()?;
        let mut senders = vec![terms.merchant];
        for record in self.group.as_ref()?.records() {
            senders.extend_from_slice(&record.other_senders);
        }
        Some(Scan { senders, recipient: Some(terms.payer), from, to, direction })
    }

    pub(super) fn see(&mut self, transfers: &[Transfer]) {
        let Some(terms) = self.terms() else { return };
        for transfer in transfers.iter().filter(|transfer| transfer.to == terms.payer) {
            match self.seen.iter_mut().find(|known| known.is_same(transfer)) {
                Some(known) if known.block_hash == transfer.block_hash => continue,
                Some(known) => *known = *transfer,
                None => self.seen.push(*transfer),
            }
            self.watch.unsettled.push(transfer.block);
        }
    }

    /// The blocks to check against the canonical chain, this refund's own first.
    fn blocks_in_doubt(&self) -> Vec<u64> {
        let mut blocks = Vec::new();
        let mut add = |block| {
            if blocks.len() < MAX_HEADERS && !blocks.contains(&block) {
                blocks.push(block);
            }
        };
        let (Some(own), Some(group)) = (self.own(), &self.group) else { return blocks };
        own.credit.iter().chain(own.strays.first()).for_each(|transfer| add(transfer.block));
        self.watch.unsettled.iter().rev().for_each(|block| add(*block));
        for record in group.records().iter().filter(|record| !record.settled) {
            record.credit.iter().for_each(|credit| add(credit.block));
        }
        blocks
    }

    fn take_header(&mut self, block: Block, head: &Block) {
        let is_settled = block.is_settled_at(head);
        self.seen.retain_mut(|transfer| transfer.stands_in(&block));
        self.watch.unsettled.retain(|number| !(is_settled && *number == block.number));
        self.note(Change::Canonical(block, is_settled));
    }

    fn take_logs(&mut self, answer: &Answer, is_poll: bool) -> Result<u64, Notice> {
        let Some(scanned) = &answer.scanned else { return Err(Code::NodeUnavailable.into()) };
        let scanned = scanned.as_ref().map_err(Clone::clone)?;
        let (from, to) = (scanned.from, scanned.to);
        self.see(&scanned.transfers);
        let (first, last) = self.watch.covered;
        if from <= last + 1 && to + 1 >= first {
            self.watch.covered = (first.min(from), last.max(to));
        } else if is_poll {
            self.watch.covered = (from, to);
        }
        // The newest blocks will be searched again, so a reload must not skip them.
        let (from, to) = self.watch.covered;
        self.note(Change::Scanned { from, to: to.saturating_sub(self.chain.overlap()) });
        Ok(scanned.to)
    }
}

impl Flow {
    pub(super) fn round(self: &Rc<Self>, round: Round) -> Task<Result<Reach, Notice>> {
        let facts = self.facts();
        let scan = facts.scan(round.from, None, Direction::Forward);
        let (mut calls, mut signed, mut traced, mut headers) = (vec![], None, vec![], vec![]);
        if round.with_reads {
            signed = facts.sendable().copied();
            (traced, headers) = (facts.attempts_to_trace(), facts.blocks_in_doubt());
        }
        headers.iter().for_each(|number| calls.push(calls::header(*number)));
        traced.iter().for_each(|attempt| trace::add_calls(attempt, &facts, &mut calls));
        let (first_check, is_resend) =
            (calls.len(), facts.own().is_some_and(|o| o.may_have_paid()));
        if let Some(signed) = &signed {
            preflight::add_calls(signed, is_resend, &mut calls);
        }
        let answer = self.chain.ask(Query { calls, scan, node: round.node, insist: false });

        let flow = self.clone();
        Box::pin(async move {
            let answer = answer.await?;
            let reach = {
                let mut facts = flow.edit();
                let searched = facts.take_logs(&answer, round.is_poll);
                let mut saw_pending = false;
                for (index, attempt) in traced.iter().enumerate() {
                    saw_pending |=
                        facts.take_trace(attempt, &answer, headers.len() + index * trace::CALLS);
                }
                for index in 0..headers.len() {
                    if let Some(block) = Block::read(answer.result(index)) {
                        facts.take_header(block, &answer.head);
                    }
                }
                let mut is_complete = !answer.lagging;
                // A rescan must learn whether a transaction still waits.
                let mut traces = headers.len()..first_check;
                is_complete &= round.node.is_none() || !traces.any(|index| answer.failed(index));
                if let Some(signed) = &signed {
                    let checked = Preflight::read(signed, &answer, first_check);
                    is_complete &= checked.is_some();
                    facts.take_preflight(checked);
                }
                match (&answer.flaw, is_complete) {
                    (Some(flaw), false) => Err(flaw.clone()),
                    (None, false) => Err(answer.fault(Code::BadAnswer)),
                    _ => searched.map(|to| Reach { to, head: answer.head.number, saw_pending }),
                }
            };
            flow.sync(Job::Save).await;
            reach
        })
    }

    /// Searches from a block up to a head that is newer than this call.
    pub(super) fn scan_to_head(
        self: &Rc<Self>,
        from: u64,
        node: Option<usize>,
    ) -> Task<Result<Reach, Notice>> {
        let flow = self.clone();
        Box::pin(async move {
            let round = |from, with_reads| Round { from, node, with_reads, is_poll: false };
            let mut reach = flow.round(round(from, true)).await?;
            let mut failures = 0;
            while reach.to < reach.head {
                flow.edit().watch.rescan = Some(percent(from, reach.to, reach.head));
                match flow.round(round(reach.to + 1, false)).await {
                    Ok(further) if further.to > reach.to => (reach.to, failures) = (further.to, 0),
                    Err(fault) if failures >= MAX_FAILURES => return Err(fault),
                    _ => {
                        flow.host.sleep(backoff_ms(&*flow.host, failures, 1_000, 30_000)).await;
                        failures += 1;
                    }
                }
            }
            Ok(reach)
        })
    }

    /// Searches twice since `from`, on two nodes where two answer: one empty answer proves little.
    /// Yields whether either has an attempt's transaction waiting.
    pub(super) fn rescan(self: &Rc<Self>, from: u64) -> Task<Result<bool, Notice>> {
        let flow = self.clone();
        Box::pin(async move {
            let (count, from) =
                (flow.chain.node_count(), from.saturating_sub(flow.chain.overlap()));
            let (mut passes, mut saw_pending, mut fault) = (0, false, None);
            for turn in 0..count * 2 {
                match flow.scan_to_head(from, Some(turn % count)).await {
                    Ok(reach) => {
                        (passes, saw_pending) = (passes + 1, saw_pending | reach.saw_pending)
                    }
                    Err(cause) => fault = fault.or(Some(cause)),
                }
                if passes == 2 {
                    return Ok(saw_pending);
                }
            }
            Err(fault.unwrap_or_else(|| Code::NodeUnavailable.into()))
        })
    }
}
