//! From a [`State`] to the card's parts.

use super::{View, dom};
use crate::{
    browser::value,
    flow::{Action, Movement, NoticeView, State},
    refund::{
        json::Json,
        notice::Code,
        status::{MoneyMoved, Status},
        text,
    },
};
use js_sys::Date;
use std::rc::Rc;
use web_sys::Element;

/// The part that is shown while an action is on offer, and the button in it.
const CONTROLS: [(Action, &str, &str); 8] = [
    (Action::Retry, "retry", "retry"),
    (Action::AcceptRisks, "accept-risks", "accept-risks"),
    (Action::SendFromSafe, "safe", "safe"),
    (Action::ContinueOnPhone, "hand-off", "hand-off"),
    (Action::AdoptDuplicate, "adopt", "adopt"),
    (Action::MarkDifferent, "different-form", "different"),
    (Action::SubmitHash, "hash-form", "check-hash"),
    (Action::ConfirmNothingPending, "release-form", "release"),
];

fn or_empty(text: &Option<String>) -> &str {
    text.as_deref().unwrap_or("")
}

impl View {
    pub fn render(&self, state: &Rc<State>) {
        let root = value::get(&self.hooks.0, "root");
        let focused = value::get(&root, "activeElement");
        let before = self.shown.replace(Some(state.clone()));
        self.render_progress(state);
        self.render_terms(state);
        self.render_lists(state, before.as_deref());
        self.render_controls(state);
        self.render_hand_off(state, before.as_deref());
        self.render_time_left();
        // Focus goes to the heading, never to a button that a held key would press.
        if focused.is_object() && value::get(&focused, "offsetWidth").is_falsy() {
            let _ = value::call(self.parts.get("heading"), "focus", &[]);
        }
    }

    fn word(&self, key: &str) -> String {
        self.hooks.say(key, &Json::Null)
    }

    fn date(&self, time: Option<f64>) -> String {
        self.hooks.call("date", &[&time.into()]).as_string().unwrap_or_default()
    }

    fn render_progress(&self, state: &State) {
        let parts = &self.parts;
        let step = match state.status {
            Status::Signing | Status::Unknown | Status::Pending => 1,
            Status::Confirming | Status::Attention => 2,
            Status::Refunded => 3,
            _ => 0,
        };
        for (index, part) in ["step-review", "step-send", "step-confirm"].iter().enumerate() {
            parts.attribute(part, "aria-current", (index == step).then_some("step"));
            parts.attribute(part, "data-done", (index < step).then_some(""));
        }
        parts.show("steps", state.status != Status::Refused);
        parts.text("heading", &self.word(&text::join(&["title_", state.status.name()])));
        parts.attribute("card", "data-notice", Some(state.notice.code.name()));
        parts.text("message", &state.notice.message);
        let money = self.word(&text::join(&["money_", state.money_moved.name()]));
        parts.text("money", if state.notice.code == Code::Resolving { "" } else { &money });
        parts.text("error", state.action_error.as_ref().map_or("", |error| &error.message));
        parts.show("scan", state.scan_progress.is_some());
        value::set(parts.get("scan-progress"), "value", &state.scan_progress.unwrap_or(0.0).into());

        let values = Json::object().with("date", self.date(state.looked_back_to));
        let looked = state.looked_back_to.map(|_| self.hooks.say("looked_back", &values));
        parts.text("footer", &text::join(&[&self.word("only_your_own"), " ", or_empty(&looked)]));
        // Not while checking: the buttons that the checks bring would push it down.
        parts.show("footer", state.expires_at.is_some() && state.notice.code != Code::Checking);
    }

    fn render_terms(&self, state: &State) {
        let parts = &self.parts;
        parts.show("terms", state.terms.is_some());
        let Some(terms) = &state.terms else { return };
        // Wording can stand beside the amount and the payer, never in their place.
        let amount = text::join(&[&terms.amount, " USDC"]);
        parts.text("amount", &amount);
        parts.text("send", &text::join(&[&self.word("send"), " ", &amount]));
        for (part, button, text) in [
            ("payer", "copy-payer", terms.payer.as_str()),
            ("merchant", "copy-merchant", &terms.merchant),
            ("hash", "copy-hash", or_empty(&state.tx_hash)),
        ] {
            parts.text(part, text);
            parts.attribute(button, "value", Some(text));
        }
        parts.attribute("hash", "href", state.explorer_url.as_deref());
        parts.show("hash-row", state.tx_hash.is_some());
        parts.text("network", state.network.label);
        parts.show("test-network", state.network.is_test);
        parts.text("reference", &state.reference);
        parts.show("reference-row", !state.reference.is_empty());

        let payment = state.payment.as_ref();
        let summary = payment.map_or_else(
            || self.word("to_the_payer"),
            |payment| {
                let key = if payment.time.is_some() { "of_payment_on" } else { "of_payment" };
                let values = Json::object()
                    .with("amount", terms.amount.as_str())
                    .with("paid", payment.amount.as_str())
                    .with("date", self.date(payment.time));
                self.hooks.say(key, &values)
            },
        );
        parts.text("payment", &summary);
        parts.attribute("payment", "href", payment.and_then(|paid| paid.explorer_url.as_deref()));
    }

    pub fn render_time_left(&self) {
        let expires_at = self.shown.borrow().as_ref().and_then(|state| state.expires_at);
        self.parts.show("time-row", expires_at.is_some());
        let seconds = ((expires_at.unwrap_or(0.0) - Date::now()) / 1000.0) as u64;
        let (minutes, seconds) = (text::number(seconds / 60), text::zero_padded(seconds % 60, 2));
        self.parts.text("time-left", &text::join(&[&minutes, ":", &seconds]));
    }

    fn emptied(&self, part: &str) -> &Element {
        let list = self.parts.get(part);
        list.set_text_content(None);
        list
    }

    fn list_notices(&self, part: &str, notices: &[NoticeView]) {
        let list = self.emptied(part);
        for notice in notices {
            if let Some((_, item)) = dom::append(list, "li item") {
                dom::set_text(&item, &notice.message);
            }
        }
    }

    fn list_movements(&self, part: &str, movements: &[Movement]) -> Option<()> {
        let list = self.emptied(part);
        for movement in movements {
            let (_, item) = dom::append(list, "li item")?;
            let (_, link) = dom::append(&item, "a item-link target=_blank rel=noreferrer")?;
            let date = self.date(movement.time);
            let unit = if date.is_empty() { " USDC" } else { " USDC · " };
            dom::set_text(&link, &text::join(&[&movement.amount, unit, &date]));
            dom::set_attribute(&link, "href", movement.explorer_url.as_deref());
            dom::set_text(&dom::append(&item, "bdi item-reference")?.1, &movement.reference);
        }
        Some(())
    }

    fn list_wallets(&self, state: &State) -> Option<()> {
        let list = self.emptied("wallets");
        for wallet in &state.wallets {
            let (_, button) = dom::append(list, "button connect type=button name=connect")?;
            dom::set_attribute(&button, "value", Some(&wallet.id));
            if !wallet.icon.is_empty() {
                let (_, icon) = dom::append(&button, "img wallet-icon alt")?;
                dom::set_attribute(&icon, "src", Some(&wallet.icon));
            }
            let key = if wallet.name.is_empty() { "connect_wallet" } else { "connect" };
            let label = self.hooks.say(key, &Json::object().with("name", wallet.name.as_str()));
            dom::set_text(&dom::append(&button, "span wallet-name")?.1, &label);
        }
        Some(())
    }

    fn render_lists(&self, state: &State, before: Option<&State>) {
        if before.is_none_or(|old| old.warnings != state.warnings || old.risks != state.risks) {
            self.list_notices("warnings", &state.warnings);
            self.list_notices("risks", &state.risks);
        }
        if before.is_none_or(|old| old.duplicate != state.duplicate) {
            self.list_movements("duplicate", state.duplicate.as_slice());
            let _ = value::call(self.parts.get("different-form"), "reset", &[]);
        }
        if before.is_none_or(|old| old.sent_since_payment != state.sent_since_payment) {
            self.list_movements("sent-since-list", &state.sent_since_payment);
        }
        let is_deciding = state.expires_at.is_some() && state.status != Status::Duplicate;
        self.parts.show("sent-since", is_deciding && !state.sent_since_payment.is_empty());
        if before.is_none_or(|old| old.wallets != state.wallets) {
            self.list_wallets(state);
        }
    }

    fn render_controls(&self, state: &State) {
        let parts = &self.parts;
        let offers = |action| state.actions.contains(&action);
        // `aria-disabled`, since `disabled` would drop the focus.
        let enable = |button, action| {
            let is_enabled = offers(action) && state.busy.is_none();
            parts.attribute(button, "aria-disabled", (!is_enabled).then_some("true"));
            parts.attribute(button, "data-busy", (state.busy == Some(action)).then_some(""));
        };
        for (action, part, button) in CONTROLS {
            parts.show(part, offers(action) || state.busy == Some(action));
            enable(button, action);
        }
        let is_next = state.expires_at.is_some() && state.status != Status::Duplicate;
        let has_wallet = state.wallet.is_some() && !offers(Action::Connect);
        parts.show("send", is_next && has_wallet && !offers(Action::AcceptRisks));
        enable("send", Action::Send);
        parts.show("wallets", offers(Action::Connect) && !offers(Action::AcceptRisks));
        let can_recover = offers(Action::SubmitHash) || offers(Action::ConfirmNothingPending);
        parts.show("recovery", can_recover && state.notice.code != Code::Checking);
        let is_untried = is_next && state.money_moved == MoneyMoved::No;
        let is_other = is_next && offers(Action::ConfirmNothingPending);
        let title = if is_untried && !is_other { "already_refunded" } else { "recovery" };
        parts.text("recovery-title", &self.word(title));
        let release = match state.notice.code {
            _ if is_next => "release_check_other",
            Code::PendingSafe => "release_check_safe",
            Code::PendingPhone => "release_check_phone",
            _ => "release_check",
        };
        parts.text("release-check", &self.word(release));
    }

    fn render_hand_off(&self, state: &State, before: Option<&State>) {
        let parts = &self.parts;
        let has_link = value::get(&self.hooks.0, "hasLink").is_truthy();
        let is_on_phone = has_link && state.notice.code == Code::PendingPhone;
        parts.show("phone", is_on_phone);
        parts.show(
            "copy-link",
            is_on_phone || (has_link && state.notice.code == Code::WalletMissing),
        );
        if is_on_phone && before.is_none_or(|old| old.notice.code != Code::PendingPhone) {
            self.hooks.call("drawLink", &[parts.get("qr"), parts.get("qr-text")]);
            if self.wants_link.take() {
                self.hooks.call("copyLink", &[parts.get("copy-link")]);
            }
        }

        parts.show("download", state.safe_file.is_some());
        parts.attribute("download", "value", state.safe_file.as_deref());
        if state.safe_file.is_some() && before.is_none_or(|old| old.safe_file.is_none()) {
            self.hooks
                .call("download", &[parts.get("download"), &or_empty(&state.safe_file).into()]);
        }

        let is_paid = matches!(state.status, Status::Confirming | Status::Refunded);
        let link = self.hooks.setting("statusUrl").zip(state.log_index).map(|(page, index)| {
            let index = text::number(index as u64);
            text::join(&[&page, "#/status/", or_empty(&state.tx_hash), "/", &index])
        });
        parts.show("copy-status", is_paid && link.is_some());
        parts.attribute("copy-status", "value", link.as_deref());
    }
}
