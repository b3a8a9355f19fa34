use crate::world::{DAY, MERCHANT, NOW, T0, World, block_at, error, number, payer};
use alloy_primitives::{Address, B256};
use serde_json::{Value, json};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};
use usdc_refund::{
    audit::{
        Audit,
        file::TimeRules,
        report::{
            self, AuditFindings, AuditPhase, AuditProgress, NoteCode, TimeToRefund, Verdict,
            Verdict::*,
        },
    },
    books::{Reader, sheet},
    host::{Host, Task},
    refund::{json::Json, merchants::Merchants, notice::Code, text},
};

/// The payer's number, the amount, when it became owed, and the hash cell.
pub type Row<'a> = (u8, &'a str, u64, &'a str);

pub fn csv(rows: &[Row]) -> String {
    let line = |(to, amount, time, hash): &Row| {
        format!("A,{MERCHANT},{},{amount},{time},{hash}\n", payer(*to))
    };
    "reference,merchant,payer,amount,owed_at,refund_hash\n".to_owned()
        + &rows.iter().map(line).collect::<String>()
}

fn auditor(world: &Rc<World>) -> Audit {
    Audit {
        reader: world.reader(),
        merchants: Merchants::default(),
        time_rules: TimeRules { date_order: None, utc_offset: Box::new(|_| 0) },
        on_progress: Box::new(|_| {}),
    }
}

fn never() -> Task<()> {
    Box::pin(std::future::pending())
}

pub fn audit_file(world: &Rc<World>, file: &str) -> AuditFindings {
    world.run(auditor(world).run(file, never())).unwrap()
}

fn audit(world: &Rc<World>, rows: &[Row]) -> AuditFindings {
    audit_file(world, &csv(rows))
}

/// The fault is told which node was asked: 0 or 1.
fn audit_on_two_nodes(
    world: &Rc<World>,
    rows: &[Row],
    fault: impl Fn(usize, &str, &Value) -> Option<Value> + 'static,
) -> AuditFindings {
    let urls = ["https://first.invalid", "https://second.invalid"];
    let shared = Rc::downgrade(world);
    world.fail(move |method, params| {
        fault(usize::from(*shared.upgrade().unwrap().url.borrow() == urls[1]), method, params)
    });
    let options = json!({ "network": "base", "rpcUrls": urls });
    let reader = Reader::from_options(world.clone(), &options.into()).unwrap();
    world.run(Audit { reader, ..auditor(world) }.run(&csv(rows), never())).unwrap()
}

fn verdicts(findings: &AuditFindings) -> Vec<Verdict> {
    findings.rows.iter().map(|row| row.verdict).collect()
}

fn notes(findings: &AuditFindings) -> Vec<Vec<NoteCode>> {
    findings.rows.iter().map(|row| row.notes.iter().map(|note| note.code).collect()).collect()
}

fn export(findings: &AuditFindings) -> String {
    let rows = Json::from(serde_json::to_value(&findings.rows).unwrap());
    sheet::write(report::COLUMNS, rows.items(), true)
}

const T: u64 = NOW - DAY;

#[test]
fn each_verdict_with_its_sums_and_times() {
    for omits_log_times in [false, true] {
        let world = World::new();
        world.omits_log_times.set(omits_log_times);
        world.send(T - 4, payer(1), "1");
        world.send(T + 30, payer(3), "3");
        world.send(T + 900, payer(3), "3");
        world.send(T + 10, payer(4), "3.5");
        world.send(T + 10, payer(5), "4");
        world.send(T + 600, payer(5), "1");
        world.send_with(T + 10, payer(2), "2", |tx| tx.token = payer(99));
        world.send_with(T + 10, payer(2), "2", |tx| tx.from = payer(99));
        let rows =
            [(1, "1", T, ""), (2, "2", T, ""), (3, "3", T, ""), (4, "4", T, ""), (5, "5", T, "")];
        let findings = audit(&world, &rows);
        assert_eq!(verdicts(&findings), [Refunded, Missing, PaidTwice, WrongAmount, Refunded]);
        assert_eq!(notes(&findings)[4], [NoteCode::InParts]);
        let summary = &findings.summary;
        assert_eq!(
            [&summary.all.owed, &summary.still_owed, &summary.overpaid],
            ["15.00", "2.50", "3.00"]
        );
        let times =
            TimeToRefund { count: 3, min: 0, median: 30, p90: 600, max: 600, over_a_minute: 1 };
        assert_eq!(summary.time_to_refund, Some(times));
        let scanned = findings.scanned.unwrap();
        assert!((T - 7200..T - 3600).contains(&scanned.from_time) && scanned.to_time == NOW);
    }
}

#[test]
fn one_transfer_covers_one_row_and_the_right_one() {
    let world = World::new();
    let hash = world.send(T + 20, payer(1), "5").to_string();
    let months = [(1, "5", T - DAY, ""), (1, "5", T, ""), (1, "5", T + 60, "")];
    let findings = audit(&world, &months);
    assert_eq!(verdicts(&findings), [Missing, Refunded, Missing]);
    assert_eq!(notes(&findings)[0], [NoteCode::CountedElsewhere]);

    let findings = audit(&world, &[(1, "5", T - DAY, &hash), (1, "5", T, &hash)]);
    assert_eq!(verdicts(&findings), [Refunded, Missing]);
    assert!(notes(&findings)[1].contains(&NoteCode::HashOther));
}

#[test]
fn a_batch_covers_as_many_rows_as_it_has_transfers() {
    let world = World::new();
    let hash =
        world.send_with(T, payer(1), "5", |tx| tx.transfers.push(tx.transfers[0])).to_string();
    let row = (1, "5", T, &*hash);
    assert_eq!(verdicts(&audit(&world, &[row])), [PaidTwice]);
    assert_eq!(verdicts(&audit(&world, &[row, row, row])), [Refunded, Refunded, Missing]);
}

#[test]
fn an_older_equal_transfer_counts_only_if_the_row_names_it() {
    let world = World::new();
    world.send(T - 600, payer(1), "5");
    let ancient = format!("facilitator:{}", world.send(T0 - DAY, payer(2), "5"));
    world.send(T - 30, payer(3), "5");
    world.send(T + 30, payer(3), "5");
    let findings = audit(&world, &[(1, "5", T, ""), (2, "5", T, &ancient), (3, "5", T, "")]);
    assert_eq!(verdicts(&findings), [Missing, Refunded, Refunded]);
    assert_eq!(
        notes(&findings),
        [vec![NoteCode::EarlierTransfer], vec![NoteCode::BeforeOwed], vec![]]
    );

    let in_reference = csv(&[(2, "5", T, "")]).replace("\nA,", &format!("\n{ancient},"));
    assert_eq!(verdicts(&audit_file(&world, &in_reference)), [Refunded]);
}

#[test]
fn a_useless_hash_falls_back_to_the_scan() {
    let world = World::new();
    let reverted = world.send_with(T, payer(1), "5", |tx| tx.reverted = true).to_string();
    let another = world.send(T, payer(9), "5").to_string();
    let unknown = B256::repeat_byte(7).to_string();
    let cells = [&*reverted, &another, &unknown, "backfill:2781"];
    let rows: Vec<Row> = (1..).zip(cells).map(|(to, cell)| (to, "5", T, cell)).collect();
    assert_eq!(verdicts(&audit(&world, &rows)), [Missing; 4]);

    (1..=4).for_each(|to| _ = world.send(T + 10, payer(to), "5"));
    let findings = audit(&world, &rows);
    assert_eq!(verdicts(&findings), [Refunded; 4]);
    let expected = [NoteCode::HashReverted, NoteCode::HashOther, NoteCode::HashUnknown];
    assert_eq!(notes(&findings).concat(), expected);
}

#[test]
fn a_hash_says_which_row_was_paid_short() {
    let world = World::new();
    let short = world.send(T + 10, payer(1), "2").to_string();
    let rows = [(1, "2.5", T, &*short), (1, "2", T, "")];
    assert_eq!(verdicts(&audit(&world, &rows)), [WrongAmount, Missing]);
    world.send(T + 20, payer(1), "2.5");
    assert_eq!(verdicts(&audit(&world, &rows)), [Refunded, Refunded]);
    assert_eq!(audit(&world, &rows[..1]).rows[0].paid, "4.50");
}

#[test]
fn a_time_in_another_zone_does_not_make_a_refund_missing() {
    let world = World::new();
    world.send(T0, payer(1), "5");
    world.send(T0 + 30 * 3600, payer(1), "5");
    let rows = csv(&[(1, "5", 1, "x"), (1, "5", 2, "x")]);
    let in_auckland =
        rows.replace(",1,x", ",2026-11-01 13:00,").replace(",2,x", ",2026-11-02 19:00,");
    let findings = audit_file(&world, &in_auckland);
    assert_eq!(verdicts(&findings), [Refunded, Refunded]);
    assert_eq!(findings.rows_without_zone, 2);
}

#[test]
fn doubt_is_never_shown_as_missing() {
    let world = World::new();
    let pending = world.send(NOW + DAY, payer(1), "5").to_string();
    let by_another = world.send_with(T, payer(2), "5", |tx| tx.from = payer(99)).to_string();
    let findings =
        audit(&world, &[(1, "5", T, &pending), (2, "5", T, &by_another), (3, "5", NOW + DAY, "")]);
    assert_eq!(verdicts(&findings), [Unchecked; 3]);
    let reasons: Vec<_> = notes(&findings).iter().map(|notes| notes[0]).collect();
    assert_eq!(reasons, [NoteCode::HashPending, NoteCode::OtherSender, NoteCode::NotYetOwed]);
    assert_eq!(findings.summary.still_owed, "0.00");

    let file = csv(&[(3, "5", T, "")]);
    let elsewhere =
        Audit { merchants: Merchants(vec![Address::repeat_byte(1)]), ..auditor(&world) };
    assert_eq!(
        notes(&world.run(elsewhere.run(&file, never())).unwrap()),
        [[NoteCode::OtherMerchant]]
    );
    world.behind_seconds.set(7200);
    assert_eq!(notes(&audit_file(&world, &file)), [[NoteCode::StaleNode]]);
}

#[test]
fn a_node_that_lacks_old_blocks_leaves_only_old_rows_unchecked() {
    let is_old = |tag: &Value| {
        text::hex_number(tag.as_str().unwrap_or("")).is_some_and(|n| n < block_at(T - DAY))
    };
    for says_so in [true, false] {
        let world = World::new();
        let named = world.send(T0, payer(3), "5").to_string();
        world.fail(move |method, params| match method {
            "eth_getLogs" if is_old(&params[0]["fromBlock"]) && says_so => error("pruned"),
            "eth_getLogs" if is_old(&params[0]["fromBlock"]) => Some(json!({ "result": [] })),
            "eth_getBlockByNumber" if is_old(&params[0]) && !says_so => {
                Some(json!({ "result": null }))
            }
            _ => None,
        });
        let findings = audit(&world, &[(1, "5", T, ""), (2, "5", T0, ""), (3, "5", T0, &named)]);
        assert_eq!(verdicts(&findings), [Missing, Unchecked, Refunded]);
        assert_eq!(notes(&findings)[2], [NoteCode::NotScanned]);
        assert!(findings.problem.is_some());
    }
}

#[test]
fn a_failed_receipt_or_a_dead_node_is_could_not_check() {
    let world = World::new();
    let hash = world.send(T0, payer(1), "5").to_string();
    world.fail(|method, _| error("internal").filter(|_| method == "eth_getTransactionReceipt"));
    assert_eq!(notes(&audit(&world, &[(1, "5", T, &hash)])), [[NoteCode::HashUnread]]);
    world.fail(|_, _| error("internal"));
    let findings = audit(&world, &[(1, "5", T, "")]);
    assert_eq!(verdicts(&findings), [Unchecked]);
    assert_eq!(findings.problem.unwrap().cause, Code::BadAnswer);
    assert!(findings.scanned.is_none());
}

#[test]
fn a_receipt_that_only_one_node_has_is_found() {
    let world = World::new();
    let [old, older] = [1, 2].map(|to| world.send(T0, payer(to), "5").to_string());
    let rows = [(1, "5", T, &*old), (2, "5", T, &*older)];
    let forgotten = [old.clone(), older.clone()];
    let findings = audit_on_two_nodes(&world, &rows, move |node, _, params| {
        (params[0] == forgotten[node]).then(|| json!({ "result": null }))
    });
    assert_eq!(verdicts(&findings), [Refunded, Refunded]);
}

#[test]
fn one_falsely_empty_answer_makes_no_refund_missing_or_short() {
    let world = World::new();
    world.send(T + 10, payer(1), "5");
    world.send(T + 10, payer(2), "2");
    world.send(NOW - 60, payer(2), "3");
    let rows = [(1, "5", T, ""), (2, "5", T, ""), (3, "5", T, "")];
    let empty = || json!({ "result": [] });
    let is_old = |params: &Value| number(&params[0]["fromBlock"]) <= block_at(T + 10);

    let has_lied = Cell::new(false);
    world.fail(move |method, params| {
        let holds_them = method == "eth_getLogs"
            && is_old(params)
            && number(&params[0]["toBlock"]) >= block_at(T + 10);
        (holds_them && !has_lied.replace(true)).then(empty)
    });
    assert_eq!(verdicts(&audit(&world, &rows)), [Refunded, Refunded, Missing]);

    // The first node never has the old logs, and the second is busy now and then.
    let calls = Cell::new(0usize);
    let findings = audit_on_two_nodes(&world, &rows, move |node, method, params| {
        calls.set(calls.get() + node);
        match (node, method) {
            (0, "eth_getLogs") => is_old(params).then(empty),
            (1, "eth_getLogs") if calls.get().is_multiple_of(25) => error("over rate limit"),
            _ => None,
        }
    });
    assert_eq!(verdicts(&findings), [Refunded, Refunded, Missing]);
}

#[test]
fn the_second_search_goes_back_only_to_the_oldest_open_row_and_needs_no_second_node() {
    let logs_asked = |rows: &[Row]| {
        let world = World::new();
        world.send(T0 + 10, payer(1), "5");
        let findings =
            audit_on_two_nodes(&world, rows, |node, _, _| error("internal").filter(|_| node == 1));
        assert!(findings.problem.is_none() && findings.summary.could_not_check.count == 0);
        world.count("eth_getLogs")
    };
    let (paid, missing) = ((1, "5", T0, ""), (2, "5", T, ""));
    let once = logs_asked(&[paid]);
    assert!((once + 1..once * 5 / 4).contains(&logs_asked(&[paid, missing])));
}

#[test]
fn a_rate_limit_is_waited_out() {
    let world = World::new();
    let clock = Rc::downgrade(&world);
    world.fail(move |_, _| {
        error("over rate limit").filter(|_| clock.upgrade().unwrap().now_ms() < (NOW + 60) * 1000)
    });
    assert_eq!(verdicts(&audit(&world, &[(1, "5", T, "")])), [Missing]);
}

#[test]
fn stopping_keeps_what_was_searched_and_progress_has_an_estimate() {
    let world = World::new();
    let progress: Rc<RefCell<Vec<AuditProgress>>> = Rc::default();
    let log = progress.clone();
    let audit =
        Audit { on_progress: Box::new(move |step| log.borrow_mut().push(step)), ..auditor(&world) };
    world.send(T, payer(3), "5");
    let file = csv(&[(1, "5", T, ""), (2, "5", T0 - 9 * DAY, ""), (3, "5", T, "")]);
    let findings = world.run(audit.run(&file, world.sleep(1000))).unwrap();
    assert_eq!(verdicts(&findings), [Unchecked, Unchecked, Refunded]);
    assert_eq!(notes(&findings).concat(), [NoteCode::SearchedOnce, NoteCode::NotScanned]);
    assert!(findings.stopped && findings.problem.is_none());
    let last = *progress.borrow().iter().rfind(|step| step.phase == AuditPhase::Scanning).unwrap();
    assert!(
        (0.1..0.5).contains(&last.fraction) && (1..6).contains(&last.seconds_left.unwrap()),
        "{last:?}"
    );
}

#[test]
fn requests_grow_with_neither_rows_nor_merchants() {
    let logs_asked = |count: u8| {
        let world = World::new();
        let mut file = csv(&[]);
        for number in 1..=count {
            let from = Address::repeat_byte(number);
            let hash = world.send_with(T, payer(number), "5", |tx| tx.from = from);
            file += &format!("A,{from},{},5,{T},{hash}\n", payer(number));
        }
        assert_eq!(audit_file(&world, &file).summary.refunded.count, u32::from(count));
        assert_eq!(world.count("eth_getTransactionReceipt"), 0);
        world.count("eth_getLogs")
    };
    assert_eq!(logs_asked(100), logs_asked(1));
    assert!(logs_asked(150) > logs_asked(100), "a filter takes at most 100 merchants");
}

#[test]
fn the_export_can_be_audited_again() {
    let world = World::new();
    world.send(T0 + 600, payer(1), "5");
    let file = csv(&[(1, "5", 1, ""), (2, "5", T, "")])
        .replace(",1,\n", ",2026-11-01,\n")
        .replace("\nA,", "\n=1+1,");
    let first = export(&audit_file(&world, &file));
    assert!(
        first.contains("\r\n\"'=1+1\",\"refunded\"") && first.contains("\r\n\"'=1+1\",\"missing\"")
    );
    assert_eq!(export(&audit_file(&world, &first)), first);
}

#[test]
fn a_date_alone_is_exported_as_that_date_in_any_zone() {
    for hours in [-11, 1, 14] {
        let world = World::new();
        let time_rules =
            TimeRules { date_order: None, utc_offset: Box::new(move |_| hours * 3600) };
        let file = csv(&[(1, "5", 1, "")]).replace(",1,\n", ",2026-11-09,\n");
        let findings = world.run(Audit { time_rules, ..auditor(&world) }.run(&file, never()));
        let exported = export(&findings.unwrap());
        assert!(exported.contains("\"2026-11-09\""), "{exported}");
    }
}
