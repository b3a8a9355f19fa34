//! One node: fits a query to its limits, which it learns from its errors, and reads the answer.

use super::{
    Answer, Chain, Direction, LAG_BLOCKS, Query, Scan, Scanned, UNSETTLED_BLOCKS,
    batch::{Refusal, cause_of, is_revert, match_responses, numbered},
    calls,
    scan::Window,
    span::Span,
};
use crate::{
    host,
    refund::{
        erc20::Transfer,
        json::Json,
        notice::{Code, Notice},
        receipt::Block,
        text,
    },
};
use std::cell::Cell;

/// Base's public node's limit.
const FIRST_BATCH: usize = 10;
const MAX_TRIES: usize = 8;
/// A head's number and time are counted on from and stored, so they must leave room.
const MAX_HEAD: u64 = 1 << 40;
/// Only sizes the last window of a scan; nothing is concluded from it.
const FASTEST_BLOCK_MS: u64 = 200;

pub(super) struct Node {
    url: String,
    host_name: String,
    chain_confirmed: Cell<bool>,
    batch: Cell<usize>,
    pub span: Span,
}

impl Node {
    pub fn new(url: &str) -> Self {
        Self {
            url: url.into(),
            host_name: text::host_of(url),
            chain_confirmed: Cell::new(false),
            batch: Cell::new(FIRST_BATCH),
            span: Span::new(),
        }
    }

    pub fn fault(&self, cause: Code) -> Notice {
        cause.with(&self.host_name)
    }

    pub async fn ask(&self, chain: &Chain, query: &Query) -> Result<Answer, Notice> {
        let mut batch = self.batch.get();
        for tries_left in (0..MAX_TRIES).rev() {
            let drift = chain.head_age_ms() / FASTEST_BLOCK_MS + LAG_BLOCKS;
            let plan = self.plan(chain, query, (tries_left == MAX_TRIES - 1).then_some(drift));
            let mut responses = Vec::new();
            let mut refusal = Ok(());
            while refusal.is_ok() && responses.len() < plan.calls.len() {
                let rest = &plan.calls[responses.len()..];
                let count = rest.len().min(batch);
                let request = host::post(&*chain.host, &self.url, &numbered(&rest[..count]));
                refusal = match request.await {
                    Ok((status, body)) => match_responses(status, body, count, &mut responses),
                    Err(cause) => Err(Refusal::Fault(cause)),
                };
            }
            match refusal {
                Ok(()) => {
                    // Kept only now: an error that smaller batches did not cure was not about size.
                    self.batch.set(batch);
                    let (answer, may_shrink) = self.read(chain, query, &plan, responses)?;
                    if !may_shrink {
                        return Ok(answer);
                    } else if !self.span.refused(plan.widest) || tries_left == 0 {
                        self.span.reset();
                        return Ok(answer);
                    }
                }
                Err(Refusal::Fault(cause)) => return Err(self.fault(cause)),
                Err(Refusal::BatchTooLarge) if batch > 1 => batch = batch.min(plan.calls.len()) / 2,
                Err(Refusal::RangeTooLarge)
                    if plan.widest > 0 && self.span.refused(plan.widest) => {}
                Err(_) => break,
            }
            batch = batch.max(1);
        }
        self.span.reset();
        Err(self.fault(Code::BadAnswer))
    }

    /// The head goes first, so that the logs after it reach at least that far.
    fn plan(&self, chain: &Chain, query: &Query, drift: Option<u64>) -> Plan {
        let mut calls = vec![calls::block(None, false)];
        calls.extend_from_slice(&query.calls);
        let asks_chain = !self.chain_confirmed.get();
        if asks_chain {
            calls.push(calls::call("eth_chainId", Json::list()));
        }
        let (first_window, mut windows, mut widest) = (calls.len(), Vec::new(), 0);
        if let Some(scan) = &query.scan {
            let (backward, head) = (scan.direction == Direction::Backward, chain.head_number());
            let room = self.batch.get().saturating_sub(calls.len() + usize::from(backward));
            // However small the windows, a poll must get past the blocks that it searches again.
            let least = 2 + (UNSETTLED_BLOCKS / self.span.blocks()) as usize;
            windows = scan.windows(self.span.blocks(), room.max(least), head, drift);
            for window in &windows {
                widest = widest.max(window.to.unwrap_or(head) + 1 - window.from);
                calls.push(scan.call(&chain.network.usdc, *window));
            }
            if let (true, Some(oldest)) = (backward, windows.first()) {
                calls.push(calls::header(oldest.from));
            }
        }
        Plan { calls, asks_chain, first_window, windows, widest }
    }

    /// Also says whether smaller windows might mend the answer.
    fn read(
        &self,
        chain: &Chain,
        query: &Query,
        plan: &Plan,
        mut responses: Vec<Json>,
    ) -> Result<(Answer, bool), Notice> {
        let scan_responses = responses.split_off(plan.first_window);
        if plan.asks_chain {
            let response = responses.pop().unwrap_or_default();
            match response.get("result").integer() {
                Some(id) if id == chain.network.chain_id => self.chain_confirmed.set(true),
                Some(_) => return Err(self.fault(Code::OtherChain)),
                None => return Err(self.fault(cause_of(response.get("error")))),
            }
        }
        let head = responses.remove(0);
        let head = Block::read(head.get("result"))
            .filter(|head| head.number.max(head.time) < MAX_HEAD)
            .ok_or_else(|| self.fault(cause_of(head.get("error"))))?;
        let lagging = head.number + LAG_BLOCKS < chain.head_number();
        chain.note_head(head);

        let mut flaw = lagging.then_some(Code::Lagging);
        for response in &responses {
            let error = response.get("error");
            let failed = !error.is_null() && !is_revert(response);
            if failed || (query.insist && response.get("result").is_null()) {
                flaw = Some(cause_of(error));
            }
        }
        let scanned =
            query.scan.as_ref().map(|scan| plan.read_scan(scan, chain, &head, &scan_responses));
        let mut may_shrink = false;
        match scanned {
            Some(Ok(_)) => self.span.accepted(plan.widest),
            Some(Err(cause)) => (flaw, may_shrink) = (Some(cause), cause == Code::BadAnswer),
            None => {}
        }
        let notice = |cause| self.fault(cause).causing(Code::NodeUnavailable);
        let scanned = scanned.map(|scanned| scanned.map_err(notice));
        let (flaw, host_name) = (flaw.map(notice), self.host_name.clone());
        Ok((Answer { head, lagging, scanned, flaw, host_name, responses }, may_shrink))
    }
}

struct Plan {
    calls: Vec<Json>,
    asks_chain: bool,
    /// Where the scan's calls start.
    first_window: usize,
    windows: Vec<Window>,
    widest: u64,
}

impl Plan {
    fn read_scan(
        &self,
        scan: &Scan,
        chain: &Chain,
        head: &Block,
        responses: &[Json],
    ) -> Result<Scanned, Code> {
        let from = self.windows.first().map_or(0, |window| window.from);
        let mut scanned = Scanned { from, to: from, from_time: None, transfers: Vec::new() };
        for (window, response) in self.windows.iter().zip(responses) {
            let (to, logs) = (window.to.unwrap_or(head.number), response.get("result"));
            // For blocks that it lacks, a node gives an error or an empty list.
            let is_behind = to.max(window.from) > head.number;
            if is_behind && (window.from == from || scan.direction == Direction::Backward) {
                return Err(Code::Lagging);
            } else if is_behind {
                break;
            } else if !logs.is_list() {
                return Err(cause_of(response.get("error")));
            }
            scanned.to = to;
            for transfer in Transfer::all_in(logs, &chain.network.usdc) {
                if scan.matches(&transfer) {
                    scanned.transfers.push(transfer);
                }
            }
        }
        let oldest = responses.get(self.windows.len()).and_then(|r| Block::read(r.get("result")));
        scanned.from_time = oldest.map(|block| block.time);
        Ok(scanned)
    }
}
