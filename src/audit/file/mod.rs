//! Reads the list of refunds owed. One bad row refuses the whole file: an audit that skipped a row
//! would vouch for a refund that it never looked at.

mod amount;
mod columns;
mod delimited;
mod json;
mod time;

pub use time::{DateOrder, Moment, Precision, TimeRules};

use crate::{
    books::{Pace, sheet},
    refund::{amount::Amount, text},
};
use alloy_primitives::{Address, B256};
use columns::{Cells, Field};
use serde::Serialize;

pub const MAX_ROWS: usize = 250_000;
const MAX_PROBLEMS: usize = 20;
const MAX_REFERENCE_CHARS: usize = 300;
const MAX_QUOTED_CHARS: usize = 70;

crate::named_enum! {
    FileProblemCode {
        Empty = "empty",
        TooLarge = "too_large",
        NotText = "not_text",
        BadJson = "bad_json",
        BadHeader = "bad_header",
        BadRow = "bad_row",
        BadAddress = "bad_address",
        BadAmount = "bad_amount",
        AmbiguousAmount = "ambiguous_amount",
        BadDate = "bad_date",
        AmbiguousDate = "ambiguous_date",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FileProblem {
    pub code: FileProblemCode,
    /// As a spreadsheet numbers it, or the place in a JSON list. Null for the file as a whole.
    pub row: Option<u32>,
    /// Names the row, the value and the cause.
    pub message: String,
}

impl FileProblem {
    fn of_file(code: FileProblemCode, message: impl Into<String>) -> Self {
        Self { code, row: None, message: message.into() }
    }

    fn of_row(code: FileProblemCode, row: u32, cause: &str) -> Self {
        Self { code, row: Some(row), message: format!("Row {row}: {cause}") }
    }
}

/// What is wrong with one cell, as the end of a sentence that begins with its value.
type Fault = (FileProblemCode, &'static str);

/// One refund that is owed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owed {
    pub row: u32,
    pub reference: String,
    pub merchant: Address,
    pub payer: Address,
    pub amount: Amount,
    pub since: Moment,
    pub hash: Option<B256>,
    /// A hash in the reference may as well be the payment's, so nothing is said if it is no refund.
    pub hash_is_from_reference: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct List {
    pub rows: Vec<Owed>,
    /// Totals and remarks below the header.
    pub ignored_rows: Vec<u32>,
}

/// The file's cells, before any is understood.
#[derive(Default)]
struct Table {
    rows: Vec<Cells>,
    ignored_rows: Vec<u32>,
    /// Whether the format itself leaves no room for a decimal comma.
    implies_decimal_point: bool,
}

impl Table {
    fn check_length(&self) -> Result<(), FileProblem> {
        if self.rows.len() + self.ignored_rows.len() <= MAX_ROWS {
            return Ok(());
        }
        let message = "The file has more than 250,000 rows. Split it by merchant or by payer.";
        Err(FileProblem::of_file(FileProblemCode::TooLarge, message))
    }

    fn column(&self, field: Field) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |cells| cells.get(field))
    }
}

async fn read_table(file: &str, pace: &Pace) -> Result<Table, FileProblem> {
    let file = file.trim_start_matches('\u{feff}');
    if file.starts_with("PK\u{3}\u{4}") || file.bytes().take(4096).any(|byte| byte == 0) {
        let message =
            "This is not CSV or JSON in UTF-8. In a spreadsheet, save it as \"CSV UTF-8\".";
        return Err(FileProblem::of_file(FileProblemCode::NotText, message));
    }
    let table = match file.trim_start() {
        "" => Table::default(),
        start if json::is_json(start) => json::read(file, pace).await?,
        _ => delimited::read(file, pace).await?,
    };
    if table.rows.is_empty() {
        return Err(FileProblem::of_file(FileProblemCode::Empty, "The file lists no refunds."));
    }
    Ok(table)
}

/// Gives the first few problems, if there is any.
pub async fn read(file: &str, rules: &TimeRules, pace: &Pace) -> Result<List, Vec<FileProblem>> {
    let table = read_table(file, pace).await.map_err(|problem| vec![problem])?;
    let decimal_mark =
        amount::decimal_mark(table.column(Field::Amount), table.implies_decimal_point);
    pace.breathe().await;
    let times = time::TimeReader::new(rules, table.column(Field::OwedAt));
    let mut reader = RowReader { decimal_mark, times, last_merchant: None };
    let (mut rows, mut problems) = (Vec::with_capacity(table.rows.len()), Vec::new());
    for cells in table.rows {
        match reader.read(&cells) {
            Ok(owed) => rows.push(owed),
            Err(problem) => problems.push(problem),
        }
        if problems.len() == MAX_PROBLEMS {
            break;
        }
        pace.step().await;
    }
    if problems.is_empty() {
        Ok(List { rows, ignored_rows: table.ignored_rows })
    } else {
        Err(problems)
    }
}

struct RowReader<'a> {
    decimal_mark: Option<char>,
    times: time::TimeReader<'a>,
    /// Saves a checksum on nearly every row.
    last_merchant: Option<(String, Address)>,
}

impl RowReader<'_> {
    fn read(&mut self, cells: &Cells) -> Result<Owed, FileProblem> {
        let written = cells.get(Field::Merchant);
        let merchant = match &self.last_merchant {
            Some((last, merchant)) if last == written => *merchant,
            _ => {
                let merchant = read_cell(cells, Field::Merchant, address)?;
                self.last_merchant.insert((written.into(), merchant)).1
            }
        };
        let payer = read_cell(cells, Field::Payer, |cell| match address(cell)? {
            payer if payer == merchant => {
                Err((FileProblemCode::BadAddress, "is the merchant too."))
            }
            payer => Ok(payer),
        })?;
        let amount = read_cell(cells, Field::Amount, |cell| match cells.amount_is_in_units {
            true => amount::from_units(cell),
            false => amount::read(cell, self.decimal_mark),
        })?;
        let since =
            read_cell(cells, Field::OwedAt, |cell| self.times.read(cell, cells.time_is_utc))?;
        let reference = read_cell(cells, Field::Reference, reference)?;
        let hash = text::find_hash(cells.get(Field::RefundHash));
        Ok(Owed {
            row: cells.row,
            hash: hash.or_else(|| text::find_hash(&reference)),
            hash_is_from_reference: hash.is_none(),
            reference,
            merchant,
            payer,
            amount,
            since,
        })
    }
}

fn read_cell<T>(
    cells: &Cells,
    field: Field,
    read: impl FnOnce(&str) -> Result<T, Fault>,
) -> Result<T, FileProblem> {
    let (cell, name) = (cells.get(field), field.label());
    read(cell).map_err(|(code, cause)| {
        let cause = match text::tidy(cell, MAX_QUOTED_CHARS).as_str() {
            "" => format!("the {name} is empty."),
            value => format!("the {name} \"{value}\" {cause}"),
        };
        FileProblem::of_row(code, cells.row, &cause)
    })
}

fn reference(cell: &str) -> Result<String, Fault> {
    if cell.contains(char::REPLACEMENT_CHARACTER) {
        return Err((FileProblemCode::NotText, "is not in UTF-8. Save the file as \"CSV UTF-8\"."));
    }
    Ok(text::tidy(&sheet::unguarded(cell).replace(['\n', '\t'], " "), MAX_REFERENCE_CHARS))
}

/// A mistyped address would show its refund as missing, so a checksum is heeded where there is one.
fn address(cell: &str) -> Result<Address, Fault> {
    let digits = cell.strip_prefix("0x").or(cell.strip_prefix("0X")).unwrap_or(cell);
    let address = text::address(&text::join(&["0x", digits]))
        .ok_or((FileProblemCode::BadAddress, "is not an address: 0x and 40 hexadecimal digits."))?;
    let has = |case: fn(&u8) -> bool| digits.as_bytes().iter().any(case);
    let is_mixed_case = has(u8::is_ascii_lowercase) && has(u8::is_ascii_uppercase);
    if is_mixed_case && !text::checksummed(&address).ends_with(digits) {
        return Err((FileProblemCode::BadAddress, "fails its checksum: it was probably mistyped."));
    }
    Ok(address)
}
