//! What the chain has said about a list so far. It stays good if the search is stopped.

use super::file::Owed;
use crate::refund::{erc20::Transfer, receipt::Block};
use alloy_primitives::{Address, B256};
use std::collections::{HashMap, HashSet};

/// What a hash turned out to be, where the scan did not show it.
pub enum Lookup {
    Unknown,
    Pending,
    Reverted,
    Mined(Vec<Transfer>),
}

/// A merchant and a payer.
pub type Pair = (Address, Address);

/// Where a merchant's search has got to, going back from the head.
#[derive(Clone, Copy)]
pub struct Reach {
    pub block: u64,
    pub time: u64,
}

/// A node can answer "no logs" falsely, and whoever believes it pays twice. So what the first
/// search does not find is searched for again.
#[derive(Clone, Copy)]
pub enum Search {
    First,
    Second,
}

#[derive(Default)]
pub struct Evidence {
    pub head: Option<Block>,
    /// Each has its time, and may be here twice.
    pub transfers: HashMap<Pair, Vec<Transfer>>,
    /// By [`Search`] and merchant.
    pub reach: [HashMap<Address, Reach>; 2],
    /// The transactions of `transfers`.
    pub seen: HashSet<B256>,
    pub lookups: HashMap<B256, Lookup>,
}

impl Evidence {
    /// Sized at once, since a large table holds up the page each time that it grows.
    pub fn for_rows(count: usize) -> Self {
        let (transfers, seen) = (HashMap::with_capacity(count), HashSet::with_capacity(count));
        Self { transfers, seen, ..Self::default() }
    }

    pub fn add(&mut self, transfers: &[Transfer]) {
        for transfer in transfers {
            self.transfers.entry((transfer.from, transfer.to)).or_default().push(*transfer);
            self.seen.insert(transfer.id.tx_hash);
        }
    }

    /// Whether a search has read every block that could hold this row's refund.
    pub fn covers(&self, search: Search, row: &Owed) -> bool {
        let reach = self.reach[search as usize].get(&row.merchant);
        reach.is_some_and(|reach| reach.block == 0 || reach.time < row.earliest_start())
    }

    /// The row's hash, if no search came across it.
    pub fn unseen_hash(&self, row: &Owed) -> Option<B256> {
        row.hash.filter(|hash| !self.seen.contains(hash))
    }
}
