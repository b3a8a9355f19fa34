//! USDC's calls and its `Transfer` log.

use super::{amount::Amount, json::Json, receipt::Block, text};
use alloy_primitives::{Address, B256, b256};

pub const TRANSFER_TOPIC: B256 =
    b256!("0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef");

const TRANSFER: u32 = 0xa9059cbb;
pub const BALANCE_OF: u32 = 0x70a08231;
pub const IS_BLACKLISTED: u32 = 0xfe575a87;
pub const PAUSED: u32 = 0x5c975abb;

pub fn calldata(selector: u32, arguments: &[B256]) -> String {
    let mut bytes = selector.to_be_bytes().to_vec();
    for word in arguments {
        bytes.extend_from_slice(word.as_slice());
    }
    text::hex(&bytes)
}

pub fn transfer_calldata(to: &Address, amount: Amount) -> String {
    let amount = B256::left_padding_from(&amount.0.to_be_bytes());
    calldata(TRANSFER, &[to.into_word(), amount])
}

/// The `index`th word of ABI data, as a number that saturates at 64 bits.
pub fn word(data: &Json, index: usize) -> Option<u64> {
    let digits = text::after_0x(data.text())?.get(index * 64..(index + 1) * 64)?;
    text::parse_digits(digits, 16)
}

/// The address in a log's `index`th topic.
pub fn topic_address(log: &Json, index: usize) -> Option<Address> {
    log.get("topics").at(index).hash().map(Address::from_word)
}

/// Tells one transfer from all others, and survives a reorg, which a log index does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TransferId {
    pub tx_hash: B256,
    /// Counts the equal transfers before this one in its transaction.
    pub ordinal: u64,
}

impl TransferId {
    pub fn text(&self) -> String {
        text::join(&[&text::hex(self.tx_hash.as_slice()), ":", &text::number(self.ordinal)])
    }
}

/// A mined, non-zero transfer of the real USDC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub id: TransferId,
    pub log_index: u64,
    pub block: u64,
    pub block_hash: B256,
    /// The block's time, once known. Not every node puts it in logs.
    pub time: Option<u64>,
    pub from: Address,
    pub to: Address,
    pub amount: Amount,
}

impl Transfer {
    /// Anyone can emit a look-alike from another contract, or a real one of zero.
    pub fn from_log(log: &Json, usdc: &Address) -> Option<Self> {
        let genuine = log.get("address").address()? == *usdc
            && log.get("topics").at(0).hash()? == TRANSFER_TOPIC
            && !log.get("removed").is_true();
        genuine.then_some(())?;
        Some(Self {
            id: TransferId { tx_hash: log.get("transactionHash").hash()?, ordinal: 0 },
            log_index: log.get("logIndex").integer()?,
            block: log.get("blockNumber").integer()?,
            block_hash: log.get("blockHash").hash().filter(|hash| !hash.is_zero())?,
            time: log.get("blockTimestamp").integer().filter(|time| *time > 0),
            from: topic_address(log, 1)?,
            to: topic_address(log, 2)?,
            amount: Amount(word(log.get("data"), 0).filter(|units| *units > 0)?),
        })
    }

    /// Whether both are one transfer, in whatever block. An id is unique only among equal ones.
    pub fn is_same(&self, other: &Self) -> bool {
        self.id == other.id && self.equals_in_terms(other)
    }

    fn equals_in_terms(&self, other: &Self) -> bool {
        self.from == other.from && self.to == other.to && self.amount == other.amount
    }

    /// False if a reorg has put another block in place of this transfer's. Else learns its time.
    pub fn stands_in(&mut self, canonical: &Block) -> bool {
        if self.block_hash == canonical.hash {
            self.time = Some(canonical.time);
        }
        self.block != canonical.number || self.block_hash == canonical.hash
    }

    /// The transfers in a receipt's logs or an `eth_getLogs` answer, in order.
    pub fn all_in(logs: &Json, usdc: &Address) -> Vec<Self> {
        let mut found: Vec<Self> = Vec::new();
        for log in logs.items() {
            let Some(mut new) = Self::from_log(log, usdc) else { continue };
            let twin = (found.iter().rev())
                .take_while(|old| old.id.tx_hash == new.id.tx_hash)
                .find(|old| old.equals_in_terms(&new));
            match twin {
                Some(twin) if twin.log_index >= new.log_index => continue,
                Some(twin) => new.id.ordinal = twin.id.ordinal + 1,
                None => {}
            }
            found.push(new);
        }
        found
    }
}
