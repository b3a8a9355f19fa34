//! What is said about the money.

use super::*;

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
        assert!(world.clock.run(MINUTE_MS, || !world.verified.borrow().is_empty()));
        tab.reaches(Code::UnusableAnswer);
        world.end();
    }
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
    world.wait(MINUTE_MS);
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
    assert!(world.clock.run(MINUTE_MS, has_read_own));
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
    assert!(!world.clock.run(MINUTE_MS, || !tab.state().sent_since_payment.is_empty()));
    tab.reaches(Code::RefundedOnChain);
}

#[test]
fn a_verified_refund_keeps_its_transaction_when_lagging_nodes_show_another_first() {
    let world = new_world();
    world.change_nodes(|node| node.lag = 500);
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

#[test]
fn a_resumed_id_is_no_longer_unknown_once_another_tab_stores_it() {
    let world = new_world();
    world.force(&[HandOffAbandoned]);
    let tab = world.open_new(BARE);
    let follower = world.open(&tab.token, BARE, true);
    follower.reaches(Code::ResumeUnknown);
    tab.press(Action::ContinueOnPhone);
    follower.reaches(Code::PendingPhone);
    tab.press(Action::ConfirmNothingPending);
    follower.reaches(Code::FollowOnly);
}

#[test]
fn a_token_that_expires_while_its_claim_is_written_is_not_shown_as_refused() {
    let world = new_world();
    let tab = world.open_new(BARE);
    let expiry_ms = 15 * MINUTE_MS;
    world.wait(expiry_ms - 800);
    world.force(&[StoreSlow]);
    tab.press(Action::Send);
    let has_moved_on = || tab.state().status != Status::Review;
    assert!(world.clock.run(MINUTE_MS, has_moved_on));
    assert_eq!(tab.state().status, Status::Signing);
    assert!(world.clock.now() > expiry_ms + 1_000, "the write ended before the expiry was seen");
}
