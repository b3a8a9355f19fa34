//! How often the chain is polled: at the block rate just after a send, then less and less.

use super::facts::Facts;
use crate::refund::{
    notice::{Code, Notice},
    receipt::SETTLE_SECONDS,
    status::Status,
};

const BLOCK_MS: u64 = 200;
const EAGER_FOR_MS: u64 = 2_000;
/// While a person is reading a prompt.
const HUMAN_MS: u64 = 2_000;
const SLOWEST_WAIT_MS: u64 = 6_000;
const IDLE_MS: u64 = 10_000;
/// After the end, in case a wallet pays a second time.
const AFTERWARD_MS: u64 = 19_000;
const AFTERWARD_FOR_MS: u64 = 60_000;

fn is_on_its_way(notice: &Notice) -> bool {
    matches!(notice.code, Code::Pending | Code::UnusableAnswer | Code::Reorged)
}

impl Facts {
    /// The first poll does not wait for the journal.
    pub(super) fn is_watching(&self) -> bool {
        self.own().is_some() && self.standing().0 != Status::Refused
    }

    /// A clock that was set back must not prolong the watch by as much.
    fn phase_age_ms(&self, now_ms: u64) -> u64 {
        now_ms.abs_diff(self.watch.phase_began_ms)
    }

    /// Whether the transfer is due in any block now.
    pub(super) fn is_eager(&self, now_ms: u64) -> bool {
        is_on_its_way(&self.standing().1) && self.phase_age_ms(now_ms) < EAGER_FOR_MS
    }

    /// `None` once watching has ended.
    pub(super) fn poll_interval_ms(&self, now_ms: u64) -> Option<u64> {
        let own = self.own()?;
        let (status, notice) = self.standing();
        let elapsed_ms = self.phase_age_ms(now_ms);
        let waiting_ms = (elapsed_ms / 6).min(SLOWEST_WAIT_MS);
        let is_over = own.is_paid() || (!own.may_have_paid() && self.sendable().is_none());
        Some(match (status, own.credit) {
            (Status::Confirming, Some(credit)) if !own.settled => {
                let settles_at = credit.time.map_or(0, |time| time + SETTLE_SECONDS);
                let left_ms = self.chain.local_ms(settles_at).saturating_sub(now_ms);
                left_ms.clamp(waiting_ms.max(1_000), SLOWEST_WAIT_MS)
            }
            (Status::Confirming, _) => AFTERWARD_MS,
            _ if self.preflight.is_none() && self.sendable().is_some() => BLOCK_MS,
            _ if is_over => {
                return (elapsed_ms + AFTERWARD_MS < AFTERWARD_FOR_MS).then_some(AFTERWARD_MS);
            }
            (Status::Review | Status::Duplicate | Status::Failed | Status::Attention, _) => {
                let expires_ms = self.sendable().map(|s| self.chain.local_ms(s.expires_at + 1));
                let left_ms = expires_ms.and_then(|expires_ms| expires_ms.checked_sub(now_ms));
                left_ms.map_or(IDLE_MS, |left_ms| left_ms.clamp(1_000, IDLE_MS))
            }
            _ if self.is_eager(now_ms) => BLOCK_MS,
            _ if is_on_its_way(&notice) => waiting_ms,
            _ => (waiting_ms * 2).clamp(HUMAN_MS, SLOWEST_WAIT_MS),
        })
    }
}
