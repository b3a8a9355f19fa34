//! Seeded searches for a panic, a hang, or a transfer that is counted wrongly.

use crate::{
    audit::{Row, audit_file, csv},
    file::read,
    history::{asked, list_stored},
    world::{NOW, World, options, payer},
};
use futures_lite::future;
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use serde_json::{Value, json};
use std::{cell::Cell, collections::HashSet};
use usdc_refund::{
    audit::report::Verdict,
    host::Host,
    refund::{amount::Amount, json::Json},
    status::Watch,
};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(8453),
        failure_persistence: None,
        ..Default::default()
    }
}

const PIECES: &[&str] = &[
    ",",
    ";",
    "\t",
    "\"",
    "'",
    "\n",
    "\r",
    " ",
    ".",
    "/",
    "-",
    ":",
    "+",
    "0",
    "9",
    "13",
    "2026",
    "0x",
    "T",
    "Z",
    "Nov",
    "Sat",
    "PM",
    "e",
    "é",
    "年",
    "\u{feff}",
    "\u{a0}",
    "[",
    "{",
    "}",
    "]",
    "$",
    "=",
    "99999999999999999999999",
];

fn noise() -> impl Strategy<Value = String> {
    vec(select(PIECES), 0..12).prop_map(|pieces| pieces.concat())
}

fn odd_value() -> impl Strategy<Value = Value> {
    let huge = json!("0x1fffffffffffff");
    select(vec![
        json!(null),
        json!(0),
        json!(-1),
        json!(1e300),
        huge,
        json!("x"),
        json!([]),
        json!({}),
        json!([null]),
    ])
}

/// Puts `odd` in place of one value somewhere in `value`.
fn damage(value: &mut Value, path: &[Index], odd: &Value) {
    let children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    match (path, children.len()) {
        ([step, rest @ ..], count @ 1..) => {
            damage(children.into_iter().nth(step.index(count)).unwrap(), rest, odd)
        }
        _ => *value = odd.clone(),
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_damaged_file_is_read_or_refused(edits in vec((any::<Index>(), 0..6usize, noise()), 1..4), is_json: bool) {
        let object = json!({ "merchant": payer(1).to_string(), "payer": payer(2).to_string(), "amount": 2.5, "date": "14/11/2026 3:30 PM" });
        let clean = if is_json { json!([object, object]).to_string() } else { csv(&[(1, "2.50", NOW, ""), (2, "1", NOW, "")]) };
        let mut file: Vec<char> = clean.chars().collect();
        for (place, length, noise) in edits {
            let start = place.index(file.len());
            file.splice(start..file.len().min(start + length), noise.chars());
        }
        match read(&String::from_iter(file)) {
            Ok(list) => prop_assert!(list.rows.iter().all(|row| row.amount.0 > 0)),
            Err(problems) => prop_assert!(!problems[0].message.is_empty()),
        }
    }

    #[test]
    fn any_amount_or_date_is_read_or_its_row_is_named(noise in noise(), is_date: bool) {
        let cell = format!("\"{}\"", noise.replace('"', "\"\""));
        let file = csv(&[(1, "AMOUNT", NOW, "")]);
        let file = if is_date { file.replace("AMOUNT", "1").replace(&NOW.to_string(), &cell) } else { file.replace("AMOUNT", &cell) };
        if let Err(problems) = read(&file) {
            prop_assert_eq!(problems[0].row, Some(2));
        }
    }

    #[test]
    fn every_amount_survives_either_decimal_mark(units in 1..10u64.pow(17), comma: bool) {
        let written = format!("\"{}{}{:06}\"", units / 1_000_000, if comma { ',' } else { '.' }, units % 1_000_000);
        prop_assert_eq!(read(&csv(&[(1, &written, NOW, "")])).unwrap().rows[0].amount, Amount(units));
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Each row is refunded some time after it became owed, or not at all.
    #[test]
    fn refunds_that_exist_are_counted_once(
        plans in vec((1..3u8, select(&["1", "2"][..]), 0..300u64, proptest::option::of(0..300u64), any::<bool>()), 1..12),
    ) {
        let (world, start) = (World::new(), NOW - 2000);
        let hashes: Vec<String> = plans.iter().map(|(to, amount, owed, delay, is_named)| {
            let hash = delay.map(|delay| world.send(start + (owed + delay) * 2, payer(*to), amount));
            hash.filter(|_| *is_named).map(|hash| hash.to_string()).unwrap_or_default()
        }).collect();
        let rows: Vec<Row> = plans.iter().zip(&hashes).map(|(plan, hash)| (plan.0, plan.1, start + plan.2 * 2, &**hash)).collect();
        let findings = audit_file(&world, &csv(&rows));

        let sent = world.txs.borrow().len();
        let counted: Vec<_> = findings.rows.iter().flat_map(|row| &row.transfers).map(|t| &t.tx_hash).collect();
        prop_assert_eq!((counted.len(), HashSet::<_>::from_iter(&counted).len()), (sent, sent));
        prop_assert_eq!((findings.summary.refunded.count as usize, findings.summary.missing.count as usize), (sent, rows.len() - sent));
        for (row, hash) in findings.rows.iter().zip(&hashes).filter(|(_, hash)| !hash.is_empty()) {
            prop_assert_eq!((row.verdict, &row.transfers[0].tx_hash), (Verdict::Refunded, hash));
        }
    }

    #[test]
    fn a_damaged_record_is_listed_or_counted(path in vec(any::<Index>(), 1..4), odd in odd_value()) {
        let world = World::new();
        let mut stored = Value::from(&asked("id", 1, NOW - 60, Some(world.send(NOW - 30, payer(1), "5"))).to_json());
        damage(&mut stored, &path, &odd);
        let is_blank = stored["attempts"] == json!([]);
        let list = list_stored(&world, &[stored.into()]);
        prop_assert_eq!(list.refunds.len() as u32 + list.unreadable + list.on_other_networks, u32::from(!is_blank));
    }

    #[test]
    fn a_node_that_talks_nonsense_never_invents_a_refund(path in vec(any::<Index>(), 0..4), odd in odd_value(), turn in 0..12u32) {
        let world = World::new();
        let hash = world.send_with(NOW - 2000, payer(1), "5", |tx| tx.reverted = true);
        let (honest, calls) = (World::new(), Cell::new(0));
        honest.txs.replace(world.txs.borrow().clone());
        world.fail(move |method, params| {
            calls.set(calls.get() + 1);
            let mut answer = honest.answer(method, params);
            damage(&mut answer["result"], &path, &odd);
            (calls.get() % 12 == turn).then_some(answer)
        });
        let watch = Watch::from_options(world.clone(), &options().with("txHash", &hash)).unwrap();
        world.run(future::or(world.sleep(60_000), watch.run(|state| assert!(state.transfer.is_none()))));
        let findings = audit_file(&world, &csv(&[(1, "5", NOW - 2000, &hash.to_string())]));
        prop_assert!(findings.rows[0].transfers.is_empty());
    }

    #[test]
    fn json_text_reads_as_its_value_does(path in vec(any::<Index>(), 1..4), odd in odd_value()) {
        let mut value = Value::from(&asked("é\n", 1, NOW, None).to_json());
        damage(&mut value, &path, &odd);
        prop_assert_eq!(serde_json::from_str::<Json>(&value.to_string()).unwrap(), Json::from(value));
    }
}
