//! Files as people save them give the clean file's result, or a message with the row and cause.

use crate::world::{MERCHANT, T0, World, payer};
use usdc_refund::{
    audit::file::{
        self, DateOrder, FileProblem, FileProblemCode as Code, List, Precision, TimeRules,
    },
    books::Pace,
    refund::text,
};

const M: &str = "0xaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa";
const P: &str = "0x0000000000000000000000000000000000000001";
const HASH: &str = "9f2b6c0e4a1d83f57be20c9a64d1e8b3705fa2c6d94e1b087c3a5f62e0d4b918";
const HEADER: &str = "reference,merchant,payer,amount,owed_at,refund_hash";

fn read_with(file: &str, date_order: Option<DateOrder>) -> Result<List, Vec<FileProblem>> {
    let world = World::new();
    let rules = TimeRules { date_order, utc_offset: Box::new(|_| 0) };
    world.run(file::read(file, &rules, &Pace::new(world.clone())))
}

pub fn read(file: &str) -> Result<List, Vec<FileProblem>> {
    read_with(file, None)
}

fn problem(file: &str) -> (Code, String) {
    let first = read(file).unwrap_err().remove(0);
    (first.code, first.message)
}

/// A file with a row for each amount and date.
fn sheet(delimiter: &str, cells: &[(&str, &str)]) -> String {
    let rows = cells.iter().map(|(amount, date)| format!("A|{M}|{P}|\"{amount}\"|\"{date}\"|\n"));
    (HEADER.replace(',', "|") + "\n" + &rows.collect::<String>()).replace('|', delimiter)
}

fn amounts(delimiter: &str, cells: &[&str]) -> Result<Vec<String>, Code> {
    let cells: Vec<_> = cells.iter().map(|amount| (*amount, "2026-11-01")).collect();
    let list = read(&sheet(delimiter, &cells)).map_err(|problems| problems[0].code)?;
    Ok(list.rows.iter().map(|row| row.amount.decimal()).collect())
}

fn dates(cells: &[&str], order: Option<DateOrder>) -> Result<Vec<(u64, Precision)>, Code> {
    let cells: Vec<_> = cells.iter().map(|date| ("1", *date)).collect();
    let list = read_with(&sheet(",", &cells), order).map_err(|problems| problems[0].code)?;
    Ok(list.rows.iter().map(|row| (row.since.time, row.since.precision)).collect())
}

#[test]
fn every_layout_gives_the_same_refund() {
    let time = "2026-11-01T00:00:10Z";
    let row = format!("Order 7,{M},{P},12.50,{time},0x{HASH}");
    let object = format!(
        r#"{{"reference":"Order 7","merchant":"{M}","payer":"{P}","amount":12.50,"owedAt":"{time}","refundHash":"0x{HASH}"}}"#
    );
    let clean = format!("{HEADER}\n{row}\n");
    let layouts = [
        (2, clean.clone()),
        (2, format!("\u{feff}{}", clean.replace('\n', "\r\n"))),
        (2, clean.replace('\n', "\r")),
        (2, clean.replace(',', "\t")),
        (2, clean.replace(',', " , ")),
        (3, format!("sep=;\n{}", clean.replace(',', ";").replace("12.50", "12,50"))),
        (6, format!("[Draft] Refunds, November\r\n\r\n{HEADER}\r\n\r\n,,,,,\r\n{row}\r\n\r\n")),
        (3, format!("{HEADER}\n{HEADER}\n{row},,\nTotal,,,12.50,,\nExported on Monday")),
        (2, format!("Order ID,Merchant Wallet,PAYER,Amount (USDC),Became owed,Tx hash\n{row}")),
        (2, format!("{HEADER}\nOrder 7,'{M},\"=\"\"{P}\"\"\",$12.50,{time},{HASH}")),
        (
            2,
            format!(
                "note,tx,refund tx,date,time,amount,refund amount,to,from,ref\n\"a\nb\",x,{HASH},2026-11-01,00:00:10Z,99,12.5,{P},{},Order 7",
                &M[2..]
            ),
        ),
        (2, clean.replace("amount", "amount_units").replace("12.50", "12500000")),
        (2, clean.replace("owed_at", "Owed at (UTC)").replace(time, "2026-11-01 00:00:10")),
        (2, clean.replace("owed_at", "Date,Time (UTC)").replace(time, "2026-11-01,00:00:10")),
        (1, format!(" [\r\n{object} ]\n")),
        (1, format!("\u{feff}{{\"shop\":\"x\",\"refunds\":[\n{object}\n]}}")),
        (1, format!("{object}\n")),
    ];
    for (number, layout) in layouts {
        let rows = read(&layout).unwrap_or_else(|problems| panic!("{layout}: {problems:?}")).rows;
        let [owed] = &rows[..] else { panic!("{layout}") };
        assert_eq!(
            (owed.row, &*owed.reference, owed.merchant, owed.payer, owed.amount.0),
            (number, "Order 7", MERCHANT, payer(1), 12_500_000),
            "{layout}"
        );
        assert_eq!(
            (owed.since.time, owed.since.precision),
            (T0 + 10, Precision::Exact),
            "{layout}"
        );
        assert_eq!(owed.hash, text::find_hash(HASH), "{layout}");
    }
}

#[test]
fn a_total_is_reported_as_ignored_but_a_refund_with_gaps_is_refused() {
    let clean = sheet(",", &[("1", "2026-11-01")]);
    assert_eq!(read(&format!("{clean}Total,,,1.00,,\n")).unwrap().ignored_rows, [3]);
    let message = "Row 3: the merchant is empty.";
    assert_eq!(problem(&format!("{clean}Order 8,,,1.00,,\n")).1, message);
    assert_eq!(problem(&format!("{clean}Summer sale,,,1.00,,\n")).1, message);
}

#[test]
fn a_hash_is_found_in_every_spelling() {
    let expected = text::hash(&format!("0x{HASH}"));
    let spellings = [
        HASH.into(),
        HASH.to_uppercase(),
        format!("0X{}", HASH.to_uppercase()),
        format!(" 0x{HASH}\u{a0}"),
        format!("facilitator:0x{HASH}"),
        format!("facilitator:{HASH}"),
        format!("eip155:8453:{P}:0x{HASH}:3"),
        format!("https://basescan.org/tx/0x{HASH}#eventlog"),
        format!("https://shop.example/#/status/0x{HASH}/12"),
        format!("=HYPERLINK(\"https://basescan.org/tx/0x{HASH}?a=1\")"),
    ];
    for spelling in spellings {
        assert_eq!(text::find_hash(&spelling), expected, "{spelling}");
    }
    for none in ["", "backfill:2781", P, &HASH[1..], &format!("{HASH}0")] {
        assert_eq!(text::find_hash(none), None, "{none}");
    }
}

#[test]
fn amounts_are_read_exactly() {
    for written in [
        "1234.5",
        "1.2345E+03",
        "123450,0e-2",
        "1234,50",
        "1,234.50",
        "1.234,50",
        "1 234,50 USDC",
        "$1'234.50",
    ] {
        assert_eq!(amounts(";", &[written]).unwrap(), ["1234.50"], "{written}");
    }
    let small = amounts(";", &["0,125", ".5", "0.000001", "1,234,567", "1,23,456.00"]).unwrap();
    assert_eq!(small, ["0.125", "0.50", "0.000001", "1234567.00", "123456.00"]);
    for bad in [
        "1.0000001",
        "0",
        "-2.50",
        "(2.50)",
        "2.50 EUR",
        "€2",
        "1e-7",
        "1e99",
        "1e",
        "e1",
        "1.2.3",
        "12,34.5",
    ] {
        assert_eq!(amounts(",", &[bad]), Err(Code::BadAmount), "{bad}");
    }
    let json = format!(r#"[{{"merchant":"{M}","payer":"{P}","amount":0.30000000000000004}}]"#);
    assert_eq!(
        problem(&json).1,
        "Row 1: the amount \"0.30000000000000004\" has more than six decimals, which USDC cannot hold."
    );
}

#[test]
fn three_digits_after_a_mark_follow_the_column_or_are_refused() {
    assert_eq!(amounts(";", &["1.234", "2,50"]).unwrap(), ["1234.00", "2.50"]);
    assert_eq!(amounts(";", &["1.234", "2.50"]).unwrap(), ["1.234", "2.50"]);
    assert_eq!(amounts(",", &["1,234", "2.50"]).unwrap(), ["1234.00", "2.50"]);
    assert_eq!(amounts(",", &["1.234"]).unwrap(), ["1.234"]);
    assert_eq!(amounts(";", &["1.234", "2"]), Err(Code::AmbiguousAmount));
    assert_eq!(amounts(",", &["1,234"]), Err(Code::AmbiguousAmount));
    assert_eq!(amounts(";", &["1,234", "2.50", "2,50"]), Err(Code::AmbiguousAmount));
}

#[test]
fn dates_are_read_in_every_spelling() {
    let day = T0 + 13 * 86_400;
    let moment = day + 15 * 3600 + 30 * 60;
    let exact = [
        "2026-11-14T15:30:00Z",
        "2026-11-14t15:30:00.123456z",
        "2026-11-14 16:30:00+01",
        "2026-11-14 10:30 -0500",
        "2026-11-14 15:30:00 UTC",
        "2026-11-14 15:30:00 +0000 UTC",
        "20261114T153000Z",
        "Sat, 14 Nov 2026 15:30:00 GMT",
        "Sat Nov 14 2026 16:30:00 GMT+0100 (Central European Standard Time)",
        &moment.to_string(),
        &format!("{moment}999"),
    ];
    let zoneless = [
        "2026/11/14 15:30",
        "14.11.2026 15:30:00",
        "14/11/26 15:30",
        "11/14/2026, 3:30:00\u{202f}PM",
        "November 14, 2026 at 3:30pm",
        "46340.6458333333",
    ];
    let days = [
        "2026-11-14",
        "14-Nov-26",
        "14 November 2026",
        "14. 11. 2026",
        "46340",
        "2026-11-14 00:00",
    ];
    for (cells, expected) in [
        (&exact[..], (moment, Precision::Exact)),
        (&zoneless[..], (moment, Precision::NoZone)),
        (&days[..], (day, Precision::Day)),
    ] {
        for cell in cells {
            assert_eq!(dates(&[cell], None), Ok(vec![expected]), "{cell}");
        }
    }
    for bad in [
        "soon",
        "2026-02-30",
        "2026-11-14 15:30 EST",
        "2016-11-14",
        "0",
        "14/11",
        "2026-11-14 25:00",
    ] {
        assert_eq!(dates(&[bad], None), Err(Code::BadDate), "{bad}");
    }
}

#[test]
fn day_and_month_are_never_guessed() {
    let first = |cells: &[&str], order| dates(cells, order).map(|dates| dates[0].0);
    assert_eq!(first(&["01/11/2026"], None), Err(Code::AmbiguousDate));
    assert_eq!(first(&["01/11/2026", "14/11/2026", "11/14/2026"], None), Err(Code::AmbiguousDate));
    assert_eq!(first(&["01/11/2026", "14/11/2026"], None), Ok(T0));
    assert_eq!(first(&["11/01/2026", "11/14/2026"], None), Ok(T0));
    assert_eq!(first(&["11/01/2026"], Some(DateOrder::MonthFirst)), Ok(T0));
    assert_eq!(first(&["01/11/2026"], Some(DateOrder::DayFirst)), Ok(T0));
    assert_eq!(first(&["01.11.2026"], None), Ok(T0));
    assert_eq!(first(&["11.01.2026", "11.14.2026"], None), Ok(T0));
    assert_eq!(first(&["11.01.2026"], Some(DateOrder::MonthFirst)), Ok(T0));
    assert_eq!(first(&["01.11.2026", "11/14/2026"], None), Ok(T0));
    assert_eq!(first(&["01/11/2026", "14.11.2026"], None), Err(Code::AmbiguousDate));
    assert_eq!(first(&["01.11.2026", "14.11.2026", "11.14.2026"], None), Err(Code::AmbiguousDate));
}

#[test]
fn a_file_that_would_be_misread_is_refused_by_name() {
    let row = format!("A,{M},{P},2.50,2026-11-01,");
    let mistyped = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02914";
    let cases = [
        (String::new(), Code::Empty, "no refunds"),
        (HEADER.into(), Code::Empty, "no refunds"),
        ("PK\u{3}\u{4}xl/".into(), Code::NotText, "CSV UTF-8"),
        (row.clone(), Code::BadHeader, "No header row"),
        (format!("reference,merchant,amount,owed_at\n{row}"), Code::BadHeader, "lacks payer"),
        (format!("{HEADER},Amount\n{row}"), Code::BadHeader, "two columns"),
        (format!("{HEADER}\n{row}\"x\n{row}\n"), Code::BadRow, "Row 2: a quotation mark"),
        (format!("ref,from,to,date,amount\nA,{M},{P},2026-11-01,2,50"), Code::BadRow, "more cells"),
        (
            format!("ref,from,to,date,amount,tx\nA,{M},{P},2026-11-01,2,50,"),
            Code::BadRow,
            "more cells",
        ),
        (format!("{HEADER}\n{}", row.replace(P, mistyped)), Code::BadAddress, "checksum"),
        (format!("{HEADER}\n{}", row.replace(P, &P[..41])), Code::BadAddress, "40 hexadecimal"),
        (format!("{HEADER}\n{}", row.replace(P, M)), Code::BadAddress, "merchant too"),
        (format!("{HEADER}\n\u{fffd}{row}"), Code::NotText, "Row 2"),
        ("[{\"a\":1},\n{]".into(), Code::BadJson, "line 2"),
        ("[{\"a\":1} {}]".into(), Code::BadJson, "line 1 column 10"),
        ("[{\"a\":1},]".into(), Code::BadJson, "trailing comma"),
        ("[{\"a\":1}".into(), Code::BadJson, "EOF"),
        ("[{\"a\":1}] x".into(), Code::BadJson, "trailing characters"),
        ("[ ]".into(), Code::Empty, "no refunds"),
        ("[[1]]".into(), Code::BadRow, "not an object"),
        (format!("{HEADER}\n{}", "a,b\n".repeat(file::MAX_ROWS + 1)), Code::TooLarge, "250,000"),
    ];
    for (file, code, words) in cases {
        let found = problem(&file);
        assert!(found.0 == code && found.1.contains(words), "{words}: {found:?}");
    }
}
