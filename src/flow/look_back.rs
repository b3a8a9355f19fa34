//! Searches the past for a transfer that this browser does not know of: from another device, made
//! by hand, or from before its storage was cleared.

use super::{Flow, facts::Facts, shop::Link, sync::Job};
use crate::{
    chain::{Direction, Query},
    host::backoff_ms,
    refund::notice::{Code, Notice},
};
use std::rc::Rc;

const HOUR_SECONDS: u64 = 3_600;
const REQUESTS_FOR_THE_HOUR: u32 = 16;
const REQUESTS_BEYOND: u32 = 8;
const MAX_FAILURES: u32 = 3;

#[derive(Default)]
pub(super) struct LookBack {
    /// The oldest block searched, and its time.
    block: u64,
    pub time: Option<u64>,
    /// How the search of the last hour ended, once it has.
    pub hour: Option<Result<(), Notice>>,
    /// Whether the search beyond the hour has ended too.
    pub is_over: bool,
}

impl Facts {
    fn has_looked_back_an_hour(&self) -> bool {
        let hour_ago = self.chain.now().saturating_sub(HOUR_SECONDS);
        self.look_back.time.is_some_and(|time| time <= hour_ago || self.look_back.block == 0)
    }

    /// Nothing older than the original payment can be its refund.
    fn has_looked_back_fully(&self) -> bool {
        self.look_back.block <= self.original.paid.map_or(0, |paid| paid.block)
    }
}

impl Flow {
    pub(super) async fn look_back(self: Rc<Self>) {
        self.until(|facts| facts.sendable().is_some() && facts.watch.origin.is_some()).await;
        let origin = self.facts().watch.origin.unwrap_or(0);
        self.edit().look_back.block = origin;
        loop {
            let hour =
                self.search_until(Facts::has_looked_back_an_hour, REQUESTS_FOR_THE_HOUR).await;
            let is_complete = hour.is_ok();
            self.edit().look_back.hour = Some(hour);
            if is_complete {
                self.until(|facts| {
                    facts.shop.link != Link::Awaited && !facts.awaits_payment_check()
                })
                .await;
                // The card says how far this got; falling short stops nothing.
                let _ = self.search_until(Facts::has_looked_back_fully, REQUESTS_BEYOND).await;
                return self.edit().look_back.is_over = true;
            }
            self.edit().look_back.is_over = true;
            self.until_retry().await;
            let look_back = &mut self.edit().look_back;
            (look_back.hour, look_back.is_over) = (None, false);
        }
    }

    async fn search_until(
        self: &Rc<Self>,
        is_done: fn(&Facts) -> bool,
        requests: u32,
    ) -> Result<(), Notice> {
        let mut failures = 0;
        for _ in 0..requests {
            self.until(|facts| facts.sendable().is_some()).await;
            if is_done(&self.facts()) {
                break;
            }
            if let Err(fault) = self.search_further().await {
                failures += 1;
                if failures == MAX_FAILURES {
                    return Err(Notice { code: Code::LookbackIncomplete, ..fault });
                }
                self.host.sleep(backoff_ms(&*self.host, failures, 250, 2_000)).await;
            }
        }
        let too_slow = || Notice::from(Code::RangeTooSmall).causing(Code::LookbackIncomplete);
        is_done(&self.facts()).then_some(()).ok_or_else(too_slow)
    }

    async fn search_further(self: &Rc<Self>) -> Result<(), Notice> {
        let scan = self.facts().scan(0, Some(self.facts().look_back.block), Direction::Backward);
        let answer = self.chain.ask(Query { scan, ..Query::default() }).await?;
        if let Some(scanned) = answer.scanned.transpose()? {
            let mut facts = self.edit();
            facts.see(&scanned.transfers);
            facts.look_back.block = scanned.from;
            facts.look_back.time = scanned.from_time.or(facts.look_back.time);
        }
        self.sync(Job::Save).await;
        Ok(())
    }
}
