//! A JSON list of objects: bare, as the one list in an object, or one object to a line.

use super::{FileProblem, FileProblemCode, Table, columns::Columns};
use crate::books::Pace;
use serde_json::{StreamDeserializer, de::StrRead, value::RawValue};
use std::collections::BTreeMap;

/// Values stay as written, so that no amount passes through a float.
type Object<'a> = BTreeMap<String, &'a RawValue>;

/// A CSV's title may begin with a bracket too.
pub fn is_json(start: &str) -> bool {
    let opens_list = |rest: &str| rest.trim_start().starts_with(['{', '[', ']', '"']);
    start.starts_with('{') || start.strip_prefix('[').is_some_and(opens_list)
}

fn values(text: &str) -> StreamDeserializer<'_, StrRead<'_>, &RawValue> {
    serde_json::Deserializer::from_str(text).into_iter()
}

/// Takes a list apart an item at a time, since a long one would hold up the page. `None` if it is
/// empty or not valid.
async fn split_list<'a>(list: &'a str, pace: &Pace) -> Option<Vec<&'a RawValue>> {
    let (mut items, mut rest) = (Vec::new(), list.trim().strip_prefix('[')?);
    loop {
        let mut stream = values(rest);
        items.push(stream.next()?.ok()?);
        match rest[stream.byte_offset()..].trim_start() {
            "]" => return Some(items),
            more => rest = more.strip_prefix(',')?,
        }
        pace.step().await;
    }
}

async fn items<'a>(file: &'a str, pace: &Pace) -> serde_json::Result<Vec<&'a RawValue>> {
    let mut list = file;
    if file.trim_start().starts_with('{') {
        let mut lines = Vec::new();
        for line in values(file) {
            lines.push(line?);
            pace.step().await;
        }
        let [only] = lines[..] else { return Ok(lines) };
        pace.breathe().await;
        let object: Object = serde_json::from_str(only.get())?;
        let lists: Vec<_> = object.values().filter(|value| value.get().starts_with('[')).collect();
        let is_a_refund = Columns::find(object.keys().map(String::as_str)).missing().is_empty();
        let ([inner], false) = (&lists[..], is_a_refund) else { return Ok(lines) };
        list = inner.get();
    }
    // The parser says what is wrong, and where.
    split_list(list, pace).await.map_or_else(|| serde_json::from_str(list), Ok)
}

fn cell(value: &RawValue) -> String {
    match value.get() {
        "null" => String::new(),
        text if text.starts_with('"') => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
        other => other.into(),
    }
}

pub async fn read(file: &str, pace: &Pace) -> Result<Table, FileProblem> {
    let items = items(file, pace).await.map_err(|error| {
        FileProblem::of_file(FileProblemCode::BadJson, format!("The JSON is not valid: {error}."))
    })?;
    let mut table = Table { implies_decimal_point: true, ..Table::default() };
    let (mut keys, mut columns) = (Vec::new(), Columns::default());
    for (row, item) in (1..).zip(items) {
        pace.step().await;
        let bad = |cause: &str| FileProblem::of_row(FileProblemCode::BadRow, row, cause);
        let object: Object = serde_json::from_str(item.get()).map_err(|_| {
            bad("it is not an object with reference, merchant, payer, amount and owed_at.")
        })?;
        if !object.keys().eq(&keys) {
            columns = Columns::find(object.keys().map(String::as_str));
            keys = object.keys().cloned().collect();
        }
        if let Some(field) = columns.repeated {
            return Err(bad(&format!("two keys are named for the {}.", field.label())));
        }
        let values: Vec<String> = object.values().map(|value| cell(value)).collect();
        table.rows.push(columns.cells(row, |index| values.get(index).map(String::as_str)));
        table.check_length()?;
    }
    Ok(table)
}
