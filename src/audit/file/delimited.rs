//! CSV as spreadsheets save it: any common delimiter, a title above the header, totals below.

use super::{
    FileProblem, FileProblemCode, Table,
    columns::{Cells, Columns, Field},
};
use crate::{books::Pace, refund::text};
use csv::StringRecord;

const DELIMITERS: [u8; 4] = *b",;\t|";
const TOTALS: [&str; 4] = ["total", "totals", "subtotal", "sum"];
const MAX_ROWS_ABOVE_HEADER: usize = 50;
/// Bounds the search for the header in a file that has none.
const MAX_BYTES_ABOVE_HEADER: usize = 100_000;

/// Numbers records as a spreadsheet does, which counts the blank lines that `csv` passes over.
struct Rows<'a> {
    file: &'a [u8],
    reader: csv::Reader<&'a [u8]>,
    record: StringRecord,
    number: u32,
}

impl<'a> Rows<'a> {
    fn new(file: &'a [u8], delimiter: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(file);
        Self { file, reader, record: StringRecord::new(), number: 0 }
    }

    fn advance(&mut self) -> bool {
        let start = self.reader.position().byte() as usize;
        let gap = self.file.iter().enumerate().skip(start).take_while(|(_, b)| b"\r\n".contains(b));
        let ends_a_crlf = |at: usize| at > 0 && self.file[at - 1..=at] == *b"\r\n";
        self.number += 1 + gap.filter(|(at, _)| !ends_a_crlf(*at)).count() as u32;
        // Text in memory, with rows of any length, leaves the reader nothing to fail on.
        self.reader.read_record(&mut self.record).unwrap_or(false)
    }
}

struct Header {
    delimiter: u8,
    row: u32,
    record: StringRecord,
    columns: Columns,
}

/// The row, under whichever delimiter, that names the most of the needed columns.
fn find_header(file: &[u8]) -> Result<Header, FileProblem> {
    let mut best: Option<Header> = None;
    for delimiter in DELIMITERS {
        let mut rows = Rows::new(&file[..file.len().min(MAX_BYTES_ABOVE_HEADER)], delimiter);
        for _ in 0..MAX_ROWS_ABOVE_HEADER {
            if !rows.advance() {
                break;
            }
            let columns = Columns::find(rows.record.iter());
            let to_beat = best.as_ref().map_or(4, |best| best.columns.missing().len());
            if columns.missing().len() < to_beat {
                let (row, record) = (rows.number, rows.record.clone());
                best = Some(Header { delimiter, row, record, columns });
            }
        }
    }
    let expected = "reference, merchant, payer, amount, owed_at and, if you have it, refund_hash";
    let header = best.ok_or_else(|| {
        let message = format!("No header row was found. It should name the columns {expected}.");
        FileProblem::of_file(FileProblemCode::BadHeader, message)
    })?;
    let missing: Vec<_> = header.columns.missing().iter().map(|field| field.header()).collect();
    let cause = match header.columns.repeated {
        Some(field) => format!("two columns are named for the {}. Rename one.", field.label()),
        None if missing.is_empty() => return Ok(header),
        None => format!("the header lacks {}. It should name {expected}.", missing.join(" and ")),
    };
    Err(FileProblem::of_row(FileProblemCode::BadHeader, header.row, &cause))
}

fn holds_an_address(text: &str) -> bool {
    text.as_bytes().split(|byte| !byte.is_ascii_hexdigit()).any(|run| run.len() == 40)
}

/// A total or a remark. A row with an amount but no wallets is a refund with gaps, not one of these.
fn is_not_a_refund(record: &StringRecord, cells: &Cells) -> bool {
    let mut filled = record.iter().map(str::trim).filter(|cell| !cell.is_empty());
    let first = filled.next().unwrap_or_default();
    let is_alone = filled.next().is_none();
    let is_total =
        first.split([' ', ':']).any(|word| TOTALS.contains(&&*word.to_ascii_lowercase()))
            && [Field::Merchant, Field::Payer, Field::OwedAt]
                .iter()
                .all(|field| ["", first].contains(&cells.get(*field)));
    !record.iter().any(holds_an_address) && (is_alone || is_total)
}

/// Finds what would silently shift a row's cells or swallow the rows below it.
fn check_shape(record: &StringRecord, header: &Header) -> Result<(), &'static str> {
    let swallowed_a_row = |cell: &str| {
        let is_a_row = |line: &str| {
            line.split(char::from(header.delimiter)).filter(|part| holds_an_address(part)).count()
                > 1
        };
        cell.contains(['\n', '\r']) && cell.split(['\n', '\r']).any(is_a_row)
    };
    if record.iter().any(swallowed_a_row) {
        return Err("a quotation mark is opened and not closed.");
    }
    let amount = header.columns.index(Field::Amount).unwrap_or_default();
    let is_digits = |index| record.get(index).and_then(|cell| text::decimal(cell.trim())).is_some();
    let has_extra = record.iter().skip(header.record.len()).any(|cell| !cell.trim().is_empty());
    let is_split = record.len() > header.record.len() && is_digits(amount) && is_digits(amount + 1);
    if has_extra || (is_split && header.delimiter == b',') {
        return Err(
            "it has more cells than the header. Put quotes around a value with a comma in it.",
        );
    }
    Ok(())
}

pub async fn read(file: &str, pace: &Pace) -> Result<Table, FileProblem> {
    let header = find_header(file.as_bytes())?;
    let mut table = Table { implies_decimal_point: header.delimiter == b',', ..Table::default() };
    let mut rows = Rows::new(file.as_bytes(), header.delimiter);
    while rows.advance() {
        pace.step().await;
        let (record, row) = (&rows.record, rows.number);
        let is_blank = record.iter().all(|cell| cell.trim_matches([' ', '\t', '\x1a']).is_empty());
        if row <= header.row || is_blank || *record == header.record {
            continue;
        }
        let cells = header.columns.cells(row, |index| record.get(index));
        if is_not_a_refund(record, &cells) {
            table.ignored_rows.push(row);
        } else {
            check_shape(record, &header)
                .map_err(|cause| FileProblem::of_row(FileProblemCode::BadRow, row, cause))?;
            table.rows.push(cells);
        }
        table.check_length()?;
    }
    Ok(table)
}
