//! The browser's side of every trait, and what the wasm files export.

#[cfg(feature = "books")]
mod books;
#[cfg(feature = "status")]
mod status;
pub mod store;
pub mod value;
pub mod web;

#[cfg(feature = "refund")]
mod events;
#[cfg(feature = "refund")]
mod page;
#[cfg(feature = "refund")]
pub mod refund;
#[cfg(feature = "refund")]
mod wallets;

use crate::host::Task;
use gloo_events::{EventListener, EventListenerOptions};
use js_sys::{Function, Promise};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::EventTarget;

#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// Runs a task to its end, whether or not the promise is kept.
pub fn spawn_promise(task: Task<()>) -> Promise {
    let mut done = Function::from(JsValue::UNDEFINED);
    let promise = Promise::new(&mut |resolve, _| done = resolve);
    wasm_bindgen_futures::spawn_local(async move {
        task.await;
        let _ = done.call0(&JsValue::UNDEFINED);
    });
    promise
}

/// Listens until the result is dropped.
pub fn listen(
    target: &JsValue,
    event: &'static str,
    handler: Box<dyn Fn(&web_sys::Event)>,
) -> EventListener {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(target.unchecked_ref::<EventTarget>(), event, options, handler)
}
