//! Watches the chain for transfers to the payer, for as long as one can matter.

use super::{Flow, facts::Facts, round::Round};
use crate::{chain::Query, host::backoff_ms, refund::notice::Notice};
use std::rc::Rc;

/// The first poll covers this many blocks; the look-back takes over below them.
const RECENT_BLOCKS: u64 = 2_500;
/// A paid refund is searched for a second payment only if it is at most a day behind.
const DAY_BLOCKS: u64 = 432_000;
/// How long a later node waits for the ones before it to answer the greeting.
const GREETING_LEAD_MS: u64 = 1_000;

#[derive(Default)]
pub(super) struct Watch {
    pub greeted: bool,
    failed_greetings: usize,
    pub fault: Option<Notice>,
    /// The block at which watching began.
    pub origin: Option<u64>,
    /// These blocks, and all between them, have been searched.
    pub covered: (u64, u64),
    /// Blocks with a transfer that a reorg may yet remove.
    pub unsettled: Vec<u64>,
    /// Percent done, during a scan that takes several requests.
    pub catch_up: Option<u64>,
    pub rescan: Option<u64>,
    pub poll_now: bool,
    /// Counts changes of status, and of whether sending is possible.
    pub phase: u32,
    pub phase_began_ms: u64,
    polled_phase: u32,
}

pub(super) fn percent(from: u64, reached: u64, head: u64) -> u64 {
    reached.saturating_sub(from) * 100 / head.saturating_sub(from).max(1)
}

impl Facts {
    /// Where the next scan starts. It overlaps the last, since an empty answer proves little.
    pub(super) fn scan_start(&self) -> u64 {
        let (head, (first, last)) = (self.chain.head_number(), self.watch.covered);
        let mut cursor = u64::MAX;
        for record in self.group.iter().flat_map(|group| group.records()) {
            let is_own = self.own().is_some_and(|own| own.id == record.id);
            let is_recent = !record.is_paid() || record.cursor + DAY_BLOCKS >= head;
            if record.open_attempt().is_some()
                || (is_own && is_recent && !record.attempts.is_empty())
            {
                cursor = cursor.min(record.cursor);
            }
        }
        let start = if cursor < first {
            cursor
        } else if cursor == u64::MAX && self.own().is_some_and(|own| own.is_paid()) {
            last.max(head.saturating_sub(RECENT_BLOCKS))
        } else {
            last
        };
        start.saturating_sub(self.chain.overlap())
    }
}

impl Flow {
    /// Asks every node for its head while the terms are on their way. That opens the connections,
    /// and shows up a node that lags or is down.
    pub(super) fn greet_nodes(self: &Rc<Self>) {
        for node in 0..self.chain.node_count() {
            self.spawn(Box::pin(self.clone().greet(node)));
        }
    }

    async fn greet(self: Rc<Self>, node: usize) {
        let fault = self.chain.ask(Query { node: Some(node), ..Query::default() }).await.err();
        if fault.is_none() {
            let is_next = self.until(move |facts| facts.watch.failed_greetings >= node);
            self.sleep_unless(GREETING_LEAD_MS, is_next).await;
        }
        let watch = &mut self.edit().watch;
        watch.failed_greetings += usize::from(fault.is_some());
        if !watch.greeted && (fault.is_none() || watch.failed_greetings == self.chain.node_count())
        {
            self.chain.prefer(node);
            (watch.greeted, watch.fault) = (true, fault);
        }
    }

    pub(super) async fn watch(self: Rc<Self>) {
        self.until(|facts| facts.watch.greeted).await;
        let (mut failures, mut polls) = (0, 0u32);
        loop {
            self.until(|facts| facts.is_watching()).await;
            let began_ms = self.host.now_ms();
            let outcome = self.poll(polls.is_multiple_of(8)).await;
            polls += 1;
            failures = if outcome.is_ok() { 0 } else { failures + 1 };
            self.edit().watch.fault = outcome.err();
            if failures > 0 || self.facts().watch.catch_up.is_none() {
                let least_ms = match failures {
                    0 => 0,
                    _ => backoff_ms(&*self.host, failures - 1, 500, 15_000),
                };
                self.rest(began_ms, least_ms).await;
            }
        }
    }

    /// A long catch-up, and polls at the block rate after the first, ask for logs alone. They make
    /// the other reads only now and then.
    async fn poll(self: &Rc<Self>, reads_due: bool) -> Result<(), Notice> {
        self.edit().watch.poll_now = false;
        if self.chain.head().is_none() {
            self.chain.ask(Query::default()).await?;
        }
        let round = {
            let mut facts = self.edit();
            if facts.watch.origin.is_none() {
                let origin = self.chain.head_number().saturating_sub(RECENT_BLOCKS);
                (facts.watch.origin, facts.watch.covered) = (Some(origin), (origin, origin));
            }
            let is_repeat = facts.watch.polled_phase == facts.watch.phase;
            facts.watch.polled_phase = facts.watch.phase;
            let is_hurried = is_repeat && facts.is_eager(self.host.now_ms());
            let with_reads = reads_due || (facts.watch.catch_up.is_none() && !is_hurried);
            Round { from: facts.scan_start(), node: None, with_reads, is_poll: true }
        };
        let head_before = self.chain.head_number();
        let reach = self.round(round).await?;
        let mut facts = self.edit();
        let (first, last) = facts.watch.covered;
        let is_behind = last < head_before || last + RECENT_BLOCKS < reach.head;
        facts.watch.catch_up = is_behind.then(|| percent(first, last, reach.head));
        Ok(())
    }

    /// Waits until the next poll is due, by the pace of whatever status comes meanwhile.
    async fn rest(self: &Rc<Self>, polled_ms: u64, least_ms: u64) {
        let rested_ms = self.host.now_ms();
        loop {
            let (phase, now_ms) = (self.facts().watch.phase, self.host.now_ms());
            let Some(interval) = self.facts().poll_interval_ms(now_ms) else {
                let retries = self.facts().retries;
                return self.until(move |f| f.watch.phase != phase || f.retries != retries).await;
            };
            let left = |ms: u64, since_ms| ms.saturating_sub(now_ms.saturating_sub(since_ms));
            let ms = left(interval, polled_ms).max(left(least_ms, rested_ms));
            let news = self.until(move |facts| facts.watch.poll_now || facts.watch.phase != phase);
            if self.sleep_unless(ms, news).await.is_none() || self.facts().watch.poll_now {
                return;
            }
        }
    }
}
