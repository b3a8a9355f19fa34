//! Derives the state from the facts. It changes nothing.

use super::{
    Action, Movement, NoticeView, RefundHost, State,
    facts::Facts,
    shop::Link,
    state::{NetworkView, TermsView},
};
use crate::{
    journal::{Attempt, Match, Record},
    refund::{
        amount::Amount,
        erc20::Transfer,
        notice::{Code, Notice},
        status::{MoneyMoved, Status},
        terms::Terms,
        text,
    },
};
use alloy_primitives::B256;

fn milliseconds(seconds: u64) -> f64 {
    seconds as f64 * 1000.0
}

fn terms_view(terms: &Terms) -> TermsView {
    TermsView {
        payer: text::checksummed(&terms.payer),
        merchant: text::checksummed(&terms.merchant),
        amount: terms.amount.decimal(),
        amount_units: terms.amount.units(),
    }
}

impl Facts {
    /// The record, once the journal has had its say.
    fn shown(&self) -> Option<&Record> {
        self.own().filter(|_| self.ledger.group_read || self.ledger.fault.is_some())
    }

    fn first_match(&self) -> Option<Match<'_>> {
        self.group.as_ref()?.matches(&self.seen).first().copied()
    }

    pub(super) fn standing(&self) -> (Status, Notice) {
        let refusal = self.refused();
        let Some(own) = self.shown() else { return self.standing_without_terms(refusal) };
        let (status, code) = own.standing();
        let is_prompted = |key| self.prompt.is_some_and(|p| p.key == key && !p.is_overdue);
        let awaits_verifier = self.shop.link == Link::Awaited
            || (self.shop.has_verifier() && self.verifier_fault.is_none());
        let (status, code) = match (code, refusal) {
            (Code::NoAnswer, _) if own.open_attempt().is_some_and(|a| is_prompted(a.key)) => {
                (Status::Signing, Code::Signing)
            }
            (Code::RefundedOnChain, _) if awaits_verifier => (Status::Confirming, Code::Confirming),
            // A claim that is being written will still be acted on.
            (Code::Ready, Some(refusal)) if !self.is_claiming => return (Status::Refused, refusal),
            _ if matches!(status, Status::Review | Status::Declined | Status::Failed) => {
                match self.first_match() {
                    Some(Match::Transfer(_)) => (Status::Duplicate, Code::DuplicateTransfer),
                    Some(Match::Record(other)) if other.is_paid() => {
                        (Status::Duplicate, Code::DuplicateRefund)
                    }
                    Some(Match::Record(_)) => (Status::Duplicate, Code::DuplicateAttempt),
                    // Until its equal refunds have been read, one of them may have paid it.
                    None if status == Status::Review || !self.ledger.group_read => {
                        return (Status::Review, self.next_step());
                    }
                    None => (status, code),
                }
            }
            _ => (status, code),
        };
        (status, code.into())
    }

    /// Even a refusal waits for the journal, which may know that this link has paid.
    fn standing_without_terms(&self, refusal: Option<Notice>) -> (Status, Notice) {
        let is_read = self.id.is_empty() || (self.ledger.own_read && self.own().is_none());
        match (refusal, &self.ledger.fault, &self.signed) {
            (Some(refusal), fault, _) if is_read || fault.is_some() => (Status::Refused, refusal),
            (_, _, Err(why)) if why.code == Code::ApiUnavailable => (Status::Loading, why.clone()),
            (_, Some(fault), Err(why)) if why.code == Code::FollowOnly => {
                (Status::Loading, fault.clone())
            }
            _ => (Status::Loading, Code::Resolving.into()),
        }
    }

    fn next_step(&self) -> Notice {
        let is_safe = self.preflight.as_ref().is_some_and(|p| p.merchant_is_contract);
        match (self.obstacle(), self.wallet_obstacle()) {
            (Some(obstacle), _) => obstacle,
            _ if !self.open_risks().is_empty() => Code::RisksOpen.into(),
            (_, Some(_)) if is_safe && self.wallet.chosen.is_none() => Code::SafeReady.into(),
            (_, Some(obstacle)) => obstacle,
            _ => Code::Ready.into(),
        }
    }

    /// The transfer or earlier refund that the merchant is asked to rule on.
    pub(super) fn lookalike(&self, status: Status) -> Option<Match<'_>> {
        match status {
            Status::Duplicate => self.first_match(),
            Status::Attention => self.own()?.wrong_payment().map(Match::Transfer),
            _ => None,
        }
    }

    fn money_moved(&self, notice: &Notice) -> MoneyMoved {
        let is_known = match self.own() {
            Some(own) if own.money_moved() != MoneyMoved::No && self.shown().is_some() => {
                return own.money_moved();
            }
            Some(own) => {
                let is_read = self.ledger.group_read || own.may_have_paid();
                is_read && !own.may_have_paid() && self.first_match().is_none()
            }
            None => {
                let is_read = self.id.is_empty() || self.ledger.own_read;
                is_read && self.conflict.is_none() && notice.code != Code::Resolving
            }
        };
        if is_known { MoneyMoved::No } else { MoneyMoved::Maybe }
    }

    fn warnings(&self, status: Status, notice: &Notice) -> Vec<Notice> {
        let mut warnings = Vec::new();
        let Some(own) = self.shown().filter(|_| status != Status::Refused) else { return warnings };
        let mut add = |warning: Option<Notice>| {
            let is_new = |w: &Notice| w != notice && !warnings.contains(w);
            if let Some(warning) = warning.filter(is_new) {
                warnings.push(warning);
            }
        };
        let (is_open, has_hash) = (own.open_attempt().is_some(), own.tx_hash().is_some());
        if matches!(status, Status::Declined | Status::Failed) {
            add(Some(self.next_step()).filter(|step| step.code != Code::Ready));
        }
        add(Code::EarlierAttempt.when(status == Status::Review && own.may_have_paid()));
        let eth_is_low = self.preflight.as_ref().is_some_and(|checked| checked.eth_is_low);
        add(Code::EthLow.when(eth_is_low && self.sendable().is_some()));
        if own.is_paid() {
            add(Code::RejectLeftover.when(own.attempts.iter().any(Attempt::may_await_approval)));
        } else if self.prompt.is_some() && !self.is_claiming {
            add(Code::PromptStillOpen.when(status != Status::Signing));
            add(Code::WalletMoved.when(is_open && self.wallet_obstacle().is_some()));
        }
        let is_untold = matches!(self.shop.link, Link::Absent | Link::Silent);
        add(Code::KeepOpen.when(self.shop.link == Link::Opener && is_open));
        add(Code::ShopNotTold.when(is_untold && has_hash));
        add(self.verifier_fault.clone().filter(|_| !own.is_verified()));
        add(self.watch.fault.clone().filter(|_| status != Status::Refunded));
        add(self.ledger.fault.clone());
        warnings
    }

    fn movement(&self, amount: Amount, time: Option<u64>, hash: Option<B256>) -> Movement {
        Movement {
            amount: amount.decimal(),
            time: time.map(milliseconds),
            reference: String::new(),
            tx_hash: hash.map(|hash| text::hex(hash.as_slice())),
            explorer_url: hash.map(|hash| self.chain.network.transaction_url(&hash)),
        }
    }

    fn transfer_view(&self, transfer: &Transfer) -> Movement {
        self.movement(transfer.amount, transfer.time, Some(transfer.id.tx_hash))
    }

    fn record_view(&self, record: &Record) -> Movement {
        let paid_at = record.credit.and_then(|credit| credit.time);
        let time = paid_at.or(record.attempts.last().map(|attempt| attempt.at));
        let reference = record.reference.clone();
        Movement { reference, ..self.movement(record.terms.amount, time, record.tx_hash()) }
    }

    /// Terms never change once shown, so `shown` spares hashing their addresses at every change.
    pub(super) fn state(&self, host: &dyn RefundHost, shown: Option<TermsView>) -> State {
        let (status, notice) = self.standing();
        let view = |notice: &Notice| NoticeView {
            code: notice.code,
            value: notice.value.clone(),
            cause: notice.cause,
            message: host.say(notice),
        };
        let views = |notices: Vec<Notice>| notices.iter().map(view).collect();
        let own = self.shown().filter(|_| status != Status::Refused);
        let sendable = self.sendable().filter(|_| own.is_some());
        let actions: Vec<_> =
            Action::ALL.iter().copied().filter(|a| self.offers(*a, status)).collect();
        let (network, tx_hash) = (&self.chain.network, own.and_then(Record::tx_hash));
        let reference = own.map(|own| &own.reference).filter(|_| self.shop.reference.is_empty());
        State {
            id: (!self.id.is_empty()).then(|| self.id.clone()),
            status,
            money_moved: self.money_moved(&notice),
            warnings: views(self.warnings(status, &notice)),
            risks: views(if actions.contains(&Action::AcceptRisks) {
                self.open_risks()
            } else {
                vec![]
            }),
            action_error: self
                .action_error
                .as_ref()
                .filter(|_| own.is_some_and(|o| !o.is_paid()))
                .map(view),
            actions,
            busy: self.busy,
            network: NetworkView {
                name: network.name,
                label: network.label,
                is_test: network.is_test(),
            },
            terms: own.map(|own| shown.unwrap_or_else(|| terms_view(&own.terms))),
            reference: reference.unwrap_or(&self.shop.reference).clone(),
            expires_at: sendable.map(|signed| self.chain.local_ms(signed.expires_at) as f64),
            wallets: self.wallet.offered.clone(),
            wallet: self.wallet.chosen.clone(),
            tx_hash: tx_hash.map(|hash| text::hex(hash.as_slice())),
            log_index: own.and_then(|own| own.credit).map(|credit| credit.log_index as f64),
            explorer_url: tx_hash.map(|hash| network.transaction_url(&hash)),
            verified: own.is_some_and(Record::is_verified),
            payment: self
                .original
                .paid
                .map(|paid| self.movement(paid.amount, paid.time, self.shop.payment)),
            sent_since_payment: self
                .sent_since_payment()
                .iter()
                .map(|t| self.transfer_view(t))
                .collect(),
            duplicate: self.lookalike(status).map(|found| match found {
                Match::Transfer(transfer) => self.transfer_view(transfer),
                Match::Record(record) => self.record_view(record),
            }),
            looked_back_to: self.look_back.time.map(milliseconds),
            scan_progress: self.watch.rescan.or(self.watch.catch_up).map(|percent| percent as f64),
            safe_file: self.safe_file.clone().filter(|_| notice.code == Code::PendingSafe),
            notice: view(&notice),
        }
    }
}
