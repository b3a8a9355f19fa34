//! Dates and times as people and programs write them. Day and month are never guessed.

use super::{
    Fault,
    FileProblemCode::{AmbiguousDate, BadDate},
};
use crate::refund::text;
use jiff::{
    Timestamp,
    civil::{Date, Time},
    fmt::strtime::BrokenDownTime,
    tz::Offset,
};

const DAY: i64 = 86_400;
/// 2023-01-01, some months before Base's first block, and 2100-01-01.
const PLAUSIBLE: std::ops::Range<i64> = 1_672_531_200..4_102_444_800;
/// Spreadsheets count days from 1899-12-30.
const SERIAL_OF_1970: f64 = 25_569.0;
const NOT_A_DATE: Fault = (BadDate, "is not a date, such as 2026-11-03 or 2026-11-03T09:15:00Z.");

const YEAR_FIRST: [&str; 5] = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%Y%m%d"];
const NAMED_MONTH: [&str; 10] = [
    "%d %B %Y",
    "%d %b %Y",
    "%d %B, %Y",
    "%d %b, %Y",
    "%d-%b-%Y",
    "%d/%b/%Y",
    "%B %d, %Y",
    "%b %d, %Y",
    "%B %d %Y",
    "%b %d %Y",
];
const CLOCKS: [&str; 5] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M", "%H%M%S"];
const OFFSETS: [&str; 3] = ["%:z", "%z", "%:::z"];

crate::named_enum! {
    DateOrder {
        DayFirst = "day-first",
        MonthFirst = "month-first",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Exact,
    /// A time of day, in a zone that the file does not name.
    NoZone,
    /// A date alone.
    Day,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// Unix seconds.
    pub time: u64,
    pub precision: Precision,
    /// As it was written, which `time` no longer shows in another zone.
    pub date_alone: Option<Date>,
}

pub struct TimeRules {
    /// For `01/02/2026`, where no other row shows it.
    pub date_order: Option<DateOrder>,
    /// How many seconds the zone of a time without one is ahead of UTC, at that time.
    pub utc_offset: Box<dyn Fn(i64) -> i64>,
}

pub struct TimeReader<'a> {
    rules: &'a TimeRules,
    /// The orders that the column shows, without dots and with. One says nothing of the other.
    shown: [Vec<DateOrder>; 2],
}

/// The first two numbers of `03/11/2026` or `03-11-26`, and what parts them.
fn leading_pair(cell: &str) -> Option<(u64, u64, char)> {
    let end = cell.bytes().take(3).position(|byte| matches!(byte, b'/' | b'-' | b'.'))?;
    let separator = char::from(cell.as_bytes()[end]);
    let (second, _) = cell[end + 1..].split_once(separator)?;
    Some((text::decimal(&cell[..end])?, text::decimal(second.trim())?, separator))
}

fn order_shown(first: u64, second: u64) -> Option<DateOrder> {
    match (first, second) {
        (13.., _) => Some(DateOrder::DayFirst),
        (_, 13..) => Some(DateOrder::MonthFirst),
        _ => None,
    }
}

/// The first of the formats that fits the start of the text, and the text after it.
fn parse_start<'a>(formats: &[&str], text: &'a str) -> Option<(BrokenDownTime, &'a str)> {
    formats.iter().find_map(|format| {
        let (parsed, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
        Some((parsed, text.get(length..)?))
    })
}

fn without_weekday(cell: &str) -> &str {
    let starts_with_a_word = cell.starts_with(char::is_alphabetic);
    let weekday = starts_with_a_word.then(|| parse_start(&["%A", "%a"], cell)).flatten();
    weekday.map_or(cell, |(_, rest)| rest.trim_start_matches([',', '.', ' ']))
}

/// Seconds ahead of UTC, or `None` if the text names no zone.
fn read_zone(zone: &str) -> Result<Option<i64>, Fault> {
    // JavaScript adds the zone's name in brackets.
    let zone = zone.split(['(', '[']).next().unwrap_or_default().trim();
    let offset = ["UTC", "GMT", "Z", "utc", "z"].iter().find_map(|name| zone.strip_prefix(name));
    match offset.unwrap_or(zone).trim().trim_end_matches(" UTC") {
        "" => Ok(offset.map(|_| 0)),
        offset => match parse_start(&OFFSETS, offset) {
            Some((parsed, "")) => Ok(parsed.offset().map(|offset| offset.seconds().into())),
            _ => Err((BadDate, "ends in something that is not UTC or an offset such as +01:00.")),
        },
    }
}

/// Unix seconds or milliseconds, or a spreadsheet's count of days.
fn read_number(cell: &str) -> Option<(i64, Precision)> {
    let (whole, fraction) = cell.split_once(['.', ',']).unwrap_or((cell, "0"));
    let (number, part) = (text::decimal(whole)?, text::decimal(fraction)?);
    match whole.len() {
        10 => Some((number as i64, Precision::Exact)),
        13 => Some((number as i64 / 1000, Precision::Exact)),
        5 => {
            let days = format!("{whole}.{fraction}").parse::<f64>().ok()? - SERIAL_OF_1970;
            let precision = if part == 0 { Precision::Day } else { Precision::NoZone };
            Some(((days * DAY as f64).round() as i64, precision))
        }
        _ => None,
    }
}

impl<'a> TimeReader<'a> {
    pub fn new<'b>(rules: &'a TimeRules, column: impl Iterator<Item = &'b str>) -> Self {
        let mut shown: [Vec<DateOrder>; 2] = Default::default();
        for (first, second, separator) in column.filter_map(leading_pair) {
            let orders = &mut shown[usize::from(separator == '.')];
            orders.extend(order_shown(first, second).filter(|order| !orders.contains(order)));
        }
        Self { rules, shown }
    }

    fn column_order(&self, separator: char) -> Option<DateOrder> {
        let is_dotted = separator == '.';
        match self.shown[usize::from(is_dotted)][..] {
            [only] => Some(only),
            // Where dates have dots, the day comes first.
            [] if is_dotted => self.rules.date_order.or(Some(DateOrder::DayFirst)),
            _ => self.rules.date_order,
        }
    }

    pub fn read(&self, cell: &str, is_utc: bool) -> Result<Moment, Fault> {
        let (mut time, mut precision) = match read_number(cell) {
            Some(number) => number,
            None => self.read_text(&cell.replace(['\u{a0}', '\u{202f}'], " "))?,
        };
        let date_alone =
            (Timestamp::from_second(time).ok().filter(|_| precision == Precision::Day))
                .map(|midnight| Offset::UTC.to_datetime(midnight).date());
        if is_utc && precision == Precision::NoZone {
            precision = Precision::Exact;
        } else if !is_utc && precision != Precision::Exact {
            time -= (self.rules.utc_offset)(time);
        }
        if !PLAUSIBLE.contains(&time) {
            return Err((BadDate, "is before Base existed, or far in the future."));
        }
        Ok(Moment { time: time as u64, precision, date_alone })
    }

    fn read_text(&self, cell: &str) -> Result<(i64, Precision), Fault> {
        let (date, rest) = self.read_date(without_weekday(cell))?;
        let rest = rest.trim_start_matches(['T', 't', ',', ' ']).trim_start_matches("at ");
        let (time, zone, precision) = match parse_start(&CLOCKS, rest) {
            Some((clock, zone)) => {
                (clock.to_time().map_err(|_| NOT_A_DATE)?, zone, Precision::NoZone)
            }
            None if rest.is_empty() => (Time::midnight(), "", Precision::Day),
            None => return Err(NOT_A_DATE),
        };
        let as_utc = Offset::UTC.to_timestamp(date.to_datetime(time)).map_err(|_| NOT_A_DATE)?;
        Ok(match read_zone(zone)? {
            Some(offset) => (as_utc.as_second() - offset, Precision::Exact),
            // A spreadsheet writes a bare date as midnight.
            None if time == Time::midnight() => (as_utc.as_second(), Precision::Day),
            None => (as_utc.as_second(), precision),
        })
    }

    fn read_date<'b>(&self, cell: &'b str) -> Result<(Date, &'b str), Fault> {
        let parsed = if let Some((first, second, separator)) = leading_pair(cell) {
            let either = (first == second).then_some(DateOrder::DayFirst);
            let (a, b) =
                match order_shown(first, second).or(self.column_order(separator)).or(either) {
                    Some(DateOrder::DayFirst) => ("%d", "%m"),
                    Some(DateOrder::MonthFirst) => ("%m", "%d"),
                    None => {
                        let cause =
                            "could have the day or the month first, and no other row shows which.";
                        return Err((AmbiguousDate, cause));
                    }
                };
            parse_start(&[&format!("{a}{separator} {b}{separator} %Y")], cell)
        } else if cell.bytes().take(4).all(|byte| byte.is_ascii_digit()) {
            parse_start(&YEAR_FIRST, cell)
        } else {
            parse_start(&NAMED_MONTH, cell)
        };
        let (mut date, rest) = parsed.ok_or(NOT_A_DATE)?;
        let year = date.year().map(|year| if year < 100 { year + 2000 } else { year });
        let date = date.set_year(year).and_then(|()| date.to_date()).map_err(|_| NOT_A_DATE)?;
        Ok((date, rest))
    }
}
