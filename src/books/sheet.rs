//! Writes CSV in which no cell can run as a formula.

use crate::refund::json::Json;

/// A header, and how to get its cell from a row as callers see it.
pub type Column = (&'static str, fn(&Json) -> String);

/// Spreadsheets in East Asian locales also act on the full-width forms.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

fn needs_guard(cell: &str) -> bool {
    let invisible = |c: char| c.is_whitespace() || c.is_control() || c == '\'' || c == '\u{feff}';
    cell.starts_with(['\t', '\r', '\n'])
        || cell.trim_start_matches(invisible).starts_with(FORMULA_STARTS)
}

/// Undoes the apostrophe with which [`write`] keeps a cell as text.
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(cell)
}

/// Every cell is quoted, and a shop's own text must be the first column: a spreadsheet that splits
/// at semicolons heeds quotes only there.
pub fn write(columns: &[Column], rows: &[Json], with_header: bool) -> String {
    let mut writer = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::Always)
        .terminator(csv::Terminator::CRLF)
        .from_writer(Vec::new());
    // Writing equally long records to memory cannot fail.
    if with_header {
        let _ = writer.write_record(columns.iter().map(|(header, _)| header));
    }
    for row in rows {
        let cells = columns.iter().map(|(_, cell)| cell(row));
        let _ =
            writer.write_record(cells.map(|c| if needs_guard(&c) { format!("'{c}") } else { c }));
    }
    String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default()
}

pub fn text(value: &Json) -> String {
    value.text().into()
}

pub fn number(value: &Json) -> String {
    value.integer().map(|number| number.to_string()).unwrap_or_default()
}

pub fn time(value: &Json) -> String {
    value.integer().map(iso_time).unwrap_or_default()
}

/// As in `2026-11-03T09:15:00Z`.
pub fn iso_time(seconds: u64) -> String {
    jiff::Timestamp::from_second(seconds as i64).map(|time| time.to_string()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_stays_text_and_is_read_back_as_it_was() {
        let columns: [Column; 1] = [("reference", text)];
        for cell in ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r1", "＝1", "'=1"] {
            let guarded = format!("'{cell}");
            assert_eq!(write(&columns, &[cell.into()], false), format!("\"{guarded}\"\r\n"));
            assert_eq!(unguarded(&guarded), cell);
        }
        assert_eq!(
            write(&columns, &["a;\"b\"".into()], true),
            "\"reference\"\r\n\"a;\"\"b\"\"\"\r\n"
        );
        assert_eq!(unguarded("'tis"), "'tis");
    }
}
