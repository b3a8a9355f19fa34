//! Finds injected wallets: by EIP-6963, else by the legacy globals. Any read of one may throw.

use super::value::{self, get};
use crate::{flow::WalletInfo, refund::text};
use wasm_bindgen::prelude::*;

const MAX_WALLETS: usize = 16;
const MAX_NAME_CHARS: usize = 32;
const MAX_ICON_BYTES: usize = 200_000;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Source {
    Announced,
    Global,
    Page,
}

struct Found {
    provider: JsValue,
    source: Source,
    info: WalletInfo,
}

/// Wallets are never removed or replaced, so an id means one provider for good.
#[derive(Default)]
pub struct Wallets {
    found: Vec<Found>,
    /// The id of the page's own provider.
    pub given: Option<String>,
}

impl Wallets {
    /// Yields the wallet's id, unless it is no provider.
    pub fn add(&mut self, provider: JsValue, info: &JsValue, source: Source) -> Option<String> {
        get(&provider, "request").is_function().then_some(())?;
        let known = self.found.iter().position(|found| found.provider == provider);
        let index = known.unwrap_or(self.found.len());
        let id = text::number(index as u64);
        let field = |name| get(info, name).as_string().unwrap_or_default();
        let icon = Some(field("icon"));
        let icon =
            icon.filter(|icon| icon.starts_with("data:image/") && icon.len() < MAX_ICON_BYTES);
        let name = text::tidy(&field("name"), MAX_NAME_CHARS);
        let info = WalletInfo { id: id.clone(), name, icon: icon.unwrap_or_default() };
        match self.found.get_mut(index) {
            // Discovery knows more of a wallet than the page does, and an announcement most.
            Some(found) if source < found.source => (found.source, found.info) = (source, info),
            Some(_) => {}
            None if index >= MAX_WALLETS && source != Source::Page => return None,
            None => self.found.push(Found { provider, source, info }),
        }
        Some(id)
    }

    pub fn add_globals(&mut self) {
        let global = get(&js_sys::global(), "ethereum");
        let several = get(&global, "providers");
        let mut any = false;
        for index in 0..MAX_WALLETS {
            let provider = get(&several, &text::number(index as u64));
            any |= self.add(provider, &JsValue::UNDEFINED, Source::Global).is_some();
        }
        if !any {
            self.add(global, &JsValue::UNDEFINED, Source::Global);
        }
    }

    /// The wallet in use stays on offer, whatever arrives later.
    pub fn offered(&self, in_use: Option<&str>) -> Vec<WalletInfo> {
        let any_announced = self.found.iter().any(|found| found.source == Source::Announced);
        let best = if any_announced { Source::Announced } else { Source::Global };
        let is_offered = |found: &&Found| match &self.given {
            Some(id) => found.info.id == *id,
            None => {
                found.source == best
                    || (found.source != Source::Page && in_use == Some(&found.info.id))
            }
        };
        self.found.iter().filter(is_offered).map(|found| found.info.clone()).collect()
    }

    pub fn provider(&self, id: &str) -> JsValue {
        let found = self.found.iter().find(|found| found.info.id == id);
        found.map(|found| found.provider.clone()).unwrap_or_default()
    }
}

/// Follows one provider's events, where it has any, until dropped.
pub struct Subscription {
    pub provider: JsValue,
    listener: JsValue,
}

impl Subscription {
    /// The listener is left to the garbage collector, since a wallet may have no way to remove it.
    pub fn new(provider: JsValue, on_change: Box<dyn Fn()>) -> Self {
        let subscription = Self { provider, listener: Closure::wrap(on_change).into_js_value() };
        subscription.for_each_event("on");
        subscription
    }

    fn for_each_event(&self, method: &str) {
        for event in ["accountsChanged", "chainChanged", "disconnect"] {
            let _ = value::call(&self.provider, method, &[&event.into(), &self.listener]);
        }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.for_each_event("removeListener");
        self.for_each_event("off");
    }
}
