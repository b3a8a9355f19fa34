//! Checks a pasted transaction against the terms.

use super::{Flow, facts::Facts, sync::Job};
use crate::{
    chain::calls,
    journal::Change,
    refund::{
        notice::{Code, Notice},
        receipt::Receipt,
        text,
    },
};
use std::rc::Rc;

impl Flow {
    pub(super) async fn submit_hash(self: Rc<Self>, pasted: String) -> Result<(), Notice> {
        let hash = text::find_hash(&pasted).ok_or(Code::HashUnreadable)?;
        let answer = self.chain.look_up(calls::receipt(&hash)).await?;
        let receipt = Receipt::read(answer.result(0), &self.chain.network.usdc);
        let receipt = receipt.ok_or(Code::HashUnknown)?;
        let adoption = self.edit().take_pasted(&receipt);
        match adoption {
            Ok(Some(adoption)) => self.decide(adoption).await,
            other => {
                self.sync(Job::Save).await;
                other.map(|_| ()).map_err(Notice::from)
            }
        }
    }
}

impl Facts {
    /// `None` where the status will report it: as a duplicate to rule on, or from another account.
    fn take_pasted(&mut self, receipt: &Receipt) -> Result<Option<Change>, Code> {
        let terms = self.terms().ok_or(Code::HashNotThisRefund)?;
        if !self.take_receipt(receipt, &terms) {
            return Err(Code::HashNotThisRefund);
        }
        let group = self.group.as_ref().ok_or(Code::HashNotThisRefund)?;
        let mut paid = receipt.transfers.iter().filter(|t| terms.is_paid_by(t)).peekable();
        let is_older = group.own().first_anchor().is_none_or(|anchor| receipt.block <= anchor);
        if paid.peek().is_none() {
            return if is_older { Err(Code::HashNotThisRefund) } else { Ok(None) };
        }
        let is_free = |t: &&_| group.credited_to(t).is_none_or(|to| to.id == group.own().id);
        let transfer = paid.find(is_free).ok_or(Code::HashAlreadyCredited)?;
        // The attempt may yet pay, so an older transfer cannot simply stand in for it.
        match is_older {
            true if group.own().open_attempt().is_some() => Err(Code::HashOlder),
            true if group.matches(&self.seen).is_empty() => Err(Code::HashAlreadyCredited),
            true => Ok(None),
            false => Ok(Some(Change::AdoptTransfer(*transfer))),
        }
    }
}
