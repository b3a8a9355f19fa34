//! When a send is offered, and what stops one.

use super::*;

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
fn a_sleep_in_the_middle_of_a_click_does_not_leave_its_scan_standing() {
    let world = new_world();
    let tab = world.open_new(BARE);
    world.wait(5_000);
    tab.press(Action::Send);
    world.wait(1);
    world.transfer_by_hand(vec![REFUND], Some(0));
    world.clock.suspend_tabs(20_000);
    world.wait(MINUTE_MS);
    assert_eq!((tab.state().notice.code, world.refunds_made()), (Code::DuplicateTransfer, 1));
}

#[test]
fn stuck_nodes_stop_a_send_whatever_the_clock_does() {
    for clock_error_ms in [0, -3_600_000] {
        let world = new_world();
        let tab = world.open_new(BARE);
        tab.reaches(Code::Ready);
        world.change_nodes(|node| node.stuck_at = world.head());
        world.wait(15_000);
        tab.clock_error_ms.set(clock_error_ms);
        world.transfer_by_hand(vec![REFUND], Some(0));
        world.wait(MINUTE_MS);
        tab.press(Action::Send);
        assert_eq!(tab.action_error(), Some(Code::NodeUnavailable));
        world.end();
    }
}

#[test]
fn retry_completes_the_look_back_once_the_node_is_well() {
    let world = new_world();
    world.change_nodes(|node| node.has_old_logs = false);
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
fn a_node_that_has_fallen_behind_cannot_clear_a_send() {
    let world = new_world();
    let tab = world.open_new(BARE);
    world.wait(5_000);
    world.change_nodes(|node| node.lag = 100);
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
    world.wait(2 * MINUTE_MS);
    world.force(&[ApiSlow]);
    tab.press(Action::Retry);
    tab.press(Action::Send);
    tab.reaches(Code::RefundedOnChain);
}

#[test]
fn a_scan_counts_only_the_blocks_that_its_node_has() {
    let world = new_world();
    world.change_nodes(|node| node.range = 10);
    let tab = world.open_new(BARE);
    tab.press(Action::AcceptRisks);
    assert!(world.clock.run(MINUTE_MS, || tab.offers(Action::Send)));
    tab.tell_after(0, Event::Visible);
    world.wait(1_000);
    world.change_nodes(|node| node.lag = 22);
    let head = world.head();
    tab.press(Action::Send);
    tab.reaches(Code::Signing);
    assert!(world.journal.borrow().records[0].attempts[0].anchor < head - 15);
}
