//! The invariants on sending: what must hold at each click, journal write and request.

use crate::{
    chain::{Tx, time_of},
    tab::{Checks, Tab},
    world::*,
};
use usdc_refund::{
    flow::{Action, State},
    journal::{Attempt, Record, Route},
    refund::{json::Json, notice::Code, text},
};

/// A little under the hour that the look-back promises.
const LOOK_BACK_BLOCKS: u64 = 17_500;

fn holds_secret(json: &Json) -> bool {
    match json {
        Json::Object(fields) => fields.iter().any(|(_, value)| holds_secret(value)),
        _ => json.text().contains(SECRET) || json.items().iter().any(holds_secret),
    }
}

impl World {
    pub fn note_click(&self, tab: &Tab, action: Action, shown: &State) {
        self.reached.borrow_mut().actions |= 1 << action as u32;
        let mut notes = tab.notes.borrow_mut();
        notes.clicked.push(action);
        notes.stirred_ms = self.clock.now();
        match action {
            Action::Send | Action::SendFromSafe | Action::ContinueOnPhone => {
                let must_lock = tab.shop.locks && notes.is_greeted;
                let clicked_ms = self.clock.now();
                notes.checks = Some(Checks { clicked_ms, must_lock, ..Checks::default() });
            }
            Action::AcceptRisks => notes.accepted_risks.extend(shown.risks.iter().map(|r| r.code)),
            Action::ConfirmNothingPending => {
                // It cannot speak for an attempt that the tab has not heard of.
                for send in self.sends.borrow_mut().iter_mut() {
                    let is_own = send.token.id == tab.token.id;
                    send.is_waived |= send.write <= tab.writes_read.get()
                        || (is_own && send.write <= tab.own_writes_read.get());
                }
            }
            _ => {}
        }
    }

    pub fn new_claims(&self, record: &Record) -> Vec<Attempt> {
        let is_known = |key| self.sends.borrow().iter().any(|send| send.key == key);
        let is_new = |attempt: &Attempt| attempt.route != Route::Found && !is_known(attempt.key);
        record.attempts.iter().copied().filter(is_new).collect()
    }

    pub fn check_write(&self, tab: &Tab, changed: &[Json], records: &[Record]) {
        if self.garbles.get() {
            return;
        }
        for (json, record) in changed.iter().zip(records) {
            assert!(!holds_secret(json), "a token is stored");
            let journal = self.journal.borrow();
            let old = journal.stored.iter().find(|old| old.get("id") == json.get("id"));
            let is_readable = |old: &Json| old.get("version") == json.get("version");
            assert!(old.is_none_or(is_readable), "an unreadable record is overwritten");
            for attempt in self.new_claims(record) {
                let checks = tab.notes.borrow_mut().checks.take().expect("a claim with no click");
                self.check_diligence(tab, record, &attempt, &checks);
                self.check_no_open_send(records);
                self.check_not_paid_yet(tab, record, &attempt, &checks);
            }
        }
    }

    /// Between the click and the claim, the tab asked the shop, the wallet and the chain.
    fn check_diligence(&self, tab: &Tab, record: &Record, attempt: &Attempt, checks: &Checks) {
        assert_eq!(record.terms.payer, PAYER, "a claim for another payer");
        assert!(time_of(attempt.anchor) < tab.token.expires_at, "a claim on an expired token");
        assert!(!checks.must_lock || checks.locked_ms.is_some(), "a claim without beforeSend");
        let saw_wallet = checks.saw_merchant && checks.saw_base;
        assert!(attempt.route != Route::Wallet || saw_wallet, "a claim for an unchecked wallet");
        let scans_of = |block| checks.scans.iter().filter(move |s| s.blocks.contains(&block));
        let scanned_ms = scans_of(attempt.anchor).map(|scan| scan.answered_ms).max();
        let scanned_ms = scanned_ms.expect("a claim with no fresh scan");
        let is_fresh = checks.locked_ms <= Some(scanned_ms + 1_500) || checks.is_mistimed;
        assert!(is_fresh, "a scan went stale during beforeSend");
        for earlier in record.attempts.iter().filter(|a| a.anchor < attempt.anchor) {
            let rescans = checks.scans.iter().filter(|s| *s.blocks.start() <= earlier.anchor + 1);
            let is_searched = rescans.count() >= 2 && scans_of(earlier.anchor + 1).count() > 0;
            assert!(is_searched, "a resend without two rescans");
        }
    }

    /// Equal refunds go one at a time, unless the wallet or the merchant said that one is over.
    /// The claim's own write may credit the earlier one.
    fn check_no_open_send(&self, written: &[Record]) {
        let journal = self.journal.borrow();
        for (index, send) in self.sends.borrow().iter().enumerate() {
            let holds = |record: &Record| record.attempts.iter().any(|a| a.key == send.key);
            let is_credited =
                journal.records.iter().chain(written).any(|r| holds(r) && r.is_paid());
            let is_over = send.is_waived || send.is_forgotten || is_credited;
            assert!(is_over || !self.may_pay(index), "a claim while send {index} is open");
        }
    }

    fn check_not_paid_yet(&self, tab: &Tab, own: &Record, attempt: &Attempt, checks: &Checks) {
        let (notes, sends) = (tab.notes.borrow(), self.sends.borrow());
        let is_due = |tx: &&Tx| {
            let is_recorded = tx.send.is_some_and(|send| !sends[send].is_forgotten);
            let is_recent = tx.block > Some(self.head() - LOOK_BACK_BLOCKS)
                && !notes.accepted_risks.contains(&Code::LookbackIncomplete);
            tx.refunds()
                && tx.order == Some(tab.token.order)
                && tx.block <= Some(attempt.anchor)
                && tx.mined_ms < checks.clicked_ms
                && (is_recorded || is_recent)
                && !notes.hidden.contains(&tx.hash)
                && !self.journal.borrow().lost_credits.contains(&tx.hash)
        };
        let journal = self.journal.borrow();
        for tx in self.chain.borrow().txs.iter().filter(is_due) {
            let hash = text::hex(tx.hash.as_slice());
            let is_ruled_on = own.different.iter().any(|id| id.starts_with(&hash));
            let is_credit =
                |record: &&Record| record.is_paid() && record.tx_hash() == Some(tx.hash);
            let sender = tx.send.and_then(|send| journal.holder_of(sends[send].key));
            let is_another_refunds = (journal.records.iter().filter(is_credit).chain(sender))
                .any(|record| self.is_set_apart(tab, own, record));
            assert!(is_ruled_on || is_another_refunds, "a claim though {:#} has paid", tx.hash);
        }
    }

    /// Whether the merchant, or the payments that the shop named, say that these are two refunds.
    pub fn is_set_apart(&self, tab: &Tab, own: &Record, other: &Record) -> bool {
        let named = tab.shop.names_payment.then(|| self.payments.borrow()[tab.token.order]);
        let payments = own.payment.or(named).zip(other.payment);
        own.id != other.id
            && (own.different.contains(&other.id) || payments.is_some_and(|(a, b)| a != b))
    }

    /// Marks the tab's newest committed claim as used, and yields it.
    pub fn hand_over(&self, tab: &Tab, route: Route) -> Option<usize> {
        let mut sends = self.sends.borrow_mut();
        let index = sends.iter().rposition(|send| send.tab == tab.number)?;
        let send = Some(&mut sends[index]).filter(|s| s.route == route && !s.is_handed_over)?;
        (send.is_handed_over, send.is_held) = (true, true);
        Some(index)
    }

    pub fn check_request(&self, tab: &Tab, request: &Json) -> usize {
        if self.garbles.get() {
            return self.hand_over(tab, Route::Wallet).unwrap_or(0);
        }
        let shown = tab.state().terms.clone().expect("a send with no terms on show");
        assert_eq!(text::address(&shown.payer), Some(PAYER));
        assert_eq!((shown.amount.as_str(), shown.amount_units.as_str()), ("2.50", "2500000"));
        let expected = Json::object()
            .with("from", &MERCHANT)
            .with("to", &USDC)
            .with("data", CALLDATA)
            .with("value", "0x0")
            .with("chainId", "0x2105");
        assert_eq!(*request, expected, "the request is not what is shown");
        self.hand_over(tab, Route::Wallet).expect("a send with no committed claim of its own")
    }

    pub fn check_credits(&self) {
        let journal = self.journal.borrow();
        let credits: Vec<_> = journal.records.iter().filter_map(|r| Some(r.credit?.id)).collect();
        for (index, credit) in credits.iter().enumerate() {
            let is_repeated = credits[..index].contains(credit);
            assert!(!is_repeated || journal.has_lost_data, "one log is credited twice");
        }
        for send in self.sends.borrow().iter().filter(|send| !send.is_forgotten) {
            assert!(journal.holder_of(send.key).is_some(), "the journal lost an attempt");
        }
    }
}
