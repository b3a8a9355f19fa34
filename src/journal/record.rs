//! One refund's record, and where it stands by that record alone.

use crate::refund::{
    erc20::Transfer,
    notice::Code,
    status::{MoneyMoved, Status},
    terms::Terms,
};
use alloy_primitives::{Address, B256};

/// A transfer this soon after a decline or an override is taken for that attempt's.
const GRACE_SECONDS: u64 = 120;

crate::named_enum! {
    Route {
        Wallet = "wallet",
        Safe = "safe",
        Phone = "phone",
        /// A transaction that was found on chain rather than reported by the wallet.
        Found = "found",
    }
}

crate::named_enum! {
    Outcome {
        /// Claimed, with no answer yet. Hand-offs stay here.
        Asked = "asked",
        /// The wallet gave an error, or something that is no hash of a new transaction.
        Unusable = "unusable",
        Sent = "sent",
        /// Mined without the transfer. A Safe or a bundler can still run it later.
        Empty = "empty",
        Reorged = "reorged",
        Declined = "declined",
        /// The merchant said that nothing is pending, or took a hand-off back.
        Released = "released",
        Reverted = "reverted",
        Cancelled = "cancelled",
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub key: u64,
    pub route: Route,
    /// Chain time, like every time in a record.
    pub at: u64,
    /// The last block known to hold nothing of this attempt.
    pub anchor: u64,
    pub outcome: Outcome,
    pub outcome_at: u64,
    pub tx_hash: Option<B256>,
    /// Known only for the merchant's own direct call, and only from a node.
    pub nonce: Option<u64>,
}

impl Attempt {
    pub fn new(key: u64, route: Route, at: u64, anchor: u64) -> Self {
        let outcome = Outcome::Asked;
        Self { key, route, at, anchor, outcome, outcome_at: at, tx_hash: None, nonce: None }
    }

    pub(super) fn found(transfer: &Transfer, outcome: Outcome, at: u64) -> Self {
        let hash = transfer.id.tx_hash;
        let key = hash[..6].iter().fold(0, |key, byte| key << 8 | u64::from(*byte));
        let attempt = Self::new(key, Route::Found, at, transfer.block.saturating_sub(1));
        Self { outcome, tx_hash: Some(hash), ..attempt }
    }

    /// A decline or an override closes an attempt, but only the chain can prove it unpaid.
    pub fn is_proved_unpaid(&self) -> bool {
        matches!(self.outcome, Outcome::Reverted | Outcome::Cancelled)
    }

    pub fn is_open(&self) -> bool {
        !self.is_proved_unpaid() && !matches!(self.outcome, Outcome::Declined | Outcome::Released)
    }

    /// Whether a wallet, a Safe or a phone may still be offering it, though something else has paid.
    pub fn may_await_approval(&self) -> bool {
        matches!(
            (self.route, self.outcome),
            (Route::Wallet, Outcome::Asked) | (_, Outcome::Released)
        )
    }

    pub(super) fn was_just_closed_at(&self, time: u64) -> bool {
        !self.is_proved_unpaid() && time <= self.outcome_at + GRACE_SECONDS
    }
}

#[derive(Clone, Debug)]
pub struct Record {
    /// A hash of the token.
    pub id: String,
    /// Set once the merchant has said that another record is this refund. That one holds the facts.
    pub same_as: String,
    pub terms: Terms,
    pub reference: String,
    pub payment: Option<B256>,
    pub attempts: Vec<Attempt>,
    /// Logs have been searched up to this block.
    pub cursor: u64,
    /// Other accounts that the wallet showed while it might still send.
    pub other_senders: Vec<Address>,
    /// The transfer that is this refund. No other record has it.
    pub credit: Option<Transfer>,
    pub settled: bool,
    /// Look-alikes since the first attempt that no record has as its credit.
    pub strays: Vec<Transfer>,
    /// Records and transfers that the merchant said are a different refund.
    pub different: Vec<String>,
    /// The transaction that the verifier accepted.
    pub verified: Option<B256>,
    /// The transaction that the verifier rejected.
    pub mismatch: Option<B256>,
}

impl Record {
    pub fn new(id: &str, terms: &Terms) -> Self {
        Self {
            id: id.into(),
            same_as: String::new(),
            terms: *terms,
            reference: String::new(),
            payment: None,
            attempts: Vec::new(),
            cursor: 0,
            other_senders: Vec::new(),
            credit: None,
            settled: false,
            strays: Vec::new(),
            different: Vec::new(),
            verified: None,
            mismatch: None,
        }
    }

    pub fn first_anchor(&self) -> Option<u64> {
        self.attempts.iter().map(|attempt| attempt.anchor).min()
    }

    /// The proved transfer's hash, else the newest hint that may still come true.
    pub fn tx_hash(&self) -> Option<B256> {
        let hint = || self.attempts.iter().rev().filter(|a| a.is_open()).find_map(|a| a.tx_hash);
        self.credit.map(|credit| credit.id.tx_hash).or(self.verified).or_else(hint)
    }

    pub fn is_verified(&self) -> bool {
        self.verified.is_some() && self.verified == self.tx_hash()
    }

    pub fn is_paid(&self) -> bool {
        self.credit.is_some() || self.verified.is_some()
    }

    pub fn open_attempt(&self) -> Option<&Attempt> {
        self.attempts.iter().rfind(|attempt| attempt.is_open() && !self.is_paid())
    }

    pub fn may_have_paid(&self) -> bool {
        self.is_paid() || !self.attempts.iter().all(Attempt::is_proved_unpaid)
    }

    /// The stray that needs attention: one from another account, or a second payment.
    pub fn wrong_payment(&self) -> Option<&Transfer> {
        self.strays.iter().find(|stray| self.credit.is_some() || !self.terms.is_paid_by(stray))
    }

    pub fn money_moved(&self) -> MoneyMoved {
        if self.is_paid() || self.wrong_payment().is_some() {
            MoneyMoved::Yes
        } else if self.may_have_paid() || !self.strays.is_empty() {
            MoneyMoved::Maybe
        } else {
            MoneyMoved::No
        }
    }

    pub fn standing(&self) -> (Status, Code) {
        if let Some(stray) = self.wrong_payment() {
            let twice = self.terms.is_paid_by(stray);
            return (
                Status::Attention,
                if twice { Code::PaidTwice } else { Code::PaidFromOtherAccount },
            );
        }
        if self.mismatch.is_some() && self.mismatch == self.tx_hash() {
            (Status::Attention, Code::VerifyMismatch)
        } else if self.is_verified() {
            (Status::Refunded, Code::RefundedVerified)
        } else if self.credit.is_some() && self.settled {
            (Status::Refunded, Code::RefundedOnChain)
        } else if self.credit.is_some() {
            (Status::Confirming, Code::Confirming)
        } else if !self.strays.is_empty() {
            (Status::Duplicate, Code::DuplicateTransfer)
        } else if let Some(attempt) = self.open_attempt() {
            match (attempt.route, attempt.outcome) {
                (Route::Safe, _) => (Status::Pending, Code::PendingSafe),
                (Route::Phone, _) => (Status::Pending, Code::PendingPhone),
                (_, Outcome::Sent) => (Status::Pending, Code::Pending),
                (_, Outcome::Reorged) => (Status::Pending, Code::Reorged),
                (_, Outcome::Empty) => (Status::Unknown, Code::NoTransferInReceipt),
                (_, Outcome::Unusable) => (Status::Unknown, Code::UnusableAnswer),
                _ => (Status::Unknown, Code::NoAnswer),
            }
        } else {
            match (self.attempts.last().map(|attempt| attempt.outcome), self.may_have_paid()) {
                (None, _) => (Status::Review, Code::Ready),
                (Some(Outcome::Reverted), false) => (Status::Failed, Code::Reverted),
                (Some(_), false) => (Status::Failed, Code::Cancelled),
                (Some(Outcome::Declined), _) => (Status::Declined, Code::Declined),
                (Some(_), _) => (Status::Review, Code::EarlierAttempt),
            }
        }
    }
}
