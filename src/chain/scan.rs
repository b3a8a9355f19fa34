//! Cuts a search for USDC transfers into windows that a node accepts.

use super::calls;
use crate::refund::{
    erc20::{TRANSFER_TOPIC, Transfer},
    json::Json,
};
use alloy_primitives::Address;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// From `from` up toward `to`.
    Forward,
    /// From `to` down toward `from`.
    Backward,
}

/// One query covers as much of this as the node's limits allow; see [`Scanned`].
#[derive(Clone)]
pub struct Scan {
    pub senders: Vec<Address>,
    /// `None` matches anyone.
    pub recipient: Option<Address>,
    pub from: u64,
    /// `None` is the head.
    pub to: Option<u64>,
    pub direction: Direction,
}

pub struct Scanned {
    /// The blocks covered, both included. The answering node showed that it has them.
    pub from: u64,
    pub to: u64,
    /// The time of block `from`. Backward scans only.
    pub from_time: Option<u64>,
    pub transfers: Vec<Transfer>,
}

#[derive(Clone, Copy)]
pub(super) struct Window {
    pub from: u64,
    /// `None` is the node's head.
    pub to: Option<u64>,
}

impl Scan {
    /// At most `count` windows, lowest first. `drift` bounds the blocks made since `head`; without
    /// it, no window is left open-ended.
    pub(super) fn windows(
        &self,
        span: u64,
        count: usize,
        head: u64,
        drift: Option<u64>,
    ) -> Vec<Window> {
        let mut windows = Vec::new();
        let mut high = self.to.unwrap_or(head);
        let mut low = self.from.min(high);
        while windows.len() < count {
            let is_last = high - low < span;
            if self.direction == Direction::Backward {
                let from = if is_last { low } else { high + 1 - span };
                windows.insert(0, Window { from, to: Some(high) });
                high = from.saturating_sub(1);
            } else if self.to.is_none() && drift.is_some_and(|drift| high - low + drift < span) {
                windows.push(Window { from: low, to: None });
                break;
            } else if is_last && low < high && self.to.is_none() && drift.is_some_and(|d| d < span)
            {
                // Leaves the head itself for an open-ended window: none may start past it.
                windows.push(Window { from: low, to: Some(high - 1) });
                low = high;
                continue;
            } else {
                windows.push(Window { from: low, to: Some(high.min(low + span - 1)) });
                low += span;
            }
            if is_last {
                break;
            }
        }
        windows
    }

    pub(super) fn call(&self, usdc: &Address, window: Window) -> Json {
        let topic = |address: &Address| Json::from(&address.into_word());
        let topics = Json::list()
            .and(&TRANSFER_TOPIC)
            .and(Json::list_of(&self.senders, topic))
            .and(self.recipient.as_ref().map(topic));
        let filter = Json::object()
            .with("address", usdc)
            .with("fromBlock", calls::tag(Some(window.from)))
            .with("toBlock", calls::tag(window.to))
            .with("topics", topics);
        calls::call("eth_getLogs", Json::list().and(filter))
    }

    /// A node's filtering is not taken on trust.
    pub(super) fn matches(&self, transfer: &Transfer) -> bool {
        self.senders.contains(&transfer.from) && self.recipient.is_none_or(|to| to == transfer.to)
    }
}
