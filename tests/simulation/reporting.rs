//! The invariants on reporting: every state that a tab publishes is held against the truth.

use crate::{
    chain::{FINAL_DEPTH, REFUND, Tx},
    tab::Tab,
    world::*,
};
use std::rc::Rc;
use usdc_refund::{
    flow::{Action, State, state_type::keeps_its_promises},
    journal::{Record, Route},
    refund::{
        notice::Code,
        status::{MoneyMoved, Status},
        text,
    },
};

pub fn warns(state: &State, code: Code) -> bool {
    state.warnings.iter().any(|warning| warning.code == code)
}

impl World {
    pub fn check_state(self: &Rc<Self>, tab: &Tab, state: &State) {
        let mut reached = self.reached.borrow_mut();
        reached.statuses |= 1 << state.status as u32;
        reached.codes |= 1 << state.notice.code as u32;
        drop(reached);
        assert!(keeps_its_promises(state), "the state breaks its type's promises");
        assert!(!serde_json::to_string(state).unwrap().contains(SECRET), "a token is in the state");
        if self.garbles.get() {
            return;
        }
        assert!(!state.verified || self.verified.borrow().contains(&shown_hash(state)));
        self.check_hand_off(tab, state);
        match (state.status, state.money_moved) {
            (_, MoneyMoved::No) => self.check_nothing_sent(tab, state),
            (Status::Confirming | Status::Refunded, _) => self.check_transfer(tab, state),
            (_, MoneyMoved::Yes) => {
                let has_paid = |tx: &Tx| tx.ever_ran && tx.logs.iter().any(|log| log.to == PAYER);
                assert!(self.chain.borrow().txs.iter().any(has_paid), "no money has moved");
            }
            _ => {}
        }
    }

    fn check_hand_off(self: &Rc<Self>, tab: &Tab, state: &State) {
        let route = match &state.safe_file {
            Some(file) => {
                assert!(file.contains(CALLDATA), "the Safe's file is not what is shown");
                let is_claim = |send: &Send| send.tab == tab.number && send.route == Route::Safe;
                assert!(self.sends.borrow().iter().any(is_claim), "a Safe's file with no claim");
                Route::Safe
            }
            None if state.notice.code == Code::PendingPhone => Route::Phone,
            None => return,
        };
        self.hand_over(tab, route).into_iter().for_each(|send| self.take_hand_off(send));
    }

    /// A tab answers for the sends that were stored when it opened or last read the journal.
    fn check_nothing_sent(&self, tab: &Tab, state: &State) {
        let journal = self.journal.borrow();
        for (index, send) in self.sends.borrow().iter().enumerate() {
            if send.write > tab.writes_read.get() || send.is_forgotten || !self.may_pay(index) {
                continue;
            }
            assert!(send.token.id != tab.token.id, "'no', but send {index} may pay");
            // Only the terms lead to another token's record.
            if send.token.order == tab.token.order && state.terms.is_some() && !tab.is_misled.get()
            {
                let holder = journal.holder_of(send.key).unwrap();
                let blank = Record::new(&tab.token.id, &holder.terms);
                let own = journal.record_for(&tab.token.id);
                let is_ruling_lost = own.is_none() && journal.has_lost_data;
                // The tab may not have been told that another has adopted a record since.
                let unadopted = journal.records.iter().find(|record| record.id == tab.token.id);
                let is_apart = [own, unadopted]
                    .iter()
                    .any(|own| self.is_set_apart(tab, own.unwrap_or(&blank), holder));
                assert!(is_apart || is_ruling_lost, "'no', but send {index} may pay");
            }
        }
    }

    fn check_transfer(&self, tab: &Tab, state: &State) {
        let (chain, journal) = (self.chain.borrow(), self.journal.borrow());
        let tx = chain.find(&shown_hash(state)).expect("an unknown transaction is on show");
        assert!(tx.ever_ran && tx.logs.contains(&REFUND), "the transaction refunds nothing");
        let was_chosen = |tab: &Rc<Tab>| {
            let clicked = &tab.notes.borrow().clicked;
            clicked.contains(&Action::AdoptDuplicate) || clicked.contains(&Action::SubmitHash)
        };
        let is_older = tx.mined_ms == 0;
        assert!(!is_older || self.tabs.borrow().iter().any(was_chosen), "an old transfer is shown");
        if state.status != Status::Refunded {
            return;
        }
        let is_final = tx.refunds() && tx.block <= Some(self.head() - FINAL_DEPTH);
        assert!(is_final, "refunded without a settled transfer");
        // Without the journal, tabs cannot agree on whose a transfer is.
        if journal.has_lost_data || warns(state, Code::JournalUnavailable) {
            return;
        }
        let owner = |id: &str| journal.record_for(id).map(|record| &record.id);
        let mut shown = self.shown_refunded.borrow_mut();
        for (_, other) in shown.iter().filter(|(hash, _)| *hash == tx.hash) {
            assert!(owner(other) == owner(&tab.token.id), "one transfer is shown for two refunds");
        }
        shown.push((tx.hash, tab.token.id.clone()));
    }
}

fn shown_hash(state: &State) -> alloy_primitives::B256 {
    state.tx_hash.as_deref().and_then(text::hash).expect("no hash is on show")
}
