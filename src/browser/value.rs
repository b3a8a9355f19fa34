//! JavaScript values to and from [`Json`]. Reading an outside value can throw, or never end.

use crate::refund::json::Json;
use js_sys::{Array, Function, Object, Reflect};
use serde::Serialize;
use wasm_bindgen::prelude::*;

const MAX_DEPTH: u32 = 8;
/// Errors keep these where `Object.keys` does not look.
const ERROR_FIELDS: [&str; 3] = ["code", "message", "cause"];

#[wasm_bindgen]
extern "C" {
    // Both throw on a revoked or ill-made proxy.
    #[wasm_bindgen(catch, js_namespace = Object, js_name = keys)]
    fn own_keys(value: &JsValue) -> Result<Array, JsValue>;
    #[wasm_bindgen(catch, js_namespace = Array, js_name = isArray)]
    fn is_array(value: &JsValue) -> Result<bool, JsValue>;
}

/// A property, or `undefined` if reading it throws.
pub fn get(target: &JsValue, key: &str) -> JsValue {
    // Reading from nothing is common, and too slow to leave to the exception.
    if target.is_falsy() {
        return JsValue::UNDEFINED;
    }
    Reflect::get(target, &key.into()).unwrap_or_default()
}

pub fn set(target: &JsValue, key: &str, value: &JsValue) {
    let _ = Reflect::set(target, &key.into(), value);
}

/// Calls `target[method](...arguments)`. Wallets need their `this`.
pub fn call(target: &JsValue, method: &str, arguments: &[&JsValue]) -> Result<JsValue, JsValue> {
    let (function, list) = (get(target, method).dyn_into::<Function>()?, Array::new());
    for argument in arguments {
        list.push(argument);
    }
    Reflect::apply(&function, target, &list)
}

/// For plain data: parsed JSON, stored records and checked options.
pub fn read_data(value: &JsValue) -> Json {
    read(value, MAX_DEPTH, &mut { u32::MAX }, &[])
}

/// For whatever a wallet or a shop's callback gives, which may be huge or refer to itself.
pub fn read_foreign(value: &JsValue) -> Json {
    read(value, MAX_DEPTH, &mut 2_000, &ERROR_FIELDS)
}

fn read(value: &JsValue, depth: u32, budget: &mut u32, hidden_fields: &[&str]) -> Json {
    if let Some(text) = value.as_string() {
        return Json::Text(text);
    } else if let Some(number) = value.as_f64() {
        return Json::Number(number);
    } else if let Some(flag) = value.as_bool() {
        return Json::Bool(flag);
    } else if depth == 0 || !value.is_object() {
        return Json::Null;
    }
    let is_list = is_array(value).unwrap_or(false);
    let mut json = if is_list { Json::list() } else { Json::object() };
    let keys = own_keys(value).unwrap_or_default();
    for field in hidden_fields.iter().filter(|_| !is_list) {
        keys.unshift(&(*field).into());
    }
    for key in keys.iter() {
        let Some(left) = budget.checked_sub(1) else { break };
        *budget = left;
        let item = Reflect::get(value, &key).unwrap_or_default();
        let item = read(&item, depth - 1, budget, hidden_fields);
        json = if is_list {
            json.and(item)
        } else {
            json.with(&key.as_string().unwrap_or_default(), item)
        };
    }
    json
}

pub fn write(json: &Json) -> JsValue {
    match json {
        Json::Null => JsValue::NULL,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => (*number).into(),
        Json::Text(text) => text.into(),
        Json::List(items) => {
            let list = Array::new();
            for item in items {
                list.push(&write(item));
            }
            list.into()
        }
        Json::Object(fields) => {
            let object = Object::new().into();
            for (key, value) in fields {
                set(&object, key, &write(value));
            }
            object
        }
    }
}

/// A typed value for callers: plain objects, with `null` for what is absent.
pub fn export(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_or_default()
}
