//! Follows one transfer for the customer. It shows only what the chain says.

use crate::{
    chain::{Chain, Query, calls, problem::NodeProblem},
    host::{self, Host},
    refund::{
        erc20::Transfer,
        json::Json,
        merchants::Merchants,
        network::Network,
        notice::{Code, Notice},
        receipt::{Block, Receipt},
        text,
    },
};
use alloy_primitives::B256;
use serde::Serialize;
use std::rc::Rc;

/// A hash that no node has shown for this long is not on its way.
const UNKNOWN_PATIENCE_MS: u64 = 5 * 60_000;
const FASTEST_POLL_MS: u64 = 1_000;
const SLOWEST_POLL_MS: u64 = 30_000;

crate::named_enum! {
    TransferStatus {
        Loading = "loading",
        Unknown = "unknown",
        Pending = "pending",
        Sent = "sent",
        Confirmed = "confirmed",
        Final = "final",
        Reverted = "reverted",
        NoTransfer = "no_transfer",
        OtherSender = "other_sender",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct WatchedTransfer {
    /// Decimal USDC, as in "2.50".
    pub amount: String,
    /// The last six characters of the destination's address.
    pub destination_ending: String,
    /// The block's time, in Unix seconds.
    #[cfg_attr(test, ts(type = "number"))]
    pub time: u64,
    #[cfg_attr(test, ts(type = "number"))]
    pub log_index: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct WatchState {
    pub status: TransferStatus,
    /// Set while the status is `sent`, `confirmed` or `final`.
    pub transfer: Option<WatchedTransfer>,
    /// With `no_transfer`: the log indexes at which this transaction does hold one.
    #[cfg_attr(test, ts(type = "Array<number>"))]
    pub other_log_indexes: Vec<u64>,
    pub tx_hash: String,
    pub explorer_url: String,
    pub network_label: &'static str,
    pub is_test_network: bool,
    /// False once the state will change no more.
    pub watching: bool,
    /// Set while no node answers. The rest is then the last that was known.
    pub problem: Option<NodeProblem>,
}

pub struct Watch {
    host: Rc<dyn Host>,
    chain: Rc<Chain>,
    tx_hash: B256,
    log_index: Option<u64>,
    merchants: Merchants,
    /// The transfer, once seen. A reorg can give it another log index.
    followed: Option<Transfer>,
    /// The block that held the transaction when last asked.
    mined_in: Option<Block>,
    state: WatchState,
}

fn first_state(network: &Network, tx_hash: &B256) -> WatchState {
    WatchState {
        status: TransferStatus::Loading,
        transfer: None,
        other_log_indexes: Vec::new(),
        explorer_url: network.transaction_url(tx_hash),
        tx_hash: text::hex(tx_hash.as_slice()),
        network_label: network.label,
        is_test_network: network.is_test(),
        watching: true,
        problem: None,
    }
}

impl Watch {
    /// Reads the network's options, `txHash` and `logIndex`.
    pub fn from_options(host: Rc<dyn Host>, options: &Json) -> Option<Self> {
        let chain = Chain::from_options(host.clone(), options)?;
        let tx_hash = text::find_hash(options.get("txHash").text())?;
        Some(Self {
            state: first_state(&chain.network, &tx_hash),
            log_index: options.get("logIndex").integer(),
            merchants: Merchants::from_options(options),
            followed: None,
            mined_in: None,
            host,
            chain,
            tx_hash,
        })
    }

    pub fn state(&self) -> &WatchState {
        &self.state
    }

    /// Polls until the end, and reports each change. Dropping the future stops it.
    pub async fn run(mut self, report: impl Fn(&WatchState)) {
        let (mut failures, mut unchanged_ms) = (0, 0);
        while self.state.watching {
            let before = self.state.clone();
            self.state.problem = self.poll().await.err().map(NodeProblem::from);
            if self.state.status != before.status {
                unchanged_ms = 0;
            }
            let delay_ms = if self.state.problem.is_some() {
                failures += 1;
                host::backoff_ms(&*self.host, failures - 1, FASTEST_POLL_MS, SLOWEST_POLL_MS)
            } else {
                failures = 0;
                let is_unknown = self.state.status == TransferStatus::Unknown;
                self.state.watching &= !(is_unknown && unchanged_ms >= UNKNOWN_PATIENCE_MS);
                (unchanged_ms / 8).clamp(FASTEST_POLL_MS, SLOWEST_POLL_MS)
            };
            if self.state != before {
                report(&self.state);
            }
            if self.state.watching {
                self.host.sleep(delay_ms).await;
                unchanged_ms += delay_ms;
            }
        }
    }

    /// `Json::Null` only if a node that is up to date said so.
    async fn look_up(&self, call: Json) -> Result<Json, Notice> {
        let mut answer = self.chain.look_up(call).await?;
        let is_doubtful = answer.lagging || answer.failed(0);
        match answer.flaw.take() {
            Some(flaw) if is_doubtful && answer.result(0).is_null() => Err(flaw),
            _ => Ok(answer.result(0).clone()),
        }
    }

    async fn poll(&mut self) -> Result<(), Notice> {
        let receipt = self.look_up(calls::receipt(&self.tx_hash)).await?;
        let Some(receipt) = Receipt::read(&receipt, &self.chain.network.usdc) else {
            return self.poll_unmined().await;
        };
        let finalized =
            calls::call("eth_getBlockByNumber", Json::list().and("finalized").and(false));
        let calls = vec![calls::header(receipt.block), finalized];
        let answer = self.chain.ask(Query { calls, insist: true, ..Query::default() }).await?;
        let Some(block) = Block::read(answer.result(0)) else {
            // A receipt can come a moment before its block. That is no fault.
            let is_early = answer.head.number < receipt.block && !answer.lagging;
            return answer.flaw.filter(|_| !is_early).map_or(Ok(()), Err);
        };
        if block.hash != receipt.block_hash {
            self.show(TransferStatus::Pending);
            return Ok(());
        }
        let is_final =
            Block::read(answer.result(1)).is_some_and(|last| last.number >= block.number);
        let step = match (block.is_settled_at(&answer.head), is_final) {
            (true, true) => TransferStatus::Final,
            (true, false) => TransferStatus::Confirmed,
            (false, _) => TransferStatus::Sent,
        };
        self.show_mined(&receipt, block, step);
        Ok(())
    }

    async fn poll_unmined(&mut self) -> Result<(), Notice> {
        // A node can lose a receipt for a moment. Only another block in its place takes one back.
        if let Some(known) = self.mined_in {
            match Block::read(&self.look_up(calls::header(known.number)).await?) {
                Some(canonical) if canonical.hash != known.hash => {}
                Some(_) => return Ok(()),
                None => return Err(Notice::from(Code::Lagging)),
            }
        }
        let is_known = !self.look_up(calls::transaction(&self.tx_hash)).await?.is_null();
        self.show(if is_known { TransferStatus::Pending } else { TransferStatus::Unknown });
        Ok(())
    }

    fn show(&mut self, status: TransferStatus) {
        self.mined_in = None;
        self.state.status = status;
        self.state.transfer = None;
        self.state.other_log_indexes.clear();
    }

    fn chosen<'a>(&self, transfers: &'a [Transfer]) -> Option<&'a Transfer> {
        match (self.followed, self.log_index, transfers) {
            (Some(followed), ..) => transfers.iter().find(|found| found.is_same(&followed)),
            (None, Some(index), _) => transfers.iter().find(|found| found.log_index == index),
            (None, None, [only]) => Some(only),
            (None, None, _) => None,
        }
    }

    fn show_mined(&mut self, receipt: &Receipt, block: Block, step: TransferStatus) {
        match self.chosen(&receipt.transfers) {
            _ if receipt.reverted => self.show(TransferStatus::Reverted),
            None => {
                self.show(TransferStatus::NoTransfer);
                let allowed =
                    receipt.transfers.iter().filter(|other| self.merchants.allow(&other.from));
                self.state.other_log_indexes = allowed.map(|other| other.log_index).collect();
            }
            Some(transfer) if !self.merchants.allow(&transfer.from) => {
                self.show(TransferStatus::OtherSender)
            }
            Some(transfer) => {
                self.show(step);
                self.followed = Some(*transfer);
                let destination = text::checksummed(&transfer.to);
                self.state.transfer = Some(WatchedTransfer {
                    amount: transfer.amount.decimal(),
                    destination_ending: destination.get(36..).unwrap_or_default().into(),
                    time: block.time,
                    log_index: transfer.log_index,
                });
            }
        }
        self.mined_in = Some(block);
        // Bad news is not followed to finality, only until its block has settled.
        let is_a_refund = self.state.transfer.is_some();
        self.state.watching =
            step == TransferStatus::Sent || (is_a_refund && step == TransferStatus::Confirmed);
    }
}
