//! What `books.wasm` exports. `js/history.ts` and `js/audit.ts` have checked the options.
//!
//! Long lists cross as JSON text, a slice at a time, which is several times faster than by value.

use super::{
    store, value,
    web::{self, Web},
};
use crate::{
    audit::{
        Audit,
        file::{DateOrder, TimeRules},
        report,
    },
    books::{Pace, Reader, sheet},
    history::{self, History},
    host::{Host, Reply, Task},
    refund::{json::Json, merchants::Merchants, text},
};
use js_sys::{Array, Date, Function, JSON, JsString, Promise};
use serde::Serialize;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::MessageChannel;

const SLICE: usize = 250;
const TEXT_SLICE: u32 = 1 << 16;
/// About what an audit needs for its rows, their transfers and their results.
const MEMORY_PER_FILE_BYTE: usize = 16;
/// Enough for some 10,000 records.
const HISTORY_ROOM: usize = 16 << 20;
const MAX_ROOM: usize = 512 << 20;

/// [`Web`] for long work. Answers cross as text, and a pause of no length is a message, since a
/// background tab slows timers to one a second.
struct Unthrottled;

impl Host for Unthrottled {
    fn post(&self, url: &str, body: &Json) -> Task<Option<Reply>> {
        web::post(url, body, |text| serde_json::from_str(text).ok())
    }

    fn sleep(&self, ms: u64) -> Task<()> {
        let Some(channel) = (ms == 0).then(MessageChannel::new).and_then(Result::ok) else {
            return Web.sleep(ms);
        };
        let received =
            Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
        let _ = channel.port2().post_message(&JsValue::NULL);
        Box::pin(async move {
            let _ = JsFuture::from(received).await;
            channel.port1().close();
        })
    }

    fn now_ms(&self) -> u64 {
        Web.now_ms()
    }

    fn random(&self, bound: u64) -> u64 {
        Web.random(bound)
    }
}

fn new_pace() -> Pace {
    Pace::new(Rc::new(Unthrottled))
}

fn reader(options: &Json) -> Result<Reader, JsValue> {
    Reader::from_options(Rc::new(Unthrottled), options).ok_or_else(|| "unknown network".into())
}

fn export(value: &impl Serialize) -> JsValue {
    JSON::parse(&serde_json::to_string(value).unwrap_or_default()).unwrap_or_default()
}

fn import(value: &JsValue) -> Option<Json> {
    serde_json::from_str(&JSON::stringify(value).ok()?.as_string()?).ok()
}

async fn import_text(text: JsString) -> String {
    let pace = new_pace();
    let (mut imported, mut start) = (String::with_capacity(text.length() as usize), 0);
    while start < text.length() {
        let end = start + TEXT_SLICE;
        let is_inside_a_letter = (0xdc00..0xe000).contains(&(text.char_code_at(end) as u32));
        let end = end + u32::from(is_inside_a_letter);
        imported += &String::from(text.slice(start, end));
        start = end;
        pace.breathe().await;
    }
    imported
}

/// Exports `whole`, with `items` as its field `key`.
async fn export_with<T: Serialize>(whole: &impl Serialize, key: &str, items: Vec<T>) -> JsValue {
    let (pace, list) = (new_pace(), Array::new());
    let mut items = items.into_iter();
    while items.len() > 0 {
        let slice = export(&items.by_ref().take(SLICE).collect::<Vec<T>>());
        slice.unchecked_into::<Array>().iter().for_each(|item| _ = list.push(&item));
        pace.breathe().await;
    }
    let whole = export(whole);
    value::set(&whole, key, &list);
    whole
}

async fn listed(history: &History, pace: &Pace) -> JsValue {
    let mut list = history.list(pace).await;
    let refunds = std::mem::take(&mut list.refunds);
    export_with(&list, "refunds", refunds).await
}

/// If there is anything to check, `on_stored` gets the list as stored first.
#[wasm_bindgen]
pub async fn history(options: JsValue, on_stored: Function) -> Result<JsValue, JsValue> {
    let mut history = History::new(reader(&value::read_data(&options))?);
    let pace = new_pace();
    make_room(HISTORY_ROOM);
    store::read_all(SLICE, |slice| {
        // One record that is not plain data must not hide its neighbours.
        let one_by_one =
            || Json::List(slice.iter().map(|r| import(&r).unwrap_or_default()).collect());
        let records = import(&slice).unwrap_or_else(one_by_one);
        records.items().iter().for_each(|record| history.add(record));
    })
    .await?;
    if history.needs_check() {
        let _ = on_stored.call1(&JsValue::UNDEFINED, &listed(&history, &pace).await);
        history.check(&pace).await;
    }
    Ok(listed(&history, &pace).await)
}

/// Grows the wasm's memory in one step. The allocator would do it a page at a time, and each step
/// can set off a full collection of the JavaScript heap.
fn make_room(bytes: usize) {
    let mut room = Vec::<u8>::new();
    let _ = room.try_reserve_exact(bytes);
    std::hint::black_box(room);
}

fn local_offset(as_if_utc: i64) -> i64 {
    let offset_at = |seconds: i64| {
        (Date::new(&(seconds as f64 * 1000.0).into()).get_timezone_offset() * -60.0) as i64
    };
    offset_at(as_if_utc - offset_at(as_if_utc))
}

/// Fails with the list of the file's problems.
#[wasm_bindgen]
pub async fn audit(
    options: JsValue,
    file: JsString,
    on_progress: Function,
    stop: Promise,
) -> Result<JsValue, JsValue> {
    let options = value::read_data(&options);
    make_room((file.length() as usize).saturating_mul(MEMORY_PER_FILE_BYTE).min(MAX_ROOM));
    let file = import_text(file).await;
    let is_local = options.get("timeZone").text() == "local";
    let audit = Audit {
        reader: reader(&options)?,
        merchants: Merchants::from_options(&options),
        time_rules: TimeRules {
            date_order: DateOrder::from_name(options.get("dateOrder").text()),
            utc_offset: Box::new(move |time| if is_local { local_offset(time) } else { 0 }),
        },
        on_progress: Box::new(move |progress| {
            let _ = on_progress.call1(&JsValue::UNDEFINED, &export(&progress));
        }),
    };
    let stop = Box::pin(async {
        let _ = JsFuture::from(stop).await;
    });
    let mut findings = audit.run(&file, stop).await.map_err(|problems| export(&problems))?;
    let rows = std::mem::take(&mut findings.rows);
    Ok(export_with(&findings, "rows", rows).await)
}

async fn csv(columns: &[sheet::Column], rows: Array) -> Array {
    let pace = new_pace();
    // The mark tells Excel that this is UTF-8.
    let parts = Array::of2(&"\u{feff}".into(), &sheet::write(columns, &[], true).into());
    for start in (0..rows.length()).step_by(SLICE) {
        let slice = import(&rows.slice(start, start + SLICE as u32)).unwrap_or_default();
        parts.push(&sheet::write(columns, slice.items(), false).into());
        pace.breathe().await;
    }
    parts
}

/// The file's text, in parts.
#[wasm_bindgen(js_name = historyCsv)]
pub async fn history_csv(refunds: Array) -> Array {
    csv(history::COLUMNS, refunds).await
}

#[wasm_bindgen(js_name = auditCsv)]
pub async fn audit_csv(rows: Array) -> Array {
    csv(report::COLUMNS, rows).await
}

#[wasm_bindgen(js_name = findHash)]
pub fn find_hash(text: &str) -> Option<String> {
    text::find_hash(text).map(|hash| text::hex(hash.as_slice()))
}
