//! One seeded run: a merchant clicks, reloads and wanders off while faults strike; then they stop.

use crate::{
    chain::{Log, REFUND},
    faults::Fault,
    node::Node,
    shop::Integration,
    tab::Tab,
    world::*,
};
use std::rc::Rc;
use usdc_refund::{
    flow::{Action, Event},
    refund::{amount::Amount, status::Status, text},
};

const MAX_OPEN_TABS: usize = 3;
/// The actions that lead toward a send, by preference.
const ONWARD: [Action; 6] = [
    Action::AdoptDuplicate,
    Action::AcceptRisks,
    Action::SendFromSafe,
    Action::Send,
    Action::Connect,
    Action::Retry,
];

pub fn run(world: &Rc<World>) {
    work(world);
    world.recover();
}

pub fn work(world: &Rc<World>) {
    let (dice, shop) = (&world.dice, world.set_up());
    world.open(&world.prepare(0), shop, false);
    for _ in 0..dice.pick(&[3, 5, 8, 14]) {
        world.let_time_pass();
        world.disturb();
        world.browse(shop);
        for tab in world.open_tabs() {
            world.use_tab(&tab);
        }
        let is_over = |tab: &Rc<Tab>| tab.state().status == Status::Refunded;
        if world.open_tabs().iter().all(is_over) && dice.chance(40) {
            break;
        }
    }
    world.let_time_pass();
}

impl World {
    /// Each run turns on its own few faults: with all at once, nothing would get far.
    fn set_up(&self) -> Integration {
        let (dice, mut share) = (&self.dice, 0);
        for fault in Fault::ALL {
            if Fault::FIRST_OF_A_KIND.contains(fault) {
                share = dice.pick(&[0, 10, 25, 55]);
            }
            self.possible
                .set(self.possible.get() | if dice.chance(share) { fault.bit() } else { 0 });
        }
        self.nodes.replace((0..dice.pick(&[1, 2, 2, 3])).map(|_| Node::roll(self)).collect());
        self.wallet.is_safe.set(self.strikes(Fault::SafeAccount));
        let order = self.new_order();
        if self.strikes(Fault::RefundedBefore) {
            let blocks_ago = dice.pick(&[500, 2_600, 16_000, 25_000, 900_000]);
            self.add_past(blocks_ago, vec![REFUND], dice.chance(50).then_some(order));
        }
        Integration {
            names_payment: dice.chance(70),
            gives_intent: dice.chance(40),
            verifies: dice.chance(35),
            locks: dice.chance(40),
            is_popup: dice.chance(35),
        }
    }

    fn let_time_pass(&self) {
        if self.strikes(Fault::Dawdles) {
            return self.wait(self.dice.between(30_000, 140_000));
        }
        // Short waits land in the middle of an action.
        self.wait(self.dice.below(self.dice.pick(&[300, 1_500])));
        let has_way_on = |tab: &Rc<Tab>| tab.is_open() && ONWARD.iter().any(|a| tab.offers(*a));
        let patience_ms = self.dice.pick(&[0, 2_000, 8_000]);
        self.clock.run(patience_ms, || self.tabs.borrow().iter().any(has_way_on));
    }

    fn disturb(self: &Rc<Self>) {
        if self.strikes(Fault::RefundedElsewhere) {
            self.transfer_by_hand(vec![REFUND], Some(0));
        }
        if self.strikes(Fault::LookAlikes) {
            let fake = Log { token: STRANGER, ..REFUND };
            let sized = |units| Log { amount: Amount(units), ..REFUND };
            let others = Log { from: STRANGER, ..REFUND };
            self.transfer_by_hand(vec![fake, sized(0), sized(AMOUNT.0 - 1), others], None);
        }
        if self.strikes(Fault::WalletElsewhere) {
            let wallet = &self.wallet;
            self.move_wallet(self.dice.pick(&[&wallet.on_other_account, &wallet.on_other_chain]));
        }
        if self.strikes(Fault::ComputerSleeps) {
            self.clock.suspend_tabs(self.dice.pick(&[20_000, 5 * MINUTE_MS, 20 * MINUTE_MS]));
            for tab in self.open_tabs() {
                tab.notes.borrow_mut().stirred_ms = self.clock.now();
                tab.tell_after(0, Event::Visible);
            }
        }
        if self.strikes(Fault::StorageCleared) {
            self.clear_storage();
        } else if self.strikes(Fault::RecordDamaged) {
            self.damage_record();
        }
    }

    fn browse(self: &Rc<Self>, shop: Integration) {
        let token = self.dice.pick(&self.tokens.borrow());
        if self.strikes(Fault::GoesAway) {
            self.open_tabs().iter().for_each(|tab| tab.crash());
            self.wait(self.dice.pick(&[3, 3, 14, 14, 20, 20, 70, 4_400]) * MINUTE_MS);
        }
        let tabs = self.open_tabs();
        for tab in &tabs {
            if self.strikes(Fault::Reload) {
                tab.crash();
            } else if self.strikes(Fault::Unmount) {
                tab.unmount();
            } else if self.strikes(Fault::ClockJumps) {
                let jump_ms = self.dice.pick(&[-3_600_000, -20_000, 45_000, 3_600_000]);
                tab.clock_error_ms.set(tab.clock_error_ms.get() + jump_ms);
                tab.note_check(self.clock.now(), |checks| checks.is_mistimed = true);
            } else if tab.shop.is_popup && self.strikes(Fault::ShopGone) {
                tab.tell_after(12_001, Event::ShopGone);
            }
        }
        let resumes = self.strikes(Fault::Resume);
        let token = match () {
            () if resumes => token,
            () if self.strikes(Fault::NewToken) => self.prepare(token.order),
            () if self.strikes(Fault::EqualOrder) => self.prepare(self.new_order()),
            () if self.open_tabs().is_empty() || self.strikes(Fault::SecondTab) => token,
            () => return,
        };
        if tabs.len() == MAX_OPEN_TABS || (!tabs.is_empty() && self.dice.chance(25)) {
            self.dice.pick(&tabs).crash();
        }
        // Sometimes it is a bare link.
        self.open(
            &token,
            if self.dice.chance(15) { Integration::default() } else { shop },
            resumes,
        );
    }

    fn use_tab(&self, tab: &Tab) {
        let Some(action) = self.choose(tab) else { return };
        // Whoever waives the check against the payment is on their own.
        if action == Action::AcceptRisks && tab.is_misled.get() {
            return;
        }
        let mut argument = String::new();
        if action == Action::SubmitHash {
            let txs = &self.chain.borrow().txs;
            let newest = &txs[txs.len().saturating_sub(self.dice.pick(&[1, 2, 9]))..];
            argument = text::hex(self.dice.pick(newest).hash.as_slice());
        }
        tab.click(action, &argument);
        if action != Action::AcceptRisks && self.strikes(Fault::DoubleClick) {
            self.wait(self.dice.below(200));
            tab.click(action, &argument);
        }
    }

    fn choose(&self, tab: &Tab) -> Option<Action> {
        let offered = |action| Some(action).filter(|action| tab.offers(*action));
        let sometimes = |action, percent| offered(action).filter(|_| self.dice.chance(percent));
        let is_another_orders = || {
            let state = tab.state();
            let reference = state.duplicate.as_ref().map_or("", |earlier| &earlier.reference);
            !reference.is_empty() && reference != state.reference
        };
        if self.strikes(Fault::ClicksAnything) {
            return Some(self.dice.pick(Action::ALL));
        }
        (offered(Action::SubmitHash).filter(|_| self.strikes(Fault::PastesHash)))
            .or_else(|| offered(Action::MarkDifferent).filter(|_| is_another_orders()))
            .or_else(|| offered(Action::MarkDifferent).filter(|_| self.strikes(Fault::Careless)))
            .or_else(|| sometimes(Action::ConfirmNothingPending, 30))
            .or_else(|| sometimes(Action::ContinueOnPhone, 10))
            .or_else(|| ONWARD.into_iter().find_map(|action| sometimes(action, 85)))
    }
}
