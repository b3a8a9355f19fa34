//! Passes on to the flow what the browser, wallets and other tabs announce.

use super::{
    listen,
    page::Page,
    value,
    wallets::{Source, Subscription},
};
use crate::flow::{Event, RefundHost};
use gloo_events::EventListener;
use wasm_bindgen::JsValue;
use web_sys::BroadcastChannel;

impl Page {
    /// Deferred, since a wallet may fire an event from inside one of our calls.
    pub(super) fn tell(&self, event: Event) {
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

    pub(super) fn follow_wallet(&self, id: Option<&str>) {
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

    pub(super) fn offer_wallets(&self) {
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

    pub(super) fn listen_to_browser(
        &self,
        channel: Option<&BroadcastChannel>,
    ) -> Vec<EventListener> {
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
