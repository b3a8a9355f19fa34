//! What became of the transactions that wallets named. Only a settled revert of the merchant's own
//! call, or a settled transaction that took its nonce, proves that an attempt will never pay.

use super::{Flow, facts::Facts, sync::Job};
use crate::{
    chain::{Answer, Query, calls},
    host::backoff_ms,
    journal::{Attempt, Change, Outcome},
    refund::{
        json::Json,
        receipt::{Block, Receipt, SETTLE_SECONDS},
        terms::Terms,
    },
};
use alloy_primitives::B256;
use std::rc::Rc;

/// Calls per attempt.
pub(super) const CALLS: usize = 3;
const MAX_TRACED: usize = 2;

/// An attempt that looks reverted or cancelled, and the proof that is wanted.
#[derive(Clone, Copy)]
pub(super) struct Suspect(Attempt, Outcome);

pub(super) fn add_calls(attempt: &Attempt, facts: &Facts, calls: &mut Vec<Json>) {
    let hash = attempt.tx_hash.unwrap_or_default();
    let merchant = facts.terms().map(|terms| terms.merchant).unwrap_or_default();
    calls.push(calls::receipt(&hash));
    calls.push(calls::transaction(&hash));
    calls.push(calls::nonce(&merchant, "latest"));
}

impl Facts {
    /// This refund's attempts, and other refunds' open ones, which stand in its way.
    pub(super) fn attempts_to_trace(&self) -> Vec<Attempt> {
        let mut traced = Vec::new();
        let (Some(own), Some(group)) = (self.own(), &self.group) else { return traced };
        for record in std::iter::once(own).chain(group.records().iter().filter(|r| r.id != own.id))
        {
            for attempt in record.attempts.iter().rev() {
                let matters =
                    attempt.is_open() || (record.id == own.id && !attempt.is_proved_unpaid());
                if matters && attempt.tx_hash.is_some() && record.credit.is_none() {
                    traced.push(*attempt);
                }
            }
        }
        traced.truncate(MAX_TRACED);
        traced
    }

    /// Notes a receipt's transfers. Yields whether the payer got the amount, from whomever.
    pub(super) fn take_receipt(&mut self, receipt: &Receipt, terms: &Terms) -> bool {
        self.see(&receipt.transfers);
        let is_paid = receipt.transfers.iter().any(|transfer| terms.is_paid_by(transfer));
        let received = receipt.transfers.iter().find(|transfer| terms.is_received_in(transfer));
        let own = self.own().filter(|own| own.first_anchor().is_some_and(|a| receipt.block > a));
        if let (false, Some(transfer), Some(own)) = (is_paid, received, own)
            && !own.other_senders.contains(&transfer.from)
        {
            self.note(Change::OtherSender(transfer.from));
        }
        received.is_some()
    }

    /// Reads the answers to [`add_calls`], from `first` on. Yields whether the transaction waits.
    pub(super) fn take_trace(&mut self, attempt: &Attempt, answer: &Answer, first: usize) -> bool {
        let Some(terms) = self.terms() else { return false };
        let (key, transaction) = (attempt.key, answer.result(first + 1));
        let is_direct = terms.is_direct_call(transaction);
        let Some(receipt) = Receipt::read(answer.result(first), &terms.usdc) else {
            let next_nonce = answer.result(first + 2).integer();
            match (attempt.nonce, transaction.get("nonce").integer()) {
                (None, Some(nonce))
                    if is_direct && next_nonce.is_some_and(|next| next <= nonce) =>
                {
                    self.note(Change::Nonce { key, nonce });
                }
                (Some(nonce), _) if next_nonce > Some(nonce) => {
                    self.suspect = Some(Suspect(*attempt, Outcome::Cancelled));
                }
                _ => {}
            }
            return !transaction.is_null();
        };
        let is_received = self.take_receipt(&receipt, &terms);
        if receipt.block <= attempt.anchor && attempt.is_open() {
            // Older than the attempt, so the wallet's hash was not of this send.
            self.note(Change::Outcome { key, outcome: Outcome::Unusable, tx_hash: None });
        } else if receipt.reverted && is_direct && receipt.block > attempt.anchor {
            self.suspect = Some(Suspect(*attempt, Outcome::Reverted));
        } else if !is_received && attempt.is_open() && attempt.outcome != Outcome::Empty {
            self.note(Change::Outcome { key, outcome: Outcome::Empty, tx_hash: attempt.tx_hash });
        }
        false
    }
}

impl Flow {
    pub(super) async fn trace(self: Rc<Self>) {
        let mut failures = 0;
        loop {
            self.until(|facts| facts.suspect.is_some()).await;
            let (suspect, terms) = (self.facts().suspect, self.facts().terms());
            let (Some(Suspect(attempt, outcome)), Some(terms)) = (suspect, terms) else { return };
            let hash = match outcome {
                Outcome::Reverted => attempt.tx_hash,
                _ => self.find_replacement(&attempt, &terms).await,
            };
            let is_proved = match hash {
                Some(hash) => self.settles_unpaid(&hash, &terms).await.is_some(),
                None => false,
            };
            failures = if is_proved { 0 } else { failures + 1 };
            if is_proved {
                let Attempt { key, tx_hash, .. } = attempt;
                self.edit().note(Change::Outcome { key, outcome, tx_hash });
            }
            self.sync(Job::Save).await;
            // Old state may be gone from every node, so the search is not hurried.
            self.host.sleep(backoff_ms(&*self.host, failures, 1_000, 300_000)).await;
            self.edit().suspect = None;
        }
    }

    /// The other transaction that took the attempt's nonce, found by bisecting the blocks since.
    async fn find_replacement(&self, attempt: &Attempt, terms: &Terms) -> Option<B256> {
        let nonce = attempt.nonce?;
        let (mut unused_at, mut used_at) = (attempt.anchor, self.chain.head_number());
        while unused_at + 1 < used_at {
            let middle = unused_at.midpoint(used_at);
            let call = calls::nonce(&terms.merchant, &calls::tag(Some(middle)));
            if self.chain.look_up(call).await.ok()?.result(0).integer()? > nonce {
                used_at = middle;
            } else {
                unused_at = middle;
            }
        }
        let block = self.chain.look_up(calls::block(Some(used_at), true)).await.ok()?;
        let replacement = block
            .result(0)
            .get("transactions")
            .items()
            .iter()
            .find(|tx| terms.is_merchants_own(tx) && tx.get("nonce").integer() == Some(nonce));
        replacement?.get("hash").hash().filter(|hash| Some(*hash) != attempt.tx_hash)
    }

    /// `Some` once the transaction is in a settled block, and gave the payer nothing.
    async fn settles_unpaid(&self, hash: &B256, terms: &Terms) -> Option<()> {
        let answer = self.chain.look_up(calls::receipt(hash)).await.ok()?;
        let receipt = Receipt::read(answer.result(0), &terms.usdc)?;
        self.edit().take_receipt(&receipt, terms);
        receipt.transfers.iter().all(|transfer| transfer.to != terms.payer).then_some(())?;
        for _ in 0..3 {
            let query = Query { calls: vec![calls::header(receipt.block)], ..Query::default() };
            let answer = self.chain.ask(query).await.ok()?;
            let block = Block::read(answer.result(0)).filter(|b| b.hash == receipt.block_hash)?;
            if block.is_settled_at(&answer.head) {
                return Some(());
            }
            let seconds_left = (block.time + SETTLE_SECONDS - answer.head.time).min(SETTLE_SECONDS);
            self.host.sleep(seconds_left * 1000).await;
        }
        None
    }
}
