//! Decides which transfer belongs to which row, between one merchant and one payer. No transfer
//! goes to two rows.

use super::file::{Owed, Precision};
use crate::refund::{amount::Amount, erc20::Transfer};
use std::collections::BTreeMap;

/// The shop's clock and the chain's may differ by this much and still mean the same moment.
pub const AT_ONCE_SECONDS: u64 = 5;
/// How far ahead a shop's clock may run before its refunds are taken for older ones.
const CLOCK_SLACK_SECONDS: u64 = 60;
/// The most by which a wrong guess at a time zone can make a time late.
const ZONE_SLACK_SECONDS: u64 = 26 * 3600;

impl Owed {
    /// From when a transfer can be this refund, if the time is right as it was read.
    fn likely_start(&self) -> u64 {
        self.since.time - AT_ONCE_SECONDS
    }

    /// From when a transfer can be this refund at all, unless the row names it.
    pub fn earliest_start(&self) -> u64 {
        let is_exact = self.since.precision == Precision::Exact;
        self.since.time - if is_exact { CLOCK_SLACK_SECONDS } else { ZONE_SLACK_SECONDS }
    }
}

pub fn time_of(transfer: &Transfer) -> u64 {
    transfer.time.unwrap_or_default()
}

/// Indexes of a row and of a transfer.
type Couple = (usize, usize);

pub struct Matching<'a> {
    /// Oldest first.
    rows: &'a [&'a Owed],
    /// Oldest first.
    transfers: &'a [Transfer],
    /// For each transfer, the row that it went to.
    pub owners: Vec<Option<usize>>,
    /// For each row, its transfers.
    pub covers: Vec<Vec<usize>>,
}

impl<'a> Matching<'a> {
    /// The strongest evidence is used first.
    pub fn new(rows: &'a [&'a Owed], transfers: &'a [Transfer]) -> Self {
        let (owners, covers) = (vec![None; transfers.len()], vec![Vec::new(); rows.len()]);
        let mut matching = Self { rows, transfers, owners, covers };
        matching.give_named(|_, row, transfer| row.amount == transfer.amount);
        if matching.owners.iter().all(Option::is_some) {
            return matching;
        }

        // A hash with another amount may be a slip of the pen, so an exact transfer goes before it.
        let newest: BTreeMap<Amount, u64> = matching
            .free()
            .map(|free| (transfers[free].amount, time_of(&transfers[free])))
            .collect();
        let has_exact = |row: &Owed| newest.get(&row.amount) >= Some(&row.earliest_start());
        matching.give_named(|covers, row, _| covers.is_empty() && !has_exact(row));
        for (rows, free) in matching.by_amount(|row| matching.covers[row].is_empty()) {
            matching.give_one_each(&rows, &free);
        }
        matching.give_named(|covers, row, _| {
            !covers.iter().any(|cover| row.hash == Some(transfers[*cover].id.tx_hash))
        });
        for (rows, free) in matching.by_amount(|row| matching.has_exact(row)) {
            matching.give_rest(&rows, &free);
        }

        // What is left can only be a wrong amount, or a part of the right one.
        let uncovered = matching.rows_where(|row| matching.covers[row].is_empty());
        matching.give_one_each(&uncovered, &matching.free().collect::<Vec<_>>());
        let inexact =
            matching.rows_where(|r| !matching.covers[r].is_empty() && !matching.has_exact(r));
        matching.give_rest(&inexact, &matching.free().collect::<Vec<_>>());
        matching.covers.iter_mut().for_each(|covers| covers.sort_unstable());
        matching
    }

    fn give(&mut self, (row, transfer): Couple) {
        self.owners[transfer] = Some(row);
        self.covers[row].push(transfer);
    }

    fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.transfers.len()).filter(|transfer| self.owners[*transfer].is_none())
    }

    fn rows_where(&self, test: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.rows.len()).filter(|row| test(*row)).collect()
    }

    fn has_exact(&self, row: usize) -> bool {
        self.covers[row].iter().any(|cover| self.transfers[*cover].amount == self.rows[row].amount)
    }

    /// For each amount, the rows that pass and the free transfers.
    fn by_amount(&self, test: impl Fn(usize) -> bool) -> Vec<(Vec<usize>, Vec<usize>)> {
        let mut groups: BTreeMap<Amount, (Vec<usize>, Vec<usize>)> = BTreeMap::new();
        for free in self.free() {
            groups.entry(self.transfers[free].amount).or_default().1.push(free);
        }
        for row in self.rows_where(test) {
            groups.entry(self.rows[row].amount).and_modify(|group| group.0.push(row));
        }
        groups.into_values().collect()
    }

    /// Gives each row a free transfer that its hash names, whatever its time.
    fn give_named(&mut self, accept: impl Fn(&[usize], &Owed, &Transfer) -> bool) {
        let transfers = self.transfers;
        let mut by_hash: Vec<usize> = self.free().collect();
        by_hash.sort_by_key(|free| transfers[*free].id.tx_hash);
        for (index, row) in self.rows.iter().enumerate() {
            let Some(hash) = row.hash else { continue };
            let first = by_hash.partition_point(|free| transfers[*free].id.tx_hash < hash);
            let found = (by_hash[first..].iter().copied())
                .take_while(|named| transfers[*named].id.tx_hash == hash)
                .filter(|named| self.owners[*named].is_none())
                .find(|named| accept(&self.covers[index], row, &transfers[*named]));
            if let Some(transfer) = found {
                self.give((index, transfer));
            }
        }
    }

    /// Covers as many rows as can be, by the times as they were read where that is no worse.
    fn give_one_each(&mut self, rows: &[usize], free: &[usize]) {
        let mut couples = self.couple(rows, free, Owed::likely_start);
        if couples.len() < rows.len().min(free.len()) {
            let left = |all: &[usize], side: fn(&Couple) -> usize| -> Vec<usize> {
                let mut taken: Vec<usize> = couples.iter().map(side).collect();
                taken.sort_unstable();
                all.iter().copied().filter(|one| taken.binary_search(one).is_err()).collect()
            };
            let (rows_left, free_left) = (left(rows, |c| c.0), left(free, |c| c.1));
            couples.extend(self.couple(&rows_left, &free_left, Owed::earliest_start));
            let loosely = self.couple(rows, free, Owed::earliest_start);
            if loosely.len() > couples.len() {
                couples = loosely;
            }
        }
        couples.into_iter().for_each(|couple| self.give(couple));
    }

    /// A transfer covers the row that became owed last before it, so that February's refund does
    /// not hide January's missing one. The covered rows then take their transfers in order.
    fn couple(&self, rows: &[usize], free: &[usize], start: fn(&Owed) -> u64) -> Vec<Couple> {
        let start_of = |row: &usize| start(self.rows[*row]);
        let mut coming = rows.to_vec();
        // Of rows with one time, the first in the file is covered first.
        coming.sort_by_key(|row| (start_of(row), std::cmp::Reverse(*row)));
        let mut coming = coming.into_iter().peekable();
        let (mut open, mut covered, mut used) = (Vec::new(), Vec::new(), Vec::new());
        for &transfer in free {
            let time = time_of(&self.transfers[transfer]);
            open.extend(std::iter::from_fn(|| coming.next_if(|row| start_of(row) <= time)));
            if let Some(row) = open.pop() {
                covered.push(row);
                used.push(transfer);
            }
        }
        covered.sort_by_key(|row| (start_of(row), *row));
        covered.into_iter().zip(used).collect()
    }

    /// Gives each transfer to the row that became owed last before it, if there is one.
    fn give_rest(&mut self, rows: &[usize], free: &[usize]) {
        for &transfer in free {
            let time = time_of(&self.transfers[transfer]);
            let owed = rows.partition_point(|row| self.rows[*row].likely_start() <= time);
            let in_another_zone = rows.first().filter(|row| {
                let row = self.rows[**row];
                row.since.precision != Precision::Exact && row.earliest_start() <= time
            });
            if let Some(&row) = rows[..owed].last().or(in_another_zone) {
                self.give((row, transfer));
            }
        }
    }
}
