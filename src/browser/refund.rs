//! What `refund.wasm` exports. `js/refund.ts` has checked the options.

use super::{page::Page, spawn_promise, store, value, wallets::Source};
use crate::{
    flow::{Action, Event, Flow},
    ui::{Card, Hooks},
};
use gloo_events::EventListener;
use gloo_timers::callback::Interval;
use js_sys::Promise;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::BroadcastChannel;

/// Some wallets inject late and fire no event.
const LOOK_FOR_WALLETS_EVERY_MS: u32 = 1_000;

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
    let page = Page::new(Hooks(hooks));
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
