//! What `status.wasm` exports. `js/status.ts` has checked the options.

use super::{spawn_promise, value, web::Web};
use crate::status::Watch;
use futures_lite::future;
use js_sys::{Function, Promise};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

/// Gives the first state, or `undefined` if `txHash` holds no hash. Later ones go to `report`.
#[wasm_bindgen]
pub fn watch(options: &JsValue, report: Function, stop: Promise) -> JsValue {
    let Some(watch) = Watch::from_options(Rc::new(Web), &value::read_data(options)) else {
        return JsValue::UNDEFINED;
    };
    let first = value::export(watch.state());
    let watching = watch.run(move |state| {
        let _ = report.call1(&JsValue::UNDEFINED, &value::export(state));
    });
    let stopped = async {
        let _ = JsFuture::from(stop).await;
    };
    let _ = spawn_promise(Box::pin(future::or(stopped, watching)));
    first
}
