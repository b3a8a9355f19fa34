//! Sorts rows and transfers by merchant and payer, since only these can belong to each other.

use super::{
    evidence::{Evidence, Pair},
    file::Owed,
    matching::Matching,
};
use crate::{
    books::Pace,
    refund::{amount::Amount, erc20::Transfer},
};
use std::collections::HashMap;

/// For each merchant and payer, the places of their rows in the list.
pub async fn by_pair(rows: &[Owed], pace: &Pace) -> HashMap<Pair, Vec<usize>> {
    let mut pairs: HashMap<Pair, Vec<usize>> = HashMap::with_capacity(rows.len());
    for (place, row) in rows.iter().enumerate() {
        pairs.entry((row.merchant, row.payer)).or_default().push(place);
        pace.step().await;
    }
    pairs
}

/// One pair's rows and transfers, oldest first. `places` is put in the same order.
pub fn in_order<'a>(
    all: &'a [Owed],
    places: &mut [usize],
    transfers: Option<&Vec<Transfer>>,
) -> (Vec<&'a Owed>, Vec<Transfer>) {
    places.sort_by_key(|place| all[*place].since.time);
    let mut transfers = transfers.cloned().unwrap_or_default();
    // A second search, or a reorg, can show one transfer twice.
    let identity = |t: &Transfer| (t.id.tx_hash, t.amount, t.id.ordinal);
    transfers.sort_by_key(identity);
    transfers.dedup_by_key(|transfer| identity(transfer));
    transfers.sort_by_key(|transfer| (transfer.block, transfer.log_index));
    (places.iter().map(|place| &all[*place]).collect(), transfers)
}

/// The rows that the evidence so far leaves missing, or paid a wrong amount.
pub async fn open_rows<'a>(all: &'a [Owed], evidence: &Evidence, pace: &Pace) -> Vec<&'a Owed> {
    let mut open = Vec::new();
    for (pair, mut places) in by_pair(all, pace).await {
        let (rows, transfers) = in_order(all, &mut places, evidence.transfers.get(&pair));
        for (row, covers) in rows.iter().zip(Matching::new(&rows, &transfers).covers) {
            let mut amounts = covers.iter().map(|cover| transfers[*cover].amount);
            let paid = amounts.clone().fold(Amount(0), Amount::plus);
            if paid != row.amount && !amounts.any(|amount| amount == row.amount) {
                open.push(*row);
            }
            pace.step().await;
        }
    }
    open
}
