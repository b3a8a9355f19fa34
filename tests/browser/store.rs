//! The journal's transactions, on the browser's own IndexedDB.

use crate::js;
use usdc_refund::{
    browser::store::IndexedDb,
    host::Task,
    journal::{Select, Store},
    refund::json::Json,
};
use wasm_bindgen_test::wasm_bindgen_test;

fn record(id: &str, group: &str) -> Json {
    Json::object().with("id", id).with("group", group)
}

/// Writes the record only if its group is empty, as a claim does.
fn claim(store: &IndexedDb, id: &str, group: &str) -> Task<Result<(), String>> {
    let new = record(id, group);
    let edit = |stored: &[Json]| if stored.is_empty() { vec![new] } else { vec![] };
    store.transact(Select::Group(group.into()), Box::new(edit))
}

async fn read(store: &IndexedDb, select: Select) -> Vec<Json> {
    let (sender, receiver) = std::sync::mpsc::channel();
    let edit = move |stored: &[Json]| sender.send(stored.to_vec()).map(|()| vec![]).unwrap();
    store.transact(select, Box::new(edit)).await.unwrap();
    receiver.try_recv().unwrap()
}

#[wasm_bindgen_test]
async fn of_racing_claims_exactly_one_wins() {
    let tabs: Vec<_> = (0..8).map(|_| IndexedDb::default()).collect();
    let claims: Vec<_> =
        tabs.iter().enumerate().map(|(n, tab)| claim(tab, &format!("race {n}"), "race")).collect();
    for claim in claims {
        claim.await.unwrap();
    }
    assert_eq!(read(&tabs[0], Select::Group("race".into())).await.len(), 1);
}

#[wasm_bindgen_test]
async fn a_dropped_write_still_commits_and_comes_first() {
    let store = IndexedDb::default();
    drop(claim(&store, "dropped", "dropped group"));
    assert_eq!(
        read(&store, Select::Id("dropped".into())).await,
        [record("dropped", "dropped group")]
    );
}

#[wasm_bindgen_test]
async fn a_write_that_fails_halfway_leaves_nothing_and_names_the_cause() {
    js("(() => {
        const put = IDBObjectStore.prototype.put
        IDBObjectStore.prototype.put = function (value, key) {
            if (key !== 'second half') return put.call(this, value, key)
            IDBObjectStore.prototype.put = put
            throw new DOMException('', 'QuotaExceededError')
        }
    })()");
    let store = IndexedDb::default();
    let edit = |_: &[Json]| vec![record("first half", "halves"), record("second half", "halves")];
    let outcome = store.transact(Select::Group("halves".into()), Box::new(edit)).await;
    assert_eq!(outcome, Err("QuotaExceededError".into()));
    assert_eq!(read(&store, Select::Group("halves".into())).await, []);
}
