//! Scripted runs in the same world, under the same invariants: cases too rare to leave to chance.

mod reports;
mod sends;
mod watches;

use crate::{
    chain::REFUND,
    faults::Fault::*,
    shop::Integration,
    tab::{Tab, describe},
    world::{MINUTE_MS, World},
};
use std::rc::Rc;
use usdc_refund::{
    flow::{Action, Event},
    refund::{
        json::Json,
        notice::Code,
        status::{MoneyMoved, Status},
        text,
    },
};

const BARE: Integration = Integration {
    names_payment: false,
    gives_intent: false,
    verifies: false,
    locks: false,
    is_popup: false,
};
const NAMED: Integration = Integration { names_payment: true, ..BARE };
const VERIFYING: Integration = Integration { verifies: true, ..NAMED };

fn new_world() -> Rc<World> {
    let world = World::new(0, true);
    world.new_order();
    world
}

impl World {
    fn open_new(self: &Rc<Self>, shop: Integration) -> Rc<Tab> {
        self.open(&self.prepare(0), shop, false)
    }

    fn knows_a_nonce(&self) -> bool {
        let journal = self.journal.borrow();
        journal.records.iter().flat_map(|record| &record.attempts).any(|a| a.nonce.is_some())
    }

    fn refunds_made(&self) -> usize {
        self.chain.borrow().txs.iter().filter(|tx| tx.refunds()).count()
    }
}

impl Tab {
    #[track_caller]
    fn reaches(&self, code: Code) {
        let is_there = || self.state().notice.code == code && self.state().busy.is_none();
        let has_reached = self.world.clock.run(5 * MINUTE_MS, is_there);
        assert!(has_reached, "expected {code:?}, not {}", describe(&self.state()));
    }

    #[track_caller]
    fn press(&self, action: Action) {
        self.world.clock.run(5 * MINUTE_MS, || self.offers(action));
        assert!(self.click(action, ""), "no {action:?} in {}", describe(&self.state()));
    }

    fn reload(&self) -> Rc<Tab> {
        self.crash();
        self.world.open(&self.token, self.shop, false)
    }

    fn action_error(&self) -> Option<Code> {
        self.world.clock.run(MINUTE_MS, || self.state().busy.is_none());
        self.state().action_error.as_ref().map(|error| error.code)
    }
}
