//! [`Host`] on `fetch` and timers.

use super::value;
use crate::{
    host::{Host, Reply, Task},
    refund::{json::Json, notice::Code},
};
use gloo_net::http::Request;
use gloo_timers::future::TimeoutFuture;
use js_sys::{Date, JSON, Math};
use web_sys::AbortController;

pub struct Web;

struct AbortOnDrop(AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

fn request(url: &str, body: &Json, abort: &AbortController) -> Option<Request> {
    let init = Json::object()
        .with("method", "POST")
        .with("headers", Json::object().with("content-type", "application/json"))
        .with("credentials", "omit")
        // A redirect would hand the token to another address, and let it name the recipient.
        .with("redirect", "error");
    let init = value::write(&init);
    value::set(&init, "body", &JSON::stringify(&value::write(body)).ok()?.into());
    value::set(&init, "signal", &abort.signal());
    let init = wasm_bindgen::JsCast::unchecked_ref(&init);
    web_sys::Request::new_with_str_and_init(url, init).ok().map(Request::from)
}

pub fn post(
    url: &str,
    body: &Json,
    parse: impl Fn(&str) -> Option<Json> + 'static,
) -> Task<Option<Reply>> {
    let abort = AbortController::new().ok().map(AbortOnDrop);
    let request = abort.as_ref().and_then(|abort| request(url, body, &abort.0));
    Box::pin(async move {
        let _abort = abort;
        let response = request?.send().await.ok()?;
        let text = response.text().await.ok()?;
        let cause = if text.is_empty() { Code::EmptyAnswer } else { Code::NotJson };
        Some(Reply { status: response.status(), body: parse(&text).ok_or(cause) })
    })
}

impl Host for Web {
    fn post(&self, url: &str, body: &Json) -> Task<Option<Reply>> {
        post(url, body, |text| JSON::parse(text).ok().map(|body| value::read_data(&body)))
    }

    fn sleep(&self, ms: u64) -> Task<()> {
        Box::pin(TimeoutFuture::new(ms.min(i32::MAX as u64) as u32))
    }

    fn now_ms(&self) -> u64 {
        Date::now() as u64
    }

    fn random(&self, bound: u64) -> u64 {
        (Math::random() * bound as f64) as u64
    }
}
