//! Runs a [`Flow`] in a page: its host, the events that it hears, and the export that `js/` calls.

use super::{
    listen, spawn_promise,
    store::{self, IndexedDb},
    value,
    wallets::{Source, Subscription, Wallets},
    web::Web,
};
use crate::{
    flow::{Action, Event, Flow, RefundHost, State},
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
use gloo_timers::callback::Interval;
use js_sys::Promise;
use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::BroadcastChannel;

/// Some wallets inject late and fire no event.
const LOOK_FOR_WALLETS_EVERY_MS: u32 = 1_000;

struct Page {
    me: Weak<Page>,
    flow: RefCell<Weak<Flow>>,
    hooks: Hooks,
    store: IndexedDb,
    wallets: RefCell<Wallets>,
    wallet_in_use: RefCell<Option<String>>,
    subscription: RefCell<Option<Subscription>>,
    card: RefCell<Option<Card>>,
    leave_warning: Cell<Option<EventListener>>,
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

impl Page {
    /// Deferred, since a wallet may fire an event from inside one of our calls.
    fn tell(&self, event: Event) {
        let flow = self.flow.borrow().clone();
        self.spawn(Box::pin(async move {
            if let Some(flow) = flow.upgrade() {
                flow.handle(event);
            }
        }));
    }

    fn on(
        &self,
        target: &JsValue,
        event: &'static str,
        handler: fn(&Page, &JsValue),
    ) -> EventListener {
        let page = self.me.clone();
        let handler = move |event: &web_sys::Event| {
            if let Some(page) = page.upgrade() {
                handler(&page, event);
            }
        };
        listen(target, event, Box::new(handler))
    }

    fn follow_wallet(&self, id: Option<&str>) {
        let provider = self.wallets.borrow().provider(id.unwrap_or_default());
        if self.subscription.borrow().as_ref().is_none_or(|known| known.provider != provider) {
            let page = self.me.clone();
            let on_change = move || {
                if let Some(page) = page.upgrade() {
                    page.tell(Event::WalletChanged);
                }
            };
            self.subscription.replace(Some(Subscription::new(provider, Box::new(on_change))));
        }
    }

    fn offer_wallets(&self) {
        self.wallets.borrow_mut().add_globals();
        let wallets = self.wallets.borrow();
        let offered = wallets.offered(self.wallet_in_use.borrow().as_deref());
        self.tell(Event::Wallets(offered, wallets.given.clone()));
    }

    fn take_announcement(&self, event: &JsValue) {
        let detail = value::get(event, "detail");
        let (provider, info) = (value::get(&detail, "provider"), value::get(&detail, "info"));
        self.wallets.borrow_mut().add(provider, &info, Source::Announced);
        self.offer_wallets();
    }

    fn take_visibility(&self, _: &JsValue) {
        if value::get(&value::get(&js_sys::global(), "document"), "hidden").is_falsy() {
            self.tell(Event::Visible);
        }
    }

    fn listen_to_browser(&self, channel: Option<&BroadcastChannel>) -> Vec<EventListener> {
        let window = js_sys::global();
        let mut listeners = vec![
            self.on(&window, "eip6963:announceProvider", Self::take_announcement),
            self.on(&window, "ethereum#initialized", |page, _| page.offer_wallets()),
            self.on(&window, "visibilitychange", Self::take_visibility),
            self.on(&window, "online", Self::take_visibility),
            self.on(&window, "pageshow", |page, event| {
                if value::get(event, "persisted").is_truthy() {
                    page.tell(Event::Visible);
                }
            }),
        ];
        listeners.extend(
            channel.map(|c| self.on(c, "message", |page, _| page.tell(Event::JournalChanged))),
        );
        if let Ok(request) = web_sys::Event::new("eip6963:requestProvider") {
            let _ = value::call(&window, "dispatchEvent", &[&request]);
        }
        listeners
    }
}

/// One running refund. Freeing it releases every listener, timer and request.
#[wasm_bindgen]
pub struct Handle {
    flow: Rc<Flow>,
    page: Rc<Page>,
    channel: Option<BroadcastChannel>,
    _listeners: Vec<EventListener>,
    _wallet_search: Interval,
}

/// `hooks` holds `publish`, `say` and the shop's callbacks; for a card, also its `root`.
#[wasm_bindgen]
pub fn start(options: &JsValue, hooks: JsValue) -> Option<Handle> {
    let page = Rc::new_cyclic(|me| Page {
        me: me.clone(),
        flow: RefCell::default(),
        card: RefCell::default(),
        hooks: Hooks(hooks),
        store: IndexedDb::default(),
        wallets: RefCell::default(),
        wallet_in_use: RefCell::default(),
        subscription: RefCell::default(),
        leave_warning: Cell::default(),
    });
    let flow = Flow::start(page.clone(), &value::read_data(options))?;
    page.flow.replace(Rc::downgrade(&flow));
    let channel = BroadcastChannel::new(store::NAME).ok();
    let searching = page.clone();
    let search = move || {
        if searching.wallets.borrow().offered(None).is_empty() {
            searching.offer_wallets();
        }
    };
    Some(Handle {
        _listeners: page.listen_to_browser(channel.as_ref()),
        _wallet_search: Interval::new(LOOK_FOR_WALLETS_EVERY_MS, search),
        flow,
        page,
        channel,
    })
}

#[wasm_bindgen]
impl Handle {
    /// Nothing, if the action is not on offer.
    pub fn act(&self, action: &str, argument: &str) -> Option<Promise> {
        self.flow.act(Action::from_name(action)?, argument).map(spawn_promise)
    }

    /// Builds the card. It is a step of its own, so that the first requests need not wait for it.
    pub fn show(&self) {
        let card = Card::mount(&self.page.hooks);
        if let (Some(card), Some(state)) = (&card, self.flow.state()) {
            card.render(&state);
        }
        self.page.card.replace(card);
    }

    /// With no provider, wallets are discovered.
    pub fn provide(&self, provider: JsValue) {
        let given = self.page.wallets.borrow_mut().add(provider, &JsValue::UNDEFINED, Source::Page);
        self.page.wallets.borrow_mut().given = given;
        self.page.offer_wallets();
    }

    pub fn greet(&self, hello: &JsValue) {
        self.page.tell(Event::ShopGreeted(value::read_foreign(hello)));
    }

    pub fn lose_shop(&self) {
        self.page.tell(Event::ShopGone);
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.flow.destroy();
        self.page.card.take();
        self.page.subscription.take();
        self.page.leave_warning.take();
        if let Some(channel) = &self.channel {
            channel.close();
        }
    }
}
