//! Whatever a wallet or a shop hands over is read without a throw or a hang.

use crate::js;
use usdc_refund::{browser::value, refund::json::Json};
use wasm_bindgen_test::wasm_bindgen_test;

#[wasm_bindgen_test]
fn an_errors_hidden_fields_are_read() {
    let error = js("new Error('outer', { cause: Object.assign(new Error('no'), { code: 4001 }) })");
    let json = value::read_foreign(&error);
    assert_eq!(json.get("message").text(), "outer");
    assert_eq!(json.get("cause").get("code").integer(), Some(4001));
}

#[wasm_bindgen_test]
fn a_field_that_throws_hides_no_other() {
    let json = value::read_foreign(&js("{ get data() { throw 1 }, code: 4001 }"));
    assert_eq!((json.get("code").integer(), json.get("data")), (Some(4001), &Json::Null));
}

#[wasm_bindgen_test]
fn what_is_not_data_reads_as_nothing() {
    for expression in [
        "undefined",
        "Symbol()",
        "10n ** 30n",
        "() => '0x1'",
        "(() => { const { proxy, revoke } = Proxy.revocable({}, {}); revoke(); return proxy })()",
        "new Proxy({}, { ownKeys() { throw 1 }, get() { throw 1 } })",
        "new Array(2 ** 32 - 1)",
    ] {
        let json = value::read_foreign(&js(expression));
        let is_empty = json.is_null() || json == Json::object() || json == Json::list();
        assert!(is_empty, "{expression} gave {json:?}");
    }
}

#[wasm_bindgen_test]
fn endless_values_are_cut_short() {
    fn size(json: &Json) -> usize {
        1 + match json {
            Json::List(items) => items.iter().map(size).sum(),
            Json::Object(fields) => fields.iter().map(|(_, value)| size(value)).sum(),
            _ => 0,
        }
    }
    for expression in [
        "(() => { const a = {}; for (const key of 'abcdefghij') a[key] = a; return a })()",
        "(function more() { return new Proxy({}, { get: more }) })()",
        "Array(100000).fill(1)",
    ] {
        let size = size(&value::read_foreign(&js(expression)));
        assert!((100..=2_001).contains(&size), "{expression} gave {size} values");
    }
}

#[wasm_bindgen_test]
fn data_survives_the_crossing() {
    let json = Json::object()
        .with("text", "naïve \u{1f4b8} \"\\")
        .with("list", Json::list().and(true).and(Json::Null).and((1u64 << 53) - 1));
    assert_eq!(value::read_data(&value::write(&json)), json);
}
