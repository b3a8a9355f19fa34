//! The browser layer, in real browsers: `npm test -- wasm`.
#![cfg(all(target_arch = "wasm32", feature = "refund"))]

mod card;
mod store;
mod values;

use wasm_bindgen::JsValue;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

fn js(expression: &str) -> JsValue {
    js_sys::eval(&format!("({expression})")).unwrap()
}
