use crate::world::{DAY, FINALITY_SECONDS, MERCHANT, NOW, World, error, options, payer};
use alloy_primitives::B256;
use serde_json::json;
use std::{cell::RefCell, rc::Rc};
use usdc_refund::{
    host::Host,
    refund::json::Json,
    status::{TransferStatus, TransferStatus::*, Watch, WatchState},
};

fn at(hash: B256, log_index: Option<u64>) -> Json {
    options().with("txHash", &hash).with("logIndex", log_index)
}

/// Every state until the watch ends by itself. `react` may change the chain after each.
fn watch_with(world: &Rc<World>, options: &Json, react: impl Fn(&WatchState)) -> Vec<WatchState> {
    let states = RefCell::new(Vec::new());
    world.run(Watch::from_options(world.clone(), options).unwrap().run(|state| {
        states.borrow_mut().push(state.clone());
        react(state);
    }));
    states.into_inner()
}

fn watch(world: &Rc<World>, options: &Json) -> Vec<WatchState> {
    watch_with(world, options, |_| {})
}

fn statuses(states: &[WatchState]) -> Vec<TransferStatus> {
    let mut statuses: Vec<_> = states.iter().map(|state| state.status).collect();
    statuses.dedup();
    statuses
}

#[test]
fn follows_a_transfer_to_finality_in_few_requests() {
    let world = World::new();
    let states = watch(&world, &at(world.send(NOW + 4, payer(0x42), "2.5"), Some(0)));
    assert_eq!(statuses(&states), [Pending, Sent, Confirmed, Final]);
    let transfer = states.last().unwrap().transfer.clone().unwrap();
    assert_eq!(
        (&*transfer.amount, &*transfer.destination_ending, transfer.time),
        ("2.50", "000042", NOW + 4)
    );
    assert!(world.now_ms() / 1000 >= NOW + 4 + FINALITY_SECONDS);
    assert!(world.count("eth_getTransactionReceipt") < 80);
}

#[test]
fn what_is_no_refund_says_so_and_shows_no_amount() {
    let world = World::new();
    let old = NOW - DAY;
    let good = world.send(old, payer(1), "1");
    let cases = [
        (at(B256::repeat_byte(1), Some(0)), Unknown),
        (at(world.send_with(old, payer(1), "1", |tx| tx.reverted = true), None), Reverted),
        (at(world.send_with(old, payer(1), "1", |tx| tx.token = payer(9)), None), NoTransfer),
        (at(world.send(old, payer(1), "0"), None), NoTransfer),
        (at(good, Some(7)), NoTransfer),
        (at(good, Some(0)).with("merchants", Json::list().and(&payer(9))), OtherSender),
    ];
    for (options, expected) in cases {
        let states = watch(&world, &options);
        assert_eq!(statuses(&states), [expected]);
        assert!(states.iter().all(|state| state.transfer.is_none()));
    }
    let ours = at(good, None).with("merchants", Json::list().and(&MERCHANT));
    assert_eq!(statuses(&watch(&world, &ours)), [Final]);
}

#[test]
fn the_log_index_picks_one_transfer_of_a_batch() {
    let world = World::new();
    let hash = world
        .send_with(NOW - DAY, payer(1), "1", |tx| tx.transfers.push((payer(2), tx.transfers[0].1)));
    assert_eq!(
        watch(&world, &at(hash, Some(1)))[0].transfer.as_ref().unwrap().destination_ending,
        "000002"
    );
    assert_eq!(watch(&world, &at(hash, None))[0].other_log_indexes, [0, 1]);
}

#[test]
fn a_reorg_takes_a_transfer_back_until_it_is_mined_again() {
    let world = World::new();
    let states = watch_with(&world, &at(world.send(NOW, payer(1), "1"), Some(0)), |_| {
        if world.fork.replace(1) == 0 {
            let tx = &mut world.txs.borrow_mut()[0];
            (tx.block, tx.first_log_index) = (tx.block + 5, 9);
        }
    });
    assert_eq!(statuses(&states), [Sent, Pending, Sent, Confirmed, Final]);
    assert_eq!(states.last().unwrap().transfer.as_ref().unwrap().log_index, 9);
}

#[test]
fn a_faulty_node_never_makes_a_transfer_unknown() {
    for fault in [error("internal"), Some(json!({ "result": null }))] {
        let world = World::new();
        let states = watch_with(&world, &at(world.send(NOW, payer(1), "1"), Some(0)), |state| {
            let (clock, fault) = (Rc::downgrade(&world), fault.clone());
            let is_down = move || clock.upgrade().unwrap().now_ms() < (NOW + 60) * 1000;
            if state.status == Sent {
                world.fail(move |method, _| {
                    fault.clone().filter(|_| method.contains("Transaction") && is_down())
                });
            }
        });
        assert_eq!(statuses(&states), [Sent, Confirmed, Final]);
        assert_eq!(states.iter().any(|state| state.problem.is_some()), fault == error("internal"));
    }
}
