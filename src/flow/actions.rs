//! What the merchant can do, when, and the ways out of a doubtful state.

use super::{Flow, facts::Facts, sync::Job};
use crate::{
    host::Task,
    journal::{Attempt, Change, Match, Record, Route},
    refund::{
        notice::{Code, Notice},
        status::Status,
    },
};
use std::{future::ready, rc::Rc};

crate::named_enum! {
    /// Each is a method of the refund.
    Action {
        Retry = "retry",
        Connect = "connect",
        AcceptRisks = "acceptRisks",
        Send = "send",
        SendFromSafe = "sendFromSafe",
        ContinueOnPhone = "continueOnPhone",
        AdoptDuplicate = "adoptDuplicate",
        MarkDifferent = "markDifferent",
        SubmitHash = "submitHash",
        ConfirmNothingPending = "confirmNothingPending",
    }
}

impl Facts {
    pub(super) fn offers(&self, action: Action, status: Status) -> bool {
        let is_sendable = self.sendable().is_some()
            && matches!(status, Status::Review | Status::Declined | Status::Failed);
        let is_in_doubt = self.own().is_some_and(|own| own.may_have_paid() && !own.is_paid());
        match action {
            Action::Retry => self.can_retry(status),
            _ if matches!(status, Status::Loading | Status::Refused | Status::Signing) => false,
            Action::Connect => {
                is_sendable && !self.wallet.offered.is_empty() && self.wallet_obstacle().is_some()
            }
            Action::AcceptRisks => {
                is_sendable && self.obstacle().is_none() && !self.open_risks().is_empty()
            }
            Action::Send => self.permits(Route::Wallet),
            Action::SendFromSafe => self.permits(Route::Safe),
            Action::ContinueOnPhone => self.permits(Route::Phone),
            Action::AdoptDuplicate => status == Status::Duplicate,
            Action::MarkDifferent => self.lookalike(status).is_some(),
            Action::SubmitHash => is_sendable || (is_in_doubt && status != Status::Duplicate),
            Action::ConfirmNothingPending => self.attempt_in_the_way(status).is_some(),
        }
    }

    fn can_retry(&self, status: Status) -> bool {
        let is_paid = self.own().is_some_and(Record::is_paid);
        let api_failed = self.signed.as_ref().is_err_and(|why| why.code == Code::ApiUnavailable);
        let check_failed = self.sendable().is_some()
            && (matches!(self.look_back.hour, Some(Err(_)))
                || self.original.doubt.as_ref().is_some_and(|d| d.code == Code::PaymentUnchecked)
                || self.preflight.as_ref().is_some_and(|checked| checked.obstacle.is_some()));
        let is_mismatch = self.own().is_some_and(|own| own.mismatch.is_some());
        status != Status::Refused
            && ((api_failed && !is_paid)
                || check_failed
                || self.ledger.fault.is_some()
                || (self.watch.fault.is_some() && self.own().is_some())
                || self.verifier_fault.is_some()
                || (status == Status::Attention && is_mismatch && self.shop.has_verifier()))
    }

    /// This refund's open attempt, or an equal refund's that keeps it from being sent.
    fn attempt_in_the_way(&self, status: Status) -> Option<(&Record, &Attempt)> {
        let own = self.own().filter(|own| status != Status::Duplicate && own.strays.is_empty())?;
        let others = self.group.as_ref()?.records().iter().filter(|_| self.sendable().is_some());
        std::iter::once(own).chain(others).find_map(|record| Some((record, record.open_attempt()?)))
    }
}

impl Flow {
    /// `None` if the action is not on offer, as for the second click of a double click.
    /// `argument` is the wallet's id for `Connect`, and the pasted text for `SubmitHash`.
    pub fn act(self: &Rc<Self>, action: Action, argument: &str) -> Option<Task<()>> {
        let is_on_offer = {
            let facts = self.facts();
            facts.busy.is_none() && facts.offers(action, facts.standing().0)
        };
        (is_on_offer && !self.destroyed.get()).then_some(())?;
        self.edit().action_error = None;
        let task = self.begin(action, argument.into())?;
        self.announce();
        Some(self.attend(task, true))
    }

    /// A ruling is fixed here, so that it is about what was on show at the click.
    fn begin(self: &Rc<Self>, action: Action, argument: String) -> Option<Task<()>> {
        let (flow, mut facts) = (self.clone(), self.edit());
        let status = facts.standing().0;
        let work: Task<Result<(), Notice>> = match action {
            Action::Retry => {
                facts.retries += 1;
                facts.watch.poll_now = true;
                self.chain.forget_limits();
                self.reread();
                return Some(Box::pin(ready(())));
            }
            Action::AcceptRisks => {
                let risks = facts.open_risks();
                facts.accepted_risks.extend(risks);
                return Some(Box::pin(ready(())));
            }
            // A wallet's prompt can stay open for good, and must not hold up the other routes.
            Action::Connect => return Some(Box::pin(flow.connect(argument))),
            Action::Send => Box::pin(flow.attempt(Route::Wallet)),
            Action::SendFromSafe => Box::pin(flow.attempt(Route::Safe)),
            Action::ContinueOnPhone => Box::pin(flow.attempt(Route::Phone)),
            Action::SubmitHash => Box::pin(flow.submit_hash(argument)),
            Action::MarkDifferent => self.decide(Change::Different(facts.lookalike(status)?.id())),
            Action::AdoptDuplicate => self.decide(match facts.lookalike(status)? {
                Match::Record(record) => Change::AdoptRecord(record.id.clone()),
                Match::Transfer(transfer) => Change::AdoptTransfer(*transfer),
            }),
            Action::ConfirmNothingPending => {
                let (record, attempt) = facts.attempt_in_the_way(status)?;
                Box::pin(flow.release(record.first_anchor()?, *attempt))
            }
        };
        facts.busy = Some(action);
        let flow = self.clone();
        Some(Box::pin(async move {
            let error = work.await.err();
            let mut facts = flow.edit();
            (facts.busy, facts.watch.rescan, facts.action_error) = (None, None, error);
        }))
    }

    pub(super) fn decide(self: &Rc<Self>, decision: Change) -> Task<Result<(), Notice>> {
        let is_adoption = matches!(decision, Change::AdoptTransfer(_));
        let (flow, sync) = (self.clone(), self.sync(Job::Decide(decision)));
        Box::pin(async move {
            sync.await;
            let facts = flow.facts();
            let is_taken = is_adoption && !facts.own().is_some_and(Record::is_paid);
            let refusal = Code::HashAlreadyCredited.when(is_taken);
            facts.ledger.fault.clone().or(refusal).map_or(Ok(()), Err)
        })
    }

    async fn release(self: Rc<Self>, from: u64, attempt: Attempt) -> Result<(), Notice> {
        let is_pending = self.rescan(from).await?;
        self.chain.check_alive()?;
        if self.facts().own().is_none_or(|own| own.is_paid() || !own.strays.is_empty()) {
            Ok(())
        } else if is_pending {
            Err(Code::StillPending.into())
        } else {
            self.decide(Change::Release(attempt)).await
        }
    }
}
