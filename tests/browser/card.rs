//! Whole refunds through the card, against the sandbox that `scripts/test.ts` starts.

use crate::js;
use alloy_primitives::Address;
use gloo_timers::future::TimeoutFuture;
use std::rc::Rc;
use usdc_refund::{
    browser::{
        refund::{Handle, start},
        value,
        web::Web,
    },
    chain::calls,
    host,
    refund::{erc20, json::Json, text},
};
use wasm_bindgen::prelude::*;
use wasm_bindgen_test::wasm_bindgen_test;
use web_sys::Element;

fn sandbox_url() -> &'static str {
    option_env!("SANDBOX_URL").unwrap_or_else(|| panic!("run these with `npm test -- wasm`"))
}

async fn post(path: &str, body: Json) -> Json {
    host::post(&Web, &format!("{}{path}", sandbox_url()), &body).await.unwrap().1
}

struct Order {
    merchant: Address,
    payer: Address,
    token: String,
}

impl Order {
    async fn new(seed: u8) -> Self {
        // Two browsers share the chain, so each needs its own accounts.
        let random = || Address::left_padding_from(&js_sys::Math::random().to_be_bytes());
        let (mut merchant, payer) = (random(), random());
        merchant[0] = seed;
        post("/sandbox/fund", Json::object().with("address", &merchant).with("amount", "9000000"))
            .await;
        let terms = Json::object().with("merchant", &merchant).with("payer", &payer);
        let signed = post("/sandbox/token", terms.with("amount", "2500000")).await;
        Self { merchant, payer, token: signed.get("refund_token").text().into() }
    }

    async fn payer_balance(&self) -> Option<u64> {
        let call = Json::object()
            .with("to", "0x036CbD53842c5426634e7929541eC2318f3dCF7e")
            .with("data", erc20::calldata(erc20::BALANCE_OF, &[self.payer.into_word()]));
        erc20::word(post("/rpc", calls::simulate(call).with("id", 1)).await.get("result"), 0)
    }

    /// Sends through anvil, which signs for any account. `answer` turns the hash into the reply.
    fn wallet(&self, answer: &str) -> JsValue {
        js(&format!(
            "{{ async request({{ method, params }}) {{
                if (method.endsWith('ccounts')) return ['{merchant}']
                const {{ anvil_url }} = await (await fetch('{sandbox}/sandbox')).json()
                const body = JSON.stringify({{ jsonrpc: '2.0', id: 1, method, params: params ?? [] }})
                const init = {{ method: 'POST', headers: {{ 'content-type': 'application/json' }}, body }}
                const {{ result: hash }} = await (await fetch(anvil_url, init)).json()
                if (method !== 'eth_sendTransaction') return hash
                {answer}
            }} }}",
            merchant = self.merchant,
            sandbox = sandbox_url(),
        ))
    }
}

/// A card whose wording is its keys.
struct Card {
    hooks: JsValue,
    handle: Rc<Handle>,
}

impl Card {
    fn mount(token: &str, reference: &str) -> Self {
        let hooks = js("{
            root: document.body.appendChild(document.createElement('div')).attachShadow({ mode: 'open' }),
            say: (key, values) => `${key} ${values?.name ?? ''}`.trim(),
            publish(state) { this.state = state },
        }");
        let options = Json::object()
            .with("network", "sandbox")
            .with("sandboxApiUrl", sandbox_url())
            .with("reference", reference)
            .with("token", token);
        let handle = Rc::new(start(&value::write(&options), hooks.clone()).unwrap());
        let acting = Rc::downgrade(&handle);
        let act = move |action: String, argument: String| {
            acting.upgrade().unwrap().act(&action, &argument);
        };
        value::set(&hooks, "act", &Closure::<dyn Fn(String, String)>::new(act).into_js_value());
        handle.show();
        Self { hooks, handle }
    }

    fn part(&self, name: &str) -> Element {
        let selector = format!("[part={name}]").into();
        value::call(&value::get(&self.hooks, "root"), "querySelector", &[&selector]).unwrap().into()
    }

    fn text(&self, part: &str) -> String {
        self.part(part).text_content().unwrap()
    }

    fn click(&self, part: &str) {
        value::call(&self.part(part), "click", &[]).unwrap();
    }

    async fn shows(&self, message: &str) {
        for _ in 0..1200 {
            if self.text("message") == message {
                return;
            }
            TimeoutFuture::new(50).await;
        }
        panic!("expected {message}, found {}", self.text("message"));
    }
}

#[wasm_bindgen_test]
async fn a_double_click_pays_the_shown_terms_once_and_a_reload_remembers() {
    let order = Order::new(1).await;
    let card = Card::mount(&order.token, "<b>Order</b>\u{202e} 7");
    card.handle.provide(order.wallet("return hash"));
    card.shows("ready").await;
    assert_eq!(card.text("payer"), text::checksummed(&order.payer));
    assert_eq!(card.text("amount"), "2.50 USDC");
    assert_eq!(card.text("reference"), "<b>Order</b> 7");
    card.click("send");
    card.click("send");
    card.shows("refunded_on_chain").await;
    assert_eq!(order.payer_balance().await, Some(2_500_000));

    let hash = card.text("hash");
    drop(card);
    let reloaded = Card::mount(&order.token, "");
    reloaded.shows("refunded_on_chain").await;
    assert_eq!(reloaded.text("hash"), hash);
    assert!(reloaded.handle.act("send", "").is_none());
}

#[wasm_bindgen_test]
async fn a_refusal_from_a_wallet_that_sent_ends_refunded_in_both_cards() {
    let order = Order::new(2).await;
    let (card, other) = (Card::mount(&order.token, ""), Card::mount(&order.token, ""));
    card.handle.provide(order.wallet("throw { code: 4001 }"));
    card.shows("ready").await;
    card.click("send");
    card.shows("refunded_on_chain").await;
    other.shows("refunded_on_chain").await;
    assert_eq!(order.payer_balance().await, Some(2_500_000));
}

#[wasm_bindgen_test]
async fn a_late_wallet_is_offered_beside_one_that_throws() {
    let order = Order::new(3).await;
    let card = Card::mount(&order.token, "");
    card.shows("wallet_missing").await;
    let announce =
        js("(provider, name) => dispatchEvent(new CustomEvent('eip6963:announceProvider', {
        detail: { provider, info: { name, icon: 'javascript:alert(1)' } },
    }))");
    let announce = announce.unchecked_ref::<js_sys::Function>();
    let broken = js("new Proxy({}, { get() { throw new TypeError() } })");
    announce.call2(&JsValue::NULL, &broken, &"Broken".into()).unwrap();
    announce.call2(&JsValue::NULL, &order.wallet("return hash"), &"Late".into()).unwrap();
    card.shows("wallet_disconnected").await;
    assert_eq!(card.text("wallets"), "connect Late");
    assert!(card.part("wallet-icon").is_null());
    card.click("connect");
    card.shows("ready").await;
}

#[wasm_bindgen_test]
async fn a_capability_is_refused_and_destroying_removes_the_card() {
    let card = Card::mount("p2s2.secret", "");
    assert_eq!(card.text("message"), "token_is_capability");
    let root = value::get(&card.hooks, "root");
    drop(card);
    assert_eq!(value::get(&root, "childElementCount"), 0);
}
