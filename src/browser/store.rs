//! The journal's [`Store`] on IndexedDB.

use super::{value, web::Web};
use crate::{
    host::{REQUEST_DEADLINE_MS, Task, within},
    journal::{Edit, Select, Store},
    refund::json::Json,
};
use js_sys::{Function, Promise};
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    BroadcastChannel, IdbDatabase, IdbFactory, IdbObjectStore, IdbRequest, IdbTransaction,
};

/// Names the database, and the channel on which tabs announce a write.
pub const NAME: &str = "usdc-refund";
const RECORDS: &str = "refunds";
const BY_GROUP: &str = "group";

#[wasm_bindgen]
extern "C" {
    // web-sys keeps `durability` behind its unstable flag.
    type DurableDatabase;
    #[wasm_bindgen(catch, method)]
    fn transaction(
        this: &DurableDatabase,
        store: &str,
        mode: &str,
        options: &JsValue,
    ) -> Result<IdbTransaction, JsValue>;
}

/// Each transaction opens a connection of its own, so none can go stale or block an upgrade.
#[derive(Default)]
pub struct IndexedDb {
    /// The transaction before, which the next one waits for.
    last: RefCell<Option<Promise>>,
}

/// Settles when `target` fires one of the two events.
fn outcome(target: &JsValue, success: &str, failure: &str) -> JsFuture {
    JsFuture::from(Promise::new(&mut |resolve: Function, reject: Function| {
        value::set(target, success, &resolve);
        value::set(target, failure, &reject);
    }))
}

async fn result_of(request: IdbRequest) -> Result<JsValue, JsValue> {
    outcome(&request, "onsuccess", "onerror").await.map_err(|_| value::get(&request, "error"))?;
    request.result()
}

type Upgrade = Closure<dyn FnMut()>;

fn open() -> Result<(IdbRequest, Upgrade), JsValue> {
    let factory: IdbFactory = value::get(&js_sys::global(), "indexedDB").unchecked_into();
    let request: IdbRequest = factory.open_with_u32(NAME, 1)?.into();
    let opening = request.clone();
    let create = Upgrade::new(move || {
        let database: IdbDatabase = value::get(&opening, "result").unchecked_into();
        if let Ok(records) = database.create_object_store(RECORDS) {
            let _ = records.create_index_with_str(BY_GROUP, BY_GROUP);
        }
    });
    value::set(&request, "onupgradeneeded", create.as_ref());
    Ok((request, create))
}

fn put_all(records: &IdbObjectStore, changed: &[Json]) -> Result<(), JsValue> {
    for record in changed {
        records.put_with_key(&value::write(record), &record.get("id").text().into())?;
    }
    Ok(())
}

async fn transact(select: Select, edit: Edit) -> Result<(), JsValue> {
    let (request, _create) = open()?;
    let database: IdbDatabase = result_of(request).await?.unchecked_into();
    let options = value::write(&Json::object().with("durability", "strict"));
    let transaction =
        database.unchecked_ref::<DurableDatabase>().transaction(RECORDS, "readwrite", &options);
    // Takes effect once the transaction has ended.
    database.close();
    let transaction = transaction?;
    let records = transaction.object_store(RECORDS)?;
    let ended = outcome(&transaction, "oncomplete", "onabort");
    let request = match select {
        Select::Id(id) => records.get_all_with_key(&id.into()),
        Select::Group(key) => records.index(BY_GROUP)?.get_all_with_key(&key.into()),
    };
    // This resumes in a microtask of the request's event, while the transaction is still active.
    let changed = edit(value::read_data(&result_of(request?).await?).items());
    if let Err(error) = put_all(&records, &changed) {
        let _ = transaction.abort();
        return Err(error);
    }
    ended.await.map_err(|_| value::get(&transaction, "error"))?;
    if !changed.is_empty()
        && let Ok(channel) = BroadcastChannel::new(NAME)
    {
        let _ = channel.post_message(&JsValue::NULL);
        channel.close();
    }
    Ok(())
}

/// Every record, unconverted, in a transaction that cannot write. All slices are asked for at once,
/// so that the browser reads the next while `take` works on one.
#[cfg(feature = "books")]
pub async fn read_all(slice: usize, mut take: impl FnMut(js_sys::Array)) -> Result<(), JsValue> {
    let (request, _create) = open()?;
    let database: IdbDatabase = result_of(request).await?.unchecked_into();
    let transaction = database.transaction_with_str(RECORDS);
    database.close();
    let records = transaction?.object_store(RECORDS)?;
    let keys: js_sys::Array = result_of(records.get_all_keys()?).await?.unchecked_into();
    let mut slices = Vec::new();
    for first in (0..keys.length()).step_by(slice) {
        let rest = web_sys::IdbKeyRange::lower_bound(&keys.get(first))?;
        let request = records.get_all_with_key_and_limit(&rest, slice as u32)?;
        slices.push((outcome(&request, "onsuccess", "onerror"), request));
    }
    for (arrived, request) in slices {
        arrived.await.map_err(|_| value::get(&request, "error"))?;
        take(request.result()?.unchecked_into());
    }
    Ok(())
}

impl Store for IndexedDb {
    fn transact(&self, select: Select, edit: Edit) -> Task<Result<(), String>> {
        let before = self.last.take();
        let failure = Rc::new(RefCell::new(None));
        let noted = failure.clone();
        let done = super::spawn_promise(Box::pin(async move {
            if let Some(before) = before {
                // One that hangs must not hold up all later ones.
                within(&Web, REQUEST_DEADLINE_MS, Box::pin(JsFuture::from(before))).await;
            }
            if let Err(error) = transact(select, edit).await {
                let name = value::get(&error, "name").as_string();
                noted.replace(Some(name.unwrap_or_else(|| "AbortError".into())));
            }
        }));
        self.last.replace(Some(done.clone()));
        Box::pin(async move {
            let _ = JsFuture::from(done).await;
            failure.take().map_or(Ok(()), Err)
        })
    }
}
