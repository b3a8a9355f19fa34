//! Checks the terms against the original payment, where the shop has named it.

use super::{Flow, facts::Facts};
use crate::{
    chain::{Answer, calls},
    refund::{
        amount::Amount,
        erc20::Transfer,
        notice::{Code, Notice},
        payment::{PaymentCheck, check_payment},
        receipt::{Block, Receipt},
    },
};
use std::rc::Rc;

#[derive(Clone, Copy)]
pub(super) struct Paid {
    pub amount: Amount,
    pub block: u64,
    pub time: Option<u64>,
}

#[derive(Default)]
pub(super) struct Original {
    pub paid: Option<Paid>,
    /// Why the check could not be made.
    pub doubt: Option<Notice>,
}

impl Facts {
    pub(super) fn awaits_payment_check(&self) -> bool {
        let Original { paid, doubt } = &self.original;
        self.shop.payment.is_some() && paid.is_none() && doubt.is_none()
    }

    /// The merchant's other transfers to the payer since, but for those that refund other payments.
    pub(super) fn sent_since_payment(&self) -> Vec<&Transfer> {
        let (Some(paid), Some(group)) = (self.original.paid, &self.group) else { return vec![] };
        // The open attempt's own transfer is seen a moment before it is credited.
        let open_since = group.own().open_attempt().map_or(u64::MAX, |attempt| attempt.anchor);
        let counts = |transfer: &&Transfer| {
            transfer.block > paid.block
                && (transfer.block <= open_since || !group.terms().is_paid_by(transfer))
                && transfer.from == group.terms().merchant
                && !group.credited_to(transfer).is_some_and(|record| {
                    record.id == group.own().id || group.is_for_another_payment(record)
                })
        };
        self.seen.iter().filter(counts).collect()
    }

    /// By how much those and this refund together exceed the payment.
    pub(super) fn overrun(&self) -> Option<Amount> {
        let sent = self.sent_since_payment();
        let total = sent.iter().fold(self.terms()?.amount, |sum, sent| sum.plus(sent.amount));
        total.0.checked_sub(self.original.paid?.amount.0).filter(|over| *over > 0).map(Amount)
    }

    fn take_payment(&mut self, answer: Option<&Answer>) {
        let Some(terms) = self.terms() else { return };
        let json = answer.map(|answer| answer.result(0));
        let Some((json, receipt)) = json.and_then(|j| Some((j, Receipt::read(j, &terms.usdc)?)))
        else {
            self.original.doubt = Some(Code::PaymentUnchecked.into());
            return;
        };
        match check_payment(json, &self.chain.network, &terms) {
            PaymentCheck::Covers(amount) => {
                let time = receipt.transfers.first().and_then(|transfer| transfer.time);
                self.original.paid = Some(Paid { amount, block: receipt.block, time });
            }
            PaymentCheck::UnknownContract => {
                self.original.doubt = Some(Code::PaymentUnknownContract.into());
            }
            PaymentCheck::Exceeds(paid) => {
                self.refusal = Some(Code::PaymentExceeded.with(&paid.decimal()));
            }
            PaymentCheck::Missing => self.refusal = Some(Code::PaymentMissing.into()),
        }
    }
}

impl Flow {
    pub(super) async fn check_payment(self: Rc<Self>) {
        self.until(|facts| facts.shop.payment.is_some() && facts.watch.greeted).await;
        let hash = self.facts().shop.payment.unwrap_or_default();
        loop {
            let answer = self.chain.look_up(calls::receipt(&hash)).await.ok();
            self.until(|facts| facts.own().is_some()).await;
            self.edit().take_payment(answer.as_ref());
            if self.facts().original.doubt.is_none() {
                break;
            }
            self.until_retry().await;
            self.edit().original.doubt = None;
        }
        let paid = self.facts().original.paid;
        if let Some(paid @ Paid { time: None, .. }) = paid
            && let Ok(answer) = self.chain.look_up(calls::header(paid.block)).await
        {
            let time = Block::read(answer.result(0)).map(|block| block.time);
            self.edit().original.paid = Some(Paid { time, ..paid });
        }
    }
}
