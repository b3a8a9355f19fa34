//! A page as the flow's [`RefundHost`].

use super::{
    listen,
    store::IndexedDb,
    value,
    wallets::{Subscription, Wallets},
    web::Web,
};
use crate::{
    flow::{Flow, RefundHost, State},
    host::{Host, Reply, Task},
    journal::{Edit, Select, Store},
    refund::{
        json::Json,
        notice::{Code, Notice},
        status::Status,
    },
    ui::{Card, Hooks},
};
use gloo_events::EventListener;
use js_sys::Promise;
use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

pub(super) struct Page {
    pub me: Weak<Page>,
    pub flow: RefCell<Weak<Flow>>,
    pub hooks: Hooks,
    store: IndexedDb,
    pub wallets: RefCell<Wallets>,
    pub wallet_in_use: RefCell<Option<String>>,
    pub subscription: RefCell<Option<Subscription>>,
    pub card: RefCell<Option<Card>>,
    pub leave_warning: Cell<Option<EventListener>>,
}

impl Page {
    pub fn new(hooks: Hooks) -> Rc<Self> {
        Rc::new_cyclic(|me| Self {
            me: me.clone(),
            flow: RefCell::default(),
            card: RefCell::default(),
            hooks,
            store: IndexedDb::default(),
            wallets: RefCell::default(),
            wallet_in_use: RefCell::default(),
            subscription: RefCell::default(),
            leave_warning: Cell::default(),
        })
    }
}

/// Takes what a wallet or a shop's callback returned or threw, promise or not.
fn settle(call: Result<JsValue, JsValue>) -> Task<Result<Json, Json>> {
    let answer = call.map(|returned| {
        JsFuture::from(Promise::new(&mut |resolve, _| {
            let _ = resolve.call1(&JsValue::UNDEFINED, &returned);
        }))
    });
    Box::pin(async {
        let outcome = match answer {
            Ok(answer) => answer.await,
            Err(thrown) => Err(thrown),
        };
        outcome.map(|v| value::read_foreign(&v)).map_err(|thrown| value::read_foreign(&thrown))
    })
}

impl Host for Page {
    fn post(&self, url: &str, body: &Json) -> Task<Option<Reply>> {
        Web.post(url, body)
    }

    fn sleep(&self, ms: u64) -> Task<()> {
        Web.sleep(ms)
    }

    fn now_ms(&self) -> u64 {
        Web.now_ms()
    }

    fn random(&self, bound: u64) -> u64 {
        Web.random(bound)
    }
}

impl Store for Page {
    fn transact(&self, select: Select, edit: Edit) -> Task<Result<(), String>> {
        self.store.transact(select, edit)
    }
}

impl RefundHost for Page {
    fn ask_wallet(&self, wallet_id: &str, request: &Json) -> Task<Result<Json, Json>> {
        let provider = self.wallets.borrow().provider(wallet_id);
        settle(value::call(&provider, "request", &[&value::write(request)]))
    }

    fn ask_shop(&self, callback: &str, argument: &Json) -> Task<Result<Json, Json>> {
        settle(value::call(&self.hooks.0, callback, &[&value::write(argument)]))
    }

    fn spawn(&self, task: Task<()>) {
        wasm_bindgen_futures::spawn_local(task);
    }

    fn publish(&self, state: &Rc<State>) {
        self.wallet_in_use.replace(state.wallet.clone());
        let has_prompt = state.status == Status::Signing
            || state.warnings.iter().any(|warning| warning.code == Code::PromptStillOpen);
        self.leave_warning.set(has_prompt.then(|| {
            listen(&js_sys::global(), "beforeunload", Box::new(web_sys::Event::prevent_default))
        }));
        if let Some(card) = &*self.card.borrow() {
            card.render(state);
        }
        self.hooks.call("publish", &[&value::export(&**state)]);
        self.follow_wallet(state.wallet.as_deref());
    }

    fn say(&self, notice: &Notice) -> String {
        let values = Json::object().with("value", notice.value.as_str());
        let cause = notice.cause.map(|cause| self.hooks.say(cause.name(), &values));
        self.hooks.say(notice.code.name(), &values.with("cause", cause))
    }
}
