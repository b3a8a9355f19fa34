//! The chain as it really is: a block every 200 ms, a few transactions, and shallow reorgs.

use crate::{faults::Fault, trace, world::*};
use alloy_primitives::{Address, B256};
use std::rc::Rc;
use usdc_refund::refund::amount::Amount;

const FIRST_BLOCK: u64 = 1_000_000;
const BLOCK_MS: u64 = 200;
pub const START_SECONDS: u64 = 1_800_000_000;
/// No reorg reaches a block this deep. The flow waits six seconds, which is at least 26 blocks.
pub const FINAL_DEPTH: u64 = 25;

#[derive(Clone, Copy, PartialEq)]
pub struct Log {
    pub token: Address,
    pub from: Address,
    pub to: Address,
    pub amount: Amount,
}

pub const REFUND: Log = Log { token: USDC, from: MERCHANT, to: PAYER, amount: AMOUNT };

#[derive(Clone, Default)]
pub struct Tx {
    pub hash: B256,
    pub from: Address,
    pub nonce: u64,
    /// Whether it is a plain call of the refund's `transfer`.
    pub is_direct: bool,
    /// What it emits unless it reverts.
    pub logs: Vec<Log>,
    pub reverts: bool,
    /// Whether nodes show it while it is unmined.
    pub is_visible: bool,
    /// The wallet has forgotten it, and will use its nonce again.
    pub is_dropped: bool,
    pub block: Option<u64>,
    /// 0 for what was mined before the run.
    pub mined_ms: u64,
    /// Whether a block, canonical or not, ever held its logs.
    pub ever_ran: bool,
    pub order: Option<usize>,
    pub send: Option<usize>,
}

impl Tx {
    pub fn refunds(&self) -> bool {
        self.block.is_some() && !self.reverts && self.logs.contains(&REFUND)
    }
}

#[derive(Default)]
pub struct Chain {
    pub txs: Vec<Tx>,
    /// The first and last block of each reorg.
    reorgs: Vec<(u64, u64)>,
    hashes_made: u64,
}

pub fn time_of(block: u64) -> u64 {
    START_SECONDS - FIRST_BLOCK * BLOCK_MS / 1000 + block * BLOCK_MS / 1000
}

fn hash_of(first: u64, last: u64) -> B256 {
    let mut hash = B256::ZERO;
    hash[..6].copy_from_slice(&first.to_le_bytes()[..6]);
    hash[24..].copy_from_slice(&last.to_be_bytes());
    hash
}

impl Chain {
    pub fn new_hash(&mut self) -> B256 {
        self.hashes_made += 1;
        hash_of(self.hashes_made, 0)
    }

    pub fn block_hash(&self, block: u64) -> B256 {
        let forks = self.reorgs.iter().filter(|(first, last)| (*first..=*last).contains(&block));
        hash_of(0xb0 + forks.count() as u64, block)
    }

    pub fn add(&mut self, tx: Tx) -> usize {
        let hash = self.new_hash();
        self.txs.push(Tx { hash, ever_ran: tx.block.is_some(), ..tx });
        self.txs.len() - 1
    }

    pub fn find(&self, hash: &B256) -> Option<&Tx> {
        self.txs.iter().find(|tx| tx.hash == *hash)
    }

    /// The count of an account's transactions, among those that `counts` picks.
    pub fn nonce(&self, from: Address, counts: impl Fn(&Tx) -> bool) -> u64 {
        let sent = self.txs.iter().filter(|tx| tx.from == from && counts(tx));
        sent.map(|tx| tx.nonce + 1).max().unwrap_or(0)
    }

    pub fn next_nonce(&self, from: Address) -> u64 {
        self.nonce(from, |tx| tx.block.is_some() || !tx.is_dropped)
    }

    fn nonce_taker(&self, tx: &Tx) -> Option<&Tx> {
        self.txs.iter().find(|t| t.block.is_some() && (t.from, t.nonce) == (tx.from, tx.nonce))
    }

    /// Whether it has given the payer the amount, or still can.
    pub fn may_pay(&self, tx: &Tx, head: u64) -> bool {
        let is_final = |taker: &&Tx| taker.block <= Some(head - FINAL_DEPTH);
        let is_dead = |taker: &Tx| taker.hash != tx.hash || taker.reverts;
        tx.logs.iter().any(|log| (log.token, log.to, log.amount) == (USDC, PAYER, AMOUNT))
            && !self.nonce_taker(tx).filter(is_final).is_some_and(is_dead)
    }
}

impl World {
    pub fn head(&self) -> u64 {
        FIRST_BLOCK + self.clock.now() / BLOCK_MS
    }

    /// Adds a transaction that was mined before now.
    pub fn add_past(&self, blocks_ago: u64, logs: Vec<Log>, order: Option<usize>) -> B256 {
        let mut chain = self.chain.borrow_mut();
        let (block, nonce) = (Some(self.head() - blocks_ago), chain.next_nonce(STRANGER));
        let index = chain.add(Tx { from: STRANGER, nonce, logs, block, order, ..Tx::default() });
        chain.txs[index].hash
    }

    /// Puts a transaction in the next block, unless its nonce is taken. A reorg may follow.
    pub fn mine(self: &Rc<Self>, index: usize) {
        self.mine_in(index, self.head() + 1);
        if self.strikes(Fault::Reorg) {
            let world = self.clone();
            self.spawn(async move {
                world.pause(200, 3_000).await;
                world.reorg(world.dice.between(8, FINAL_DEPTH - 2));
            });
        }
    }

    pub fn mine_in(&self, index: usize, block: u64) {
        let tx = self.chain.borrow().txs[index].clone();
        if self.chain.borrow().nonce_taker(&tx).is_some() {
            return;
        }
        let is_before = |t: &Tx| t.from == tx.from && t.nonce + 1 == tx.nonce;
        let before = self.chain.borrow().txs.iter().rposition(is_before);
        before.into_iter().for_each(|before| self.mine_in(before, block));
        let txs = &mut self.chain.borrow_mut().txs;
        let earliest = txs.iter().filter(|t| is_before(t)).filter_map(|t| t.block).max();
        let tx = &mut txs[index];
        (tx.block, tx.mined_ms) = (earliest.max(Some(block)), self.clock.now());
        tx.ever_ran |= !tx.reverts;
        trace!(self, "chain: {:#} mined in {:?}, refunds: {}", tx.hash, tx.block, tx.refunds());
    }

    /// Replaces the newest blocks, and yields the transactions that fell out.
    pub fn unmine(&self, depth: u64) -> Vec<usize> {
        let (first, mut chain) = (self.head() - depth, self.chain.borrow_mut());
        trace!(self, "chain: reorg from {first}");
        chain.reorgs.push((first, self.head() + 1));
        let txs = chain.txs.iter_mut().enumerate();
        txs.filter_map(|(index, tx)| tx.block.take_if(|b| *b >= first).map(|_| index)).collect()
    }

    /// What fell out comes back at another height, or later. A rival may win, or a revert pass.
    fn reorg(self: &Rc<Self>, depth: u64) {
        for index in self.unmine(depth) {
            let mut chain = self.chain.borrow_mut();
            let Tx { from, nonce, is_direct, .. } = chain.txs[index];
            chain.txs[index].reverts &= !is_direct || self.dice.chance(40);
            let rival = chain.txs.iter().position(|tx| (tx.from, tx.nonce) == (from, nonce));
            let winner = rival.filter(|_| self.dice.chance(60)).unwrap_or(index);
            drop(chain);
            if self.dice.chance(40) {
                self.mine_in(winner, self.head() - self.dice.below(depth));
                continue;
            }
            let world = self.clone();
            self.spawn(async move {
                world.pause(200, world.dice.pick(&[1_000, 20_000])).await;
                world.mine_in(winner, world.head() + 1);
            });
        }
    }

    /// Whether a send has paid, or still can.
    pub fn may_pay(&self, send: usize) -> bool {
        let chain = self.chain.borrow();
        self.sends.borrow()[send].is_held
            || chain.txs.iter().any(|tx| tx.send == Some(send) && chain.may_pay(tx, self.head()))
    }
}
