//! Amounts as people write them: `2.50`, `2,50`, `$1,234.50`, `1 234,50 USDC`. Never rounded.

use super::{
    Fault,
    FileProblemCode::{AmbiguousAmount, BadAmount},
};
use crate::refund::{amount::Amount, text};

const MARKS: [char; 2] = ['.', ','];
const NOT_AN_AMOUNT: Fault = (BadAmount, "is not an amount of USDC, such as 12.50.");

fn without_currency(cell: &str) -> &str {
    ["USDC", "usdc", "USD", "usd", "US$", "$", "+"].iter().fold(cell, |cell, sign| {
        cell.strip_prefix(sign).or(cell.strip_suffix(sign)).unwrap_or(cell).trim()
    })
}

enum Mark {
    /// The number shows which is the decimal mark.
    Shown(char),
    /// `1,234` and `1.234` can each be a thousand times the other.
    Unclear,
    Absent,
}

fn mark_in(number: &str) -> Mark {
    let Some((whole, fraction)) = number.rsplit_once(MARKS) else { return Mark::Absent };
    let (last, other) =
        if number[whole.len()..].starts_with('.') { ('.', ',') } else { (',', '.') };
    let could_be_thousands = (1..=3).contains(&whole.len()) && !whole.starts_with('0');
    if whole.contains(last) {
        Mark::Shown(other)
    } else if could_be_thousands && fraction.len() == 3 {
        Mark::Unclear
    } else {
        Mark::Shown(last)
    }
}

/// The one decimal mark that a column's other amounts show, for those that do not.
pub fn decimal_mark<'a>(
    column: impl Iterator<Item = &'a str>,
    implies_point: bool,
) -> Option<char> {
    let (mut shown, mut has_unclear_comma) = (None, false);
    for number in column.map(without_currency) {
        match mark_in(number) {
            Mark::Shown(mark) if *shown.get_or_insert(mark) != mark => return None,
            Mark::Unclear => has_unclear_comma |= number.contains(','),
            _ => {}
        }
    }
    shown.or((implies_point && !has_unclear_comma).then_some('.'))
}

/// The digits of a whole number, if any separators stand where thousands do.
fn ungrouped(whole: &str) -> Option<String> {
    let groups: Vec<&str> = whole.split(['.', ',', ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let is_regular = match groups[..] {
        // India groups by two, above the first thousand.
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && (middle.iter().all(|g| g.len() == 3) || middle.iter().all(|g| g.len() == 2))
                && last.len() == 3
        }
        _ => true,
    };
    is_regular.then(|| groups.concat())
}

/// Writes out `1.25E+01` or `1e-06` by moving the mark, so that nothing is rounded.
fn without_exponent(number: &str) -> Option<String> {
    let (mantissa, exponent) = number.split_once(['e', 'E'])?;
    let (whole, fraction) = mantissa.split_once(MARKS).unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    text::decimal(&digits)?;
    let exponent = isize::from(exponent.parse::<i8>().ok()?);
    let zeros = "0".repeat(exponent.unsigned_abs());
    let padded = [zeros.as_str(), &digits, &zeros].concat();
    let (whole, fraction) =
        padded.split_at((zeros.len() + whole.len()).checked_add_signed(exponent)?);
    Some(format!("0{whole}.{:0<1}", fraction.trim_end_matches('0')))
}

pub fn read(cell: &str, column_mark: Option<char>) -> Result<Amount, Fault> {
    let number = without_currency(cell);
    if number.starts_with(['-', '−', '(']) || number.ends_with('-') {
        return Err((BadAmount, "is negative. Write what is owed without a sign."));
    }
    let written_out = without_exponent(number);
    let number = written_out.as_deref().unwrap_or(number);
    let mark = match mark_in(number) {
        Mark::Shown(mark) => mark,
        Mark::Absent => '.',
        Mark::Unclear => column_mark.ok_or((
            AmbiguousAmount,
            "could have thousands or three decimals. Write it with two or four decimals.",
        ))?,
    };
    let (whole, fraction) = number.rsplit_once(mark).unwrap_or((number, "0"));
    if fraction.len() > 6 && fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err((BadAmount, "has more than six decimals, which USDC cannot hold."));
    }
    let whole = ungrouped(whole).ok_or(NOT_AN_AMOUNT)?;
    above_zero(Amount::from_decimal(&["0", &whole, ".", fraction].concat()).ok_or(NOT_AN_AMOUNT)?)
}

pub fn from_units(cell: &str) -> Result<Amount, Fault> {
    let fault = (BadAmount, "is not a whole number of units, such as 12500000 for 12.50 USDC.");
    above_zero(ungrouped(cell).and_then(|digits| Amount::from_units(&digits)).ok_or(fault)?)
}

fn above_zero(amount: Amount) -> Result<Amount, Fault> {
    if amount.0 == 0 { Err((BadAmount, "is zero.")) } else { Ok(amount) }
}
