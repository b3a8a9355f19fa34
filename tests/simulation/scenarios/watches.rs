//! Finding the transfer, however late or hidden.

use super::*;

#[test]
fn a_safe_that_executes_three_days_later_is_found_through_a_limited_node() {
    let world = new_world();
    world.wallet.is_safe.set(true);
    world.change_nodes(|node| (node.range, node.batch) = (2_000, 10));
    world.force(&[HandOffAbandoned]);
    let tab = world.open_new(NAMED);
    tab.press(Action::SendFromSafe);
    tab.reaches(Code::PendingSafe);
    tab.crash();
    world.wait(3 * 24 * 60 * MINUTE_MS);
    world.transfer_by_hand(vec![REFUND], Some(0));
    let tab = tab.reload();
    assert!(world.clock.run(MINUTE_MS, || tab.state().scan_progress > Some(50.0)));
    // The cursor is stored, so a reload does not start over.
    let cursor = world.journal.borrow().records[0].cursor;
    assert!(world.head() - cursor < 700_000);
    tab.reload().reaches(Code::RefundedOnChain);
}

#[test]
fn no_poll_is_set_for_after_the_last_minute() {
    for in_view_after_ms in (0..59_000).step_by(1_900) {
        let world = new_world();
        let tab = world.open_new(BARE);
        tab.press(Action::Send);
        tab.reaches(Code::RefundedOnChain);
        let ended_ms = world.clock.now();
        tab.tell_after(in_view_after_ms, Event::Visible);
        world.wait(5 * MINUTE_MS);
        let watched_ms = world.last_call_ms.get() - ended_ms;
        assert!(
            (40_000..=60_500).contains(&watched_ms),
            "the last poll came after {watched_ms} ms"
        );
    }
}

#[test]
fn watching_ends_though_the_clock_is_set_back() {
    let world = new_world();
    let tab = world.open_new(BARE);
    tab.press(Action::Send);
    tab.reaches(Code::RefundedOnChain);
    tab.clock_error_ms.set(-3_600_000);
    // A request after watching should have ended breaks an invariant.
    world.recover();
}

#[test]
fn polls_at_the_block_rate_ask_for_the_receipt_first_and_then_rarely() {
    let world = new_world();
    let tab = world.open_new(BARE);
    world.force(&[Stuck]);
    tab.press(Action::Send);
    tab.reaches(Code::Pending);
    assert!(world.clock.run(400, || world.receipts_asked.get() > 0));
    world.wait(1_500);
    assert!(world.receipts_asked.get() <= 2, "{} receipts", world.receipts_asked.get());
}

#[test]
fn a_speed_up_that_no_log_shows_is_found_by_its_nonce() {
    let world = new_world();
    let tab = world.open_new(BARE);
    world.force(&[Stuck, SpedUp, FalseEmptyLogs]);
    tab.press(Action::Send);
    assert!(world.clock.run(MINUTE_MS, || world.knows_a_nonce()));
    let first_hash = tab.state().tx_hash.clone();
    tab.crash();
    world.wait(2 * MINUTE_MS);
    let tab = tab.reload();
    tab.reaches(Code::RefundedOnChain);
    assert_ne!(tab.state().tx_hash, first_hash);
}

#[test]
fn a_speed_up_that_settles_during_a_sleep_is_not_taken_for_a_cancellation() {
    let world = new_world();
    let tab = world.open_new(BARE);
    tab.reaches(Code::Ready);
    world.force(&[Stuck, SpedUp, FalseEmptyLogs]);
    tab.press(Action::Send);
    assert!(world.clock.run(MINUTE_MS, || world.knows_a_nonce()));
    // By the time it wakes, the replacement has settled.
    world.clock.suspend_tabs(10 * MINUTE_MS);
    world.wait(10 * MINUTE_MS);
    tab.reaches(Code::RefundedOnChain);
    assert_ne!(
        world.journal.borrow().records[0].attempts[0].tx_hash,
        world.journal.borrow().records[0].tx_hash()
    );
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
    world.wait(3 * MINUTE_MS);
    world.transfer_by_hand(vec![REFUND], Some(0));
    world.wait(10 * MINUTE_MS);
    other.crash();
    world.wait(20 * MINUTE_MS);
    tab.reload().reaches(Code::DuplicateTransfer);
}

#[test]
fn a_node_with_tiny_windows_still_shows_what_a_reorg_put_in() {
    let world = new_world();
    world.change_nodes(|node| node.range = 10);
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
fn a_reread_does_not_store_the_cursor_ahead_of_the_credit() {
    let world = new_world();
    let tab = world.open_new(BARE);
    world.force(&[RefusesButSends, Dropped]);
    tab.press(Action::Send);
    tab.reaches(Code::Declined);
    world.wait(20_000);
    world.mine(1);
    world.clock.suspend_tabs(20 * MINUTE_MS);
    // Rereads queue up ahead of the poll's save, and the tab dies at its first write.
    world.force(&[CrashInWrite]);
    (0..200).for_each(|_| tab.tell_after(0, Event::JournalChanged));
    assert!(world.clock.run(MINUTE_MS, || !tab.is_running()));
    world.force(&[]);
    tab.reload().reaches(Code::RefundedOnChain);
}
