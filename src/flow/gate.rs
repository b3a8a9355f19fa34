//! What stands between the terms and a new attempt. The view and the click ask the same questions.

use super::{facts::Facts, shop::Link};
use crate::{
    journal::Route,
    refund::notice::{Code, Notice},
};

impl Facts {
    /// What no confirmation can waive, for a refund with no payment or open attempt of its own.
    pub(super) fn obstacle(&self) -> Option<Notice> {
        let fault = self.signed.as_ref().err().or(self.ledger.fault.as_ref());
        if let Some(fault) = self.refused().or_else(|| fault.or(self.watch.fault.as_ref()).cloned())
        {
            return Some(fault);
        }
        let is_checking = self.look_back.hour.is_none()
            || self.watch.catch_up.is_some()
            || self.awaits_payment_check()
            || self.cooling_down;
        match &self.preflight {
            _ if self.group.as_ref()?.has_open_attempt() => Some(Code::OtherRefundOpen.into()),
            Some(preflight) if preflight.obstacle.is_some() => preflight.obstacle.clone(),
            Some(_) if !is_checking => Code::ShopWaiting.when(self.shop.link == Link::Awaited),
            _ => Some(Code::Checking.into()),
        }
    }

    /// What the merchant must deliberately accept, and has not yet.
    pub(super) fn open_risks(&self) -> Vec<Notice> {
        let mut risks = Vec::new();
        let mut add = |risk: Option<Notice>| {
            if let Some(risk) = risk.filter(|risk| !self.accepted_risks.contains(risk)) {
                risks.push(risk);
            }
        };
        add(self.look_back.hour.clone().and_then(Result::err));
        add(self.original.doubt.clone());
        add(self.overrun().map(|over| Code::PaymentOverrun.with(&over.decimal())));
        add(Code::ShopSilent.when(self.shop.link == Link::Silent));
        add(Code::WalletHasPending.when(self.preflight.as_ref().is_some_and(|p| p.has_pending)));
        add(Code::EqualRecordUnreadable.when(self.group.as_ref().is_some_and(|g| g.has_unreadable)));
        risks
    }

    pub(super) fn permits(&self, route: Route) -> bool {
        let is_contract = self.preflight.as_ref().is_some_and(|p| p.merchant_is_contract);
        let is_route_open = match route {
            Route::Wallet => self.wallet_obstacle().is_none(),
            Route::Safe => is_contract,
            Route::Phone => self.has_link,
            Route::Found => false,
        };
        is_route_open
            && self.sendable().is_some()
            && self.group.as_ref().is_some_and(|group| group.permits_attempt(&self.seen))
            && self.obstacle().is_none()
            && self.open_risks().is_empty()
    }
}
