//! What the shop has said about the refund. None of it can direct the money.

use super::Flow;
use crate::{
    host::{Task, within},
    refund::{
        json::Json,
        notice::{Code, Notice},
        text,
    },
};
use alloy_primitives::B256;
use std::rc::Rc;

const HELLO_PATIENCE_MS: u64 = 4_000;
const CALLBACK_DEADLINE_MS: u64 = 30_000;
const MAX_REFERENCE_CHARS: usize = 80;

/// How the shop hears of the refund.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    SamePage,
    /// There is an opener, which has not said `hello` yet.
    Awaited,
    Silent,
    Opener,
    Absent,
}

pub(super) struct Shop {
    pub link: Link,
    pub reference: String,
    /// The original payment's transaction.
    pub payment: Option<B256>,
    pub intent: String,
    pub verifies: bool,
    pub locks: bool,
}

impl Shop {
    pub fn read(options: &Json, link: Link) -> Self {
        let settlement = options.get("settlement");
        let intent = settlement.get("intent").text();
        Self {
            link,
            reference: text::tidy(options.get("reference").text(), MAX_REFERENCE_CHARS),
            payment: settlement.get("txHash").hash(),
            // Anything else might be a capability that can charge money.
            intent: if intent.starts_with("p2f1.") { intent } else { "" }.into(),
            verifies: options.get("verify").is_true(),
            locks: options.get("beforeSend").is_true(),
        }
    }

    /// The first `hello` is final.
    pub fn greet(&mut self, hello: &Json) {
        if matches!(self.link, Link::Awaited | Link::Silent) {
            *self = Self::read(hello, Link::Opener);
        }
    }

    pub fn has_verifier(&self) -> bool {
        self.verifies || (self.payment.is_some() && !self.intent.is_empty())
    }
}

impl Flow {
    pub(super) async fn await_shop(self: Rc<Self>) {
        let greeted = self.until(|facts| facts.shop.link != Link::Awaited);
        if self.sleep_unless(HELLO_PATIENCE_MS, greeted).await.is_none() {
            self.edit().shop.link = Link::Silent;
        }
    }

    pub(super) fn call_shop(
        &self,
        name: &str,
        argument: &Json,
    ) -> Task<Option<Result<Json, Json>>> {
        within(&*self.host, CALLBACK_DEADLINE_MS, self.host.ask_shop(name, argument))
    }

    /// Calls `beforeSend` at once. Only `true` lets a send go on.
    pub(super) fn lock_order(&self) -> Task<Result<(), Notice>> {
        let argument = Json::object().with("id", self.facts().id.as_str());
        let answer = self.call_shop("beforeSend", &argument);
        Box::pin(async {
            match answer.await {
                Some(Ok(Json::Bool(true))) => Ok(()),
                Some(Ok(Json::Bool(false))) => Err(Code::ShopDeclined.into()),
                _ => Err(Code::ShopFailed.into()),
            }
        })
    }
}
