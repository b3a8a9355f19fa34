//! The invariants on ending: once faults stop, every tab comes to rest, and a finished one falls silent.

use crate::{
    chain::Tx,
    reporting::warns,
    tab::{Tab, describe},
    world::*,
};
use std::rc::Rc;
use usdc_refund::{
    flow::Event,
    journal::Record,
    refund::{notice::Code, status::Status, text},
};

const RECOVERY_MS: u64 = 10 * MINUTE_MS;
/// The minute that the docs state, and time for requests that were under way.
const WATCH_ENDS_MS: u64 = 150_000;

impl World {
    pub fn recover(self: &Rc<Self>) {
        self.heal();
        let tabs = self.open_tabs();
        // Looking at a tab is what makes up for an announcement that it missed.
        tabs.iter().for_each(|tab| tab.tell_after(0, Event::Visible));
        self.wait(1_000);
        let is_at_rest = || tabs.iter().all(|tab| self.unrest(tab).is_none());
        if !(0..RECOVERY_MS / 1_000).any(|_| is_at_rest() || self.clock.run(1_000, || false)) {
            for tab in &tabs {
                if let Some(why) = self.unrest(tab) {
                    panic!("{why}: tab {} {}", tab.number, describe(&tab.state()));
                }
            }
        }
        for tab in &tabs {
            if !matches!(tab.state().status, Status::Refunded | Status::Refused) {
                tab.crash();
            }
        }
        self.wait(2 * WATCH_ENDS_MS);
    }

    pub fn check_may_post(&self, tab: &Tab) {
        assert!(!tab.is_unmounted.get(), "a request after destroy");
        let state = tab.state();
        let has_ended = matches!(state.status, Status::Refunded | Status::Refused)
            && state.scan_progress.is_none()
            && !self.garbles.get()
            && self.clock.now() > tab.notes.borrow().stirred_ms + WATCH_ENDS_MS;
        assert!(!has_ended, "tab {} makes a request after watching has ended", tab.number);
    }

    /// Why a tab cannot be left as it is, now that faults have stopped.
    fn unrest(&self, tab: &Tab) -> Option<&'static str> {
        let (state, chain) = (tab.state(), self.chain.borrow());
        match state.status {
            _ if state.busy.is_some() => Some("an action never ends"),
            Status::Confirming | Status::Signing => Some("it never moves on"),
            Status::Refunded | Status::Refused | Status::Failed => None,
            Status::Attention if state.notice.code == Code::PaidTwice => {
                let count = chain.txs.iter().filter(|tx| tx.refunds()).count();
                (count < 2).then_some("it says 'paid twice' of one transfer")
            }
            Status::Attention => None,
            Status::Pending | Status::Unknown | Status::Declined | Status::Review
                if chain.txs.iter().any(|tx| self.should_notice(tab, tx)) =>
            {
                Some("it never notices its transfer")
            }
            // A page without a token can only follow.
            Status::Review if state.notice.code == Code::FollowOnly => None,
            // With nothing sent and no means of sending, it has stopped watching.
            Status::Duplicate if state.expires_at.is_none() => None,
            _ if warns(&state, Code::NodeUnavailable) => Some("it never finds the nodes again"),
            _ => state.actions.is_empty().then_some("it offers no action"),
        }
    }

    /// An uncredited transfer of this token's own, which no node has kept from any tab.
    fn should_notice(&self, tab: &Tab, tx: &Tx) -> bool {
        let (sends, journal) = (self.sends.borrow(), self.journal.borrow());
        let Some(send) = tx.send.map(|send| &sends[send]).filter(|_| tx.refunds()) else {
            return false;
        };
        let Some(record) = journal.holder_of(send.key) else { return false };
        let hash = text::hex(tx.hash.as_slice());
        let is_elsewhere =
            |other: &Record| other.id != record.id && other.tx_hash() == Some(tx.hash);
        send.token.id == tab.token.id
            && !journal.has_lost_data
            && record.attempts.iter().any(|a| a.key == send.key && tx.block > Some(a.anchor))
            && !record.different.iter().any(|id| id.starts_with(&hash))
            && !journal.records.iter().any(is_elsewhere)
            && !self.tabs.borrow().iter().any(|tab| tab.notes.borrow().hidden.contains(&tx.hash))
    }
}
