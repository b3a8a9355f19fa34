use crate::{
    audit::audit_file,
    world::{DAY, MERCHANT, NOW, T0, World, block_at, error, payer, usdc},
};
use alloy_primitives::B256;
use std::rc::Rc;
use usdc_refund::{
    audit::report::Verdict,
    books::{Pace, sheet},
    history::{self, History, StoredRefunds},
    journal::{Attempt, Outcome, Record, Route},
    refund::{
        amount::Amount,
        erc20::{Transfer, TransferId},
        json::Json,
        status::Status::{self, *},
        terms::Terms,
    },
};

const T: u64 = NOW - 600;

/// A refund of 5 USDC whose wallet was asked at `time`.
pub fn asked(id: &str, to: u8, time: u64, tx_hash: Option<B256>) -> Record {
    let amount = Amount(5_000_000);
    let terms =
        Terms { chain_id: 8453, usdc: usdc(), merchant: MERCHANT, payer: payer(to), amount };
    let attempt = Attempt::new(1, Route::Wallet, time, block_at(time));
    let outcome = if tx_hash.is_some() { Outcome::Sent } else { Outcome::Asked };
    let attempts = vec![Attempt { tx_hash, outcome, ..attempt }];
    Record { attempts, cursor: attempt.anchor, reference: id.into(), ..Record::new(id, &terms) }
}

fn paid(world: &World, id: &str, to: u8, time: u64) -> Record {
    let (tx_hash, block) = (world.send(time + 2, payer(to), "5"), block_at(time + 2));
    let record = asked(id, to, time, Some(tx_hash));
    let credit = Transfer {
        id: TransferId { tx_hash, ordinal: 0 },
        log_index: 0,
        block,
        block_hash: world.block_hash(block),
        time: Some(time + 2),
        from: MERCHANT,
        to: payer(to),
        amount: record.terms.amount,
    };
    Record { credit: Some(credit), settled: true, ..record }
}

pub fn list_stored(world: &Rc<World>, stored: &[Json]) -> StoredRefunds {
    let (mut history, pace) = (History::new(world.reader()), Pace::new(world.clone()));
    stored.iter().for_each(|record| history.add(record));
    world.run(async {
        if history.needs_check() {
            history.check(&pace).await;
        }
        history.list(&pace).await
    })
}

fn list(world: &Rc<World>, records: &[Record]) -> StoredRefunds {
    list_stored(world, &records.iter().map(Record::to_json).collect::<Vec<_>>())
}

fn statuses(list: &StoredRefunds) -> Vec<(&str, Status)> {
    list.refunds.iter().map(|refund| (&*refund.id, refund.status)).collect()
}

#[test]
fn unfinished_refunds_are_checked_and_come_first() {
    let world = World::new();
    world.send(T + 10, payer(2), "5");
    let reverted = world.send_with(T + 10, payer(3), "5", |tx| tx.reverted = true);
    let relayed =
        world.send_with(T + 10, payer(4), "5", |tx| (tx.reverted, tx.from) = (true, payer(9)));
    let records = [
        paid(&world, "done", 1, T + 8),
        asked("silent", 2, T, None),
        asked("reverted", 3, T - 2, Some(reverted)),
        asked("relayed", 4, T - 4, Some(relayed)),
        asked("lost", 5, T - 6, None),
        Record { settled: false, ..paid(&world, "unsettled", 6, T - 8) },
    ];
    let list = list(&world, &records);
    let expected = [
        ("reverted", Failed),
        ("relayed", Pending),
        ("lost", Unknown),
        ("done", Refunded),
        ("silent", Refunded),
        ("unsettled", Refunded),
    ];
    assert_eq!(statuses(&list), expected);
    assert!(list.refunds.iter().all(|refund| !refund.unchecked));
}

#[test]
fn a_revert_of_an_unknown_kind_of_transaction_proves_nothing() {
    let world = World::new();
    let hash = world.send_with(T + 10, payer(1), "5", |tx| (tx.reverted, tx.kind) = (true, 5));
    assert_eq!(statuses(&list(&world, &[asked("new", 1, T, Some(hash))])), [("new", Pending)]);
}

#[test]
fn one_transfer_is_never_credited_to_two_refunds() {
    let world = World::new();
    let records = [asked("open", 1, T, None), paid(&world, "done", 1, T + 10)];
    assert_eq!(statuses(&list(&world, &records)), [("open", Unknown), ("done", Refunded)]);
    let named = Some(records[1].credit.unwrap().id.tx_hash);
    let records = [asked("open", 1, T + 2, None), asked("named", 1, T, named)];
    assert_eq!(statuses(&list(&world, &records)), [("open", Unknown), ("named", Refunded)]);
}

#[test]
fn an_old_refund_is_searched_near_its_attempt_and_marked_if_that_fails() {
    let world = World::new();
    let old = T0 - 9 * DAY;
    world.send(old + 60, payer(1), "5");
    let list = list(&world, &[asked("paid", 1, old, None), asked("lost", 2, old, None)]);
    assert_eq!(statuses(&list), [("lost", Unknown), ("paid", Refunded)]);
    assert_eq!([list.refunds[0].unchecked, list.refunds[1].unchecked], [true, false]);
}

#[test]
fn a_dead_node_leaves_the_list_as_stored() {
    let world = World::new();
    world.fail(|_, _| error("internal"));
    let list = list(&world, &[asked("open", 1, T, None)]);
    assert!(list.problem.is_some() && list.refunds[0].unchecked);
}

#[test]
fn an_empty_answer_for_pruned_blocks_checks_nothing() {
    let world = World::new();
    world.fail(|method, params| {
        let is_old = method == "eth_getBlockByNumber" && params[0] != "latest";
        is_old.then(|| serde_json::json!({ "result": null }))
    });
    assert!(list(&world, &[asked("open", 1, T, None)]).refunds[0].unchecked);
}

#[test]
fn what_is_not_listed_is_counted_and_finished_refunds_cost_no_request() {
    let world = World::new();
    let done = Record { reference: String::new(), ..paid(&world, "done", 1, T) };
    let alias = Record {
        same_as: "done".into(),
        reference: "Order 7".into(),
        ..Record::new("alias", &done.terms)
    };
    let testnet = Record { terms: Terms { chain_id: 84532, ..done.terms }, ..done.clone() };
    let later_release = Json::object().with("version", 2);
    let list =
        list_stored(&world, &[done.to_json(), alias.to_json(), testnet.to_json(), later_release]);
    assert_eq!((list.refunds.len(), list.unreadable, list.on_other_networks), (1, 1, 1));
    assert_eq!(list.refunds[0].reference, "Order 7");
    assert!(world.methods.borrow().is_empty());
}

#[test]
fn the_audit_reads_the_export() {
    let world = World::new();
    let list =
        list(&world, &[paid(&world, "=cmd|' /C calc'!A0", 1, T), asked("a, \"b\"; c", 2, T, None)]);
    let refunds = Json::from(serde_json::to_value(&list.refunds).unwrap());
    let file = sheet::write(history::COLUMNS, refunds.items(), true);
    assert!(file.contains("\n\"'=cmd"));
    let rows = audit_file(&world, &file).rows;
    let found: Vec<_> = rows.iter().map(|row| (&*row.reference, row.verdict)).collect();
    assert_eq!(
        found,
        [("a, \"b\"; c", Verdict::Missing), ("=cmd|' /C calc'!A0", Verdict::Refunded)]
    );
}
