//! Scripted runs in the same world, under the same invariants: cases too rare to leave to chance,
//! and each fault that the seeds have found.

use crate::{
    chain::REFUND,
    faults::Fault::*,
    shop::Integration,
    tab::{Tab, describe},
    world::World,
};
use std::rc::Rc;
use usdc_refund::{
    flow::{Action, Event},
    refund::{json::Json, notice::Code, status::MoneyMoved, text},
};

const MINUTE: u64 = 60_000;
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

    fn refunds_made(&self) -> usize {
        self.chain.borrow().txs.iter().filter(|tx| tx.refunds()).count()
    }
}

impl Tab {
    #[track_caller]
    fn reaches(&self, code: Code) {
        let is_there = || self.state().notice.code == code && self.state().busy.is_none();
        let has_reached = self.world.clock.run(5 * MINUTE, is_there);
        assert!(has_reached, "expected {code:?}, not {}", describe(&self.state()));
    }

    #[track_caller]
    fn press(&self, action: Action) {
        self.world.clock.run(5 * MINUTE, || self.offers(action));
        assert!(self.click(action, ""), "no {action:?} in {}", describe(&self.state()));
    }

    fn reload(&self) -> Rc<Tab> {
        self.crash();
        self.world.open(&self.token, self.shop, false)
    }

    fn action_error(&self) -> Option<Code> {
        self.world.clock.run(MINUTE, || self.state().busy.is_none());
        self.state().action_error.as_ref().map(|error| error.code)
    }
}

#[test]
fn a_safe_that_executes_three_days_later_is_found_through_a_limited_node() {
    let world = new_world();
    world.wallet.is_safe.set(true);
    world.nodes.borrow_mut().iter_mut().for_each(|node| (node.range, node.batch) = (2_000, 10));
    world.force(&[HandOffAbandoned]);
    let tab = world.open_new(NAMED);
    tab.press(Action::SendFromSafe);
    tab.reaches(Code::PendingSafe);
    tab.crash();
    world.wait(3 * 24 * 60 * MINUTE);
    world.transfer_by_hand(vec![REFUND], Some(0));
    let tab = tab.reload();
    assert!(world.clock.run(MINUTE, || tab.state().scan_progress > Some(50.0)));
    // The cursor is stored, so a reload does not start over.
    let cursor = world.journal.borrow().records[0].cursor;
    assert!(world.head() - cursor < 700_000);
    tab.reload().reaches(Code::RefundedOnChain);
}

#[test]
fn a_phone_hand_off_leaves_no_send_until_it_is_taken_back() {
    let world = new_world();
    world.force(&[HandOffAbandoned]);
    let tab = world.open_new(BARE);
    tab.press(Action::ContinueOnPhone);
    tab.reaches(Code::PendingPhone);
    assert_eq!(tab.state().actions, [Action::SubmitHash, Action::ConfirmNothingPending]);
    tab.press(Action::ConfirmNothingPending);
    tab.press(Action::Send);
    tab.reaches(Code::RefundedOnChain);
    world.transfer_by_hand(vec![REFUND], Some(0));
    tab.reaches(Code::PaidTwice);
}

#[test]
fn an_old_hash_is_not_refunded_on_the_verifiers_word_while_the_nodes_are_down() {
    let faults = [OldHash, Outage, Dropped, VerifierOmitsBlock];
    for faults in [&faults[..3], &faults] {
        let world = new_world();
        world.add_past(990_000, vec![REFUND], None);
        let tab = world.open_new(VERIFYING);
        world.force(faults);
        tab.press(Action::Send);
        tab.reaches(Code::Pending);
        assert!(world.clock.run(MINUTE, || !world.verified.borrow().is_empty()));
        tab.reaches(Code::UnusableAnswer);
        world.end();
    }
}

#[test]
fn a_sleep_in_the_middle_of_a_click_does_not_leave_its_scan_standing() {
    let world = new_world();
    let tab = world.open_new(BARE);
    world.wait(5_000);
    tab.press(Action::Send);
    world.wait(1);
    world.transfer_by_hand(vec![REFUND], Some(0));
    world.clock.suspend_tabs(20_000);
    world.wait(MINUTE);
    assert_eq!((tab.state().notice.code, world.refunds_made()), (Code::DuplicateTransfer, 1));
}

#[test]
fn an_earlier_attempts_hash_does_not_speak_for_the_next() {
    let world = new_world();
    let tab = world.open_new(BARE);
    world.force(&[Dropped, Invisible]);
    tab.press(Action::Send);
    tab.reaches(Code::Pending);
    world.wait(1_000);
    tab.press(Action::ConfirmNothingPending);
    world.force(&[OldHash, Dropped, Invisible]);
    tab.press(Action::Send);
    world.wait(5_000);
    // The first transaction reverts after all, while the second can still pay.
    world.chain.borrow_mut().txs[1].reverts = true;
    world.chain.borrow_mut().txs[2].nonce = 1;
    world.mine(1);
    world.wait(MINUTE);
    assert_eq!(tab.state().money_moved, MoneyMoved::Maybe);
}

#[test]
fn a_verdict_that_came_while_the_journal_was_down_is_not_lost() {
    let world = new_world();
    let tab = world.open_new(VERIFYING);
    tab.press(Action::Send);
    tab.reaches(Code::Signing);
    world.force(&[StoreFails, WrongHash]);
    tab.reaches(Code::RefundedVerified);
    world.recover();
    assert!(world.journal.borrow().records[0].is_verified());
}

#[test]
fn failed_waits_until_the_equal_refunds_have_been_read() {
    let world = new_world();
    let tab = world.open_new(BARE);
    world.force(&[Reverts]);
    tab.press(Action::Send);
    tab.reaches(Code::Reverted);
    world.wait(1_000);
    let tab = tab.reload();
    let has_read_own = || world.journal.borrow().reads_by_id > 0;
    world.journal.borrow_mut().reads_by_id = 0;
    world.clock.run(MINUTE, has_read_own);
    world.force(&[StoreFails]);
    tab.reaches(Code::JournalUnavailable);
    assert_eq!(tab.state().money_moved, MoneyMoved::Maybe);
}

#[test]
fn a_tab_with_other_terms_learns_that_its_link_has_paid() {
    let world = new_world();
    world.force(&[ApiRedirects]);
    let misled = world.open_new(NAMED);
    misled.reaches(Code::PaymentMissing);
    world.force(&[]);
    let tab = world.open(&misled.token, NAMED, false);
    tab.press(Action::Send);
    tab.reaches(Code::RefundedOnChain);
    assert_eq!(misled.state().money_moved, MoneyMoved::Maybe);
}

#[test]
fn watching_ends_though_the_clock_is_set_back() {
    let world = new_world();
    let tab = world.open_new(BARE);
    tab.press(Action::Send);
    tab.reaches(Code::RefundedOnChain);
    tab.clock_error_ms.set(-3_600_000);
    world.recover();
}

#[test]
fn stuck_nodes_stop_a_send_whatever_the_clock_does() {
    for clock_error_ms in [0, -3_600_000] {
        let world = new_world();
        let tab = world.open_new(BARE);
        tab.reaches(Code::Ready);
        world.nodes.borrow_mut().iter_mut().for_each(|node| node.stuck_at = world.head());
        world.wait(15_000);
        tab.clock_error_ms.set(clock_error_ms);
        world.transfer_by_hand(vec![REFUND], Some(0));
        world.wait(MINUTE);
        tab.press(Action::Send);
        assert_eq!(tab.action_error(), Some(Code::NodeUnavailable));
        world.end();
    }
}

#[test]
fn one_transfer_adopted_for_two_orders_goes_to_the_first() {
    let world = new_world();
    world.add_past(500, vec![REFUND], None);
    world.force(&[MissedBroadcast]);
    let first = world.open_new(NAMED);
    let second = world.open(&world.prepare(world.new_order()), NAMED, false);
    world.wait(5_000);
    first.press(Action::AdoptDuplicate);
    second.press(Action::AdoptDuplicate);
    assert_eq!(second.action_error(), Some(Code::HashAlreadyCredited));
    first.reaches(Code::RefundedOnChain);
}

#[test]
fn a_pasted_hash_from_before_the_attempt_is_refused() {
    let world = new_world();
    let old = world.add_past(900_000, vec![REFUND], None);
    let tab = world.open_new(NAMED);
    world.force(&[FailsUnsent]);
    tab.press(Action::Send);
    tab.reaches(Code::UnusableAnswer);
    tab.click(Action::SubmitHash, &text::hex(old.as_slice()));
    assert_eq!(tab.action_error(), Some(Code::HashOlder));
}

#[test]
fn a_refund_is_never_listed_among_the_other_transfers() {
    let world = new_world();
    let tab = world.open_new(NAMED);
    tab.press(Action::Send);
    assert!(!world.clock.run(MINUTE, || !tab.state().sent_since_payment.is_empty()));
    tab.reaches(Code::RefundedOnChain);
}

#[test]
fn retry_completes_the_look_back_once_the_node_is_well() {
    let world = new_world();
    world.nodes.borrow_mut().iter_mut().for_each(|node| node.has_old_logs = false);
    let tab = world.open_new(BARE);
    tab.reaches(Code::RisksOpen);
    world.heal();
    tab.press(Action::Retry);
    tab.reaches(Code::Ready);
}

#[test]
fn send_is_offered_soon_after_a_reloaded_hand_off_is_taken_back() {
    let world = new_world();
    world.force(&[HandOffAbandoned]);
    let tab = world.open_new(BARE);
    tab.press(Action::ContinueOnPhone);
    tab.reaches(Code::PendingPhone);
    let tab = tab.reload();
    world.wait(5_000);
    tab.press(Action::ConfirmNothingPending);
    assert!(world.clock.run(3_000, || tab.offers(Action::Send)));
}

#[test]
fn a_click_does_not_outlive_another_tabs_attempt() {
    let world = new_world();
    let slow = world.open_new(Integration { locks: true, ..BARE });
    let quick = world.open(&slow.token, BARE, false);
    world.wait(5_000);
    world.force(&[ShopSlow, RefusesButSends, Dropped, Invisible]);
    slow.press(Action::Send);
    quick.press(Action::Send);
    slow.reaches(Code::Declined);
    assert_eq!((slow.action_error(), world.sends.borrow().len()), (None, 1));
}

#[test]
fn a_hello_during_the_click_stops_a_send_that_its_shop_has_not_allowed() {
    let world = new_world();
    world.force(&[HelloLate]);
    let tab = world.open_new(Integration { is_popup: true, locks: true, ..BARE });
    tab.press(Action::AcceptRisks);
    // The look-back, which a click waits for, ends meanwhile.
    world.wait(900);
    tab.press(Action::Send);
    tab.tell_after(1, Event::ShopGreeted(Json::object().with("beforeSend", true)));
    tab.reaches(Code::Ready);
    assert!(world.sends.borrow().is_empty());
}

#[test]
fn a_speed_up_that_no_log_shows_is_found_by_its_nonce() {
    let world = new_world();
    let tab = world.open_new(BARE);
    world.force(&[Stuck, SpedUp, FalseEmptyLogs]);
    tab.press(Action::Send);
    let knows_nonce =
        || world.journal.borrow().records.iter().any(|r| r.attempts[0].nonce.is_some());
    assert!(world.clock.run(MINUTE, knows_nonce));
    let first_hash = tab.state().tx_hash.clone();
    tab.crash();
    world.wait(2 * MINUTE);
    let tab = tab.reload();
    tab.reaches(Code::RefundedOnChain);
    assert_ne!(tab.state().tx_hash, first_hash);
}

#[test]
fn a_node_that_has_fallen_behind_cannot_clear_a_send() {
    let world = new_world();
    let tab = world.open_new(BARE);
    world.wait(5_000);
    world.nodes.borrow_mut().iter_mut().for_each(|node| node.lag = 100);
    world.transfer_by_hand(vec![REFUND], Some(0));
    world.wait(1_000);
    tab.press(Action::Send);
    assert_eq!(tab.action_error(), Some(Code::NodeUnavailable));
}

#[test]
fn a_failed_refund_can_be_sent_again_after_the_api_was_down_for_long() {
    let world = new_world();
    let tab = world.open_new(BARE);
    world.force(&[Reverts]);
    tab.press(Action::Send);
    tab.reaches(Code::Reverted);
    world.wait(1_000);
    world.force(&[ApiFails]);
    let tab = tab.reload();
    world.wait(2 * MINUTE);
    world.force(&[ApiSlow]);
    tab.press(Action::Retry);
    tab.press(Action::Send);
    tab.reaches(Code::RefundedOnChain);
}

#[test]
fn an_equal_orders_tab_does_not_scan_a_late_transfer_out_of_sight() {
    let world = new_world();
    world.force(&[HandOffAbandoned]);
    let tab = world.open_new(NAMED);
    tab.press(Action::ContinueOnPhone);
    tab.press(Action::ConfirmNothingPending);
    tab.reaches(Code::Ready);
    tab.crash();
    let other = world.open(&world.prepare(world.new_order()), NAMED, false);
    world.wait(3 * MINUTE);
    world.transfer_by_hand(vec![REFUND], Some(0));
    world.wait(10 * MINUTE);
    other.crash();
    world.wait(20 * MINUTE);
    tab.reload().reaches(Code::DuplicateTransfer);
}

#[test]
fn a_node_with_tiny_windows_still_shows_what_a_reorg_put_in() {
    let world = new_world();
    world.nodes.borrow_mut().iter_mut().for_each(|node| node.range = 10);
    world.force(&[NoHash, Dropped]);
    let tab = world.open_new(BARE);
    tab.press(Action::AcceptRisks);
    tab.press(Action::Send);
    tab.reaches(Code::UnusableAnswer);
    world.wait(10_000);
    world.unmine(20);
    world.mine_in(1, world.head() - 20);
    tab.reaches(Code::RefundedOnChain);
}

#[test]
fn a_verified_refund_keeps_its_transaction_when_lagging_nodes_show_another_first() {
    let world = new_world();
    world.nodes.borrow_mut().iter_mut().for_each(|node| node.lag = 500);
    world.transfer_by_hand(vec![REFUND], Some(0));
    world.wait(30_000);
    let tab = world.open_new(VERIFYING);
    world.force(&[Outage]);
    tab.press(Action::Send);
    tab.reaches(Code::RefundedVerified);
    let verified = tab.state().tx_hash.clone();
    world.wait(70_000);
    let tab = tab.reload();
    tab.reaches(Code::PaidTwice);
    assert_eq!(tab.state().tx_hash, verified);
}
