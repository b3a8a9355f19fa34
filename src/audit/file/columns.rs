//! Which column holds what, by its header or JSON key.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Reference,
    Merchant,
    Payer,
    Amount,
    OwedAt,
    RefundHash,
}

use Field::{Amount, Merchant, OwedAt, Payer, Reference, RefundHash};

const FIELDS: [Field; 6] = [Reference, Merchant, Payer, Amount, OwedAt, RefundHash];

impl Field {
    pub fn label(self) -> &'static str {
        ["reference", "merchant", "payer", "amount", "date", "refund hash"][self as usize]
    }

    pub fn header(self) -> &'static str {
        ["reference", "merchant", "payer", "amount", "owed_at", "refund_hash"][self as usize]
    }

    /// The most exact first: where a file has both, "refund amount" is meant and not "amount".
    fn names(self) -> &'static str {
        match self {
            Reference => {
                "reference ref orderreference orderid ordernumber orderno order invoice id"
            }
            Merchant => "merchant merchantwallet merchantaddress from sender",
            Payer => {
                "payer payerwallet payeraddress customerwallet customeraddress to customer buyer"
            }
            Amount => {
                "refundamount amountowed owedamount refundamountunits amount amountunits units refund"
            }
            OwedAt => {
                "owedat owedsince owedon becameowed becameowedat whenitbecameowed whenowed dateowed \
                 oweddate owed since datetime timestamp date when time createdat"
            }
            RefundHash => {
                "refundhash refundtxhash refundtransactionhash refundtx refundtransaction \
                 refundreference refundref txhash transactionhash hash txid tx transaction"
            }
        }
    }
}

/// One row's cells, trimmed.
#[derive(Default)]
pub struct Cells {
    pub row: u32,
    pub amount_is_in_units: bool,
    pub time_is_utc: bool,
    cells: [String; 6],
}

impl Cells {
    pub fn get(&self, field: Field) -> &str {
        &self.cells[field as usize]
    }
}

/// Takes off what keeps a spreadsheet from turning text into a number: `="0x…"` and `'0x…`.
fn plain(cell: &str, field: Field) -> &str {
    let cell =
        cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    let cell = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell);
    // Quotes stay in a cell when a space follows the delimiter.
    let cell = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell);
    if field == Reference { cell } else { cell.trim_start_matches('\'') }
}

#[derive(Default)]
pub struct Columns {
    /// For each field, its column and how exact that column's name is.
    found: [Option<(usize, usize)>; 6],
    /// A column with the time of day, beside one with the date.
    time_of_day: Option<usize>,
    /// A field that two columns claim equally.
    pub repeated: Option<Field>,
    amount_is_in_units: bool,
    time_is_utc: bool,
}

impl Columns {
    pub fn find<'a>(headers: impl Iterator<Item = &'a str>) -> Self {
        let mut columns = Self::default();
        let (mut ties, mut date, mut time) = ([false; 6], None, None);
        for (index, header) in headers.enumerate() {
            let mut written = header.to_ascii_lowercase();
            written.retain(|c| c.is_ascii_alphanumeric());
            let suffixes = ["usdc", "usd", "utc", "optional"];
            let name =
                suffixes.iter().find_map(|end| written.strip_suffix(end)).unwrap_or(&written);
            date = date.or((name == "date").then_some(index));
            time = time.or((name == "time").then_some((index, written.ends_with("utc"))));
            for field in FIELDS {
                let Some(rank) = field.names().split(' ').position(|known| known == name) else {
                    continue;
                };
                let slot = &mut columns.found[field as usize];
                ties[field as usize] |= slot.is_some_and(|(_, best)| best == rank);
                if slot.is_none_or(|(_, best)| rank < best) {
                    (*slot, ties[field as usize]) = (Some((index, rank)), false);
                    match field {
                        Amount => columns.amount_is_in_units = name.ends_with("units"),
                        OwedAt => columns.time_is_utc = written.ends_with("utc"),
                        _ => {}
                    }
                }
            }
        }
        if let Some((index, is_utc)) =
            time.filter(|_| date.is_some() && date == columns.index(OwedAt))
        {
            columns.time_of_day = Some(index);
            columns.time_is_utc |= is_utc;
        }
        columns.repeated = FIELDS.into_iter().find(|field| ties[*field as usize]);
        columns
    }

    pub fn index(&self, field: Field) -> Option<usize> {
        self.found[field as usize].map(|(index, _)| index)
    }

    pub fn missing(&self) -> Vec<Field> {
        FIELDS.into_iter().filter(|f| *f != RefundHash && self.index(*f).is_none()).collect()
    }

    pub fn cells<'a>(&self, row: u32, cell_at: impl Fn(usize) -> Option<&'a str>) -> Cells {
        let cell =
            |index: Option<usize>, field| plain(index.and_then(&cell_at).unwrap_or(""), field);
        let mut cells = FIELDS.map(|field| String::from(cell(self.index(field), field)));
        let time_of_day = cell(self.time_of_day, OwedAt);
        if !time_of_day.is_empty() {
            cells[OwedAt as usize].extend([" ", time_of_day]);
        }
        let Self { amount_is_in_units, time_is_utc, .. } = *self;
        Cells { row, amount_is_in_units, time_is_utc, cells }
    }
}
