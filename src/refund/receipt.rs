//! Blocks and receipts, as nodes report them.

use super::{erc20::Transfer, json::Json};
use alloy_primitives::{Address, B256};

/// A block counts as settled if it is still canonical this much chain time later.
pub const SETTLE_SECONDS: u64 = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Block {
    pub number: u64,
    pub hash: B256,
    pub time: u64,
}

impl Block {
    pub fn read(json: &Json) -> Option<Self> {
        Some(Self {
            number: json.get("number").integer()?,
            hash: json.get("hash").hash()?,
            time: json.get("timestamp").integer()?,
        })
    }

    /// `head` must come from the answer that showed this block to be canonical.
    pub fn is_settled_at(&self, head: &Block) -> bool {
        head.time >= self.time + SETTLE_SECONDS
    }
}

/// A mined transaction. Success alone proves nothing: only its transfers do.
#[derive(Clone, Debug)]
pub struct Receipt {
    pub block: u64,
    pub block_hash: B256,
    pub reverted: bool,
    pub transfers: Vec<Transfer>,
}

impl Receipt {
    /// `None` while the transaction is unknown or in no sealed block, and for a partial answer.
    pub fn read(json: &Json, usdc: &Address) -> Option<Self> {
        let logs = json.get("logs");
        logs.is_list().then_some(())?;
        let reverted = json.get("status").integer()? == 0;
        Some(Self {
            block: json.get("blockNumber").integer()?,
            block_hash: json.get("blockHash").hash().filter(|hash| !hash.is_zero())?,
            reverted,
            transfers: if reverted { Vec::new() } else { Transfer::all_in(logs, usdc) },
        })
    }
}
