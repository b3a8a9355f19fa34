//! The refund card. It shows a [`State`] and decides nothing. Outside text is only ever text.

mod dom;
mod render;

use crate::{
    browser::{listen, value},
    flow::{Action, State},
    refund::json::Json,
};
use dom::Parts;
use gloo_events::EventListener;
use gloo_timers::callback::Interval;
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};
use wasm_bindgen::prelude::*;
use web_sys::Element;

/// The card's elements in reading order, nested by indentation. Each line is as for [`dom::append`].
/// A button's or form's `name` is its action.
const LAYOUT: &str = include_str!("layout.txt");

/// What `js/refund.ts` and `ui/chores.ts` lend to the module.
#[derive(Clone)]
pub struct Hooks(pub JsValue);

impl Hooks {
    pub fn call(&self, hook: &str, arguments: &[&JsValue]) -> JsValue {
        value::call(&self.0, hook, arguments).unwrap_or_default()
    }

    /// The wording for a key, with its `{names}` filled in.
    pub fn say(&self, key: &str, values: &Json) -> String {
        self.call("say", &[&key.into(), &value::write(values)]).as_string().unwrap_or_default()
    }

    fn setting(&self, name: &str) -> Option<String> {
        value::get(&self.0, name).as_string()
    }
}

struct View {
    hooks: Hooks,
    parts: Parts,
    shown: RefCell<Option<Rc<State>>>,
    wants_link: Cell<bool>,
}

pub struct Card {
    view: Rc<View>,
    _listeners: [EventListener; 2],
    _clock: Interval,
}

impl Card {
    /// `None` for a refund with no DOM.
    pub fn mount(hooks: &Hooks) -> Option<Self> {
        let root = Some(value::get(&hooks.0, "root")).filter(JsValue::is_object)?;
        let parts = Parts::build(root.unchecked_ref(), LAYOUT, hooks)?;
        let view = Rc::new(View {
            hooks: hooks.clone(),
            parts,
            shown: RefCell::new(None),
            wants_link: Cell::new(false),
        });
        let on = |event, handler: fn(&View, &web_sys::Event)| {
            let handling = view.clone();
            listen(view.parts.get("card"), event, Box::new(move |event| handler(&handling, event)))
        };
        let ticking = view.clone();
        Some(Self {
            _listeners: [on("click", View::click), on("submit", View::submit)],
            _clock: Interval::new(1_000, move || ticking.render_time_left()),
            view,
        })
    }

    pub fn render(&self, state: &Rc<State>) {
        self.view.render(state);
    }
}

impl Drop for Card {
    fn drop(&mut self) {
        self.view.parts.get("card").remove();
    }
}

impl View {
    fn click(&self, event: &web_sys::Event) {
        // Send takes Connect's place, so the second click of a double click must not count.
        if value::get(event, "detail").as_f64() > Some(1.0) {
            return;
        }
        let target: Element = value::get(event, "target").unchecked_into();
        let Ok(Some(button)) = target.closest("[type=button]") else { return };
        let argument = button.get_attribute("value").unwrap_or_default().into();
        let name = button.get_attribute("name").unwrap_or_default();
        // A copied link can pay as a scanned one can, so it is copied only once it is handed off.
        self.wants_link.set(name == "copyLink" && self.parts.get("phone").has_attribute("hidden"));
        match name.as_str() {
            _ if self.wants_link.get() => {
                self.hooks.call("act", &[&Action::ContinueOnPhone.name().into()])
            }
            "copy" | "copyLink" | "download" => self.hooks.call(&name, &[&button, &argument]),
            action => self.hooks.call("act", &[&action.into(), &argument]),
        };
    }

    /// A form's checkbox is `required`, so the browser submits only a deliberate choice.
    fn submit(&self, event: &web_sys::Event) {
        event.prevent_default();
        let form = value::get(event, "target");
        let pasted = value::get(self.parts.get("hash-input"), "value");
        self.hooks.call("act", &[&value::get(&form, "name"), &pasted]);
        // A mistyped hash is kept, to be corrected.
        if form != *self.parts.get("hash-form").unchecked_ref::<JsValue>() {
            let _ = value::call(&form, "reset", &[]);
        }
    }
}
