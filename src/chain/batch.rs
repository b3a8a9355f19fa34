//! JSON-RPC batches, and what nodes' errors mean.

use crate::refund::{json::Json, notice::Code, text::mentions};

/// Why a whole request was turned down.
pub(super) enum Refusal {
    Fault(Code),
    BatchTooLarge,
    RangeTooLarge,
}

fn is_rate_limit(error: &Json) -> bool {
    let message = error.get("message").text();
    mentions(message, "rate") || mentions(message, "too many requests")
}

pub(super) fn is_revert(response: &Json) -> bool {
    mentions(response.get("error").get("message").text(), "revert")
}

pub(super) fn cause_of(error: &Json) -> Code {
    if is_rate_limit(error) { Code::RateLimited } else { Code::BadAnswer }
}

/// Puts the responses to `count` calls in order.
pub(super) fn match_responses(
    status: u16,
    body: Json,
    count: usize,
    into: &mut Vec<Json>,
) -> Result<(), Refusal> {
    let mut responses = match body {
        Json::List(responses) => responses,
        single => vec![single],
    };
    let first_error = responses.first().unwrap_or(&Json::Null).get("error");
    let message = first_error.get("message").text();
    let refusal = if status == 429 || is_rate_limit(first_error) {
        Refusal::Fault(Code::RateLimited)
    } else if status >= 500 {
        Refusal::Fault(Code::ServerError)
    } else if first_error.is_null() {
        Refusal::Fault(Code::BadAnswer)
    } else if !mentions(message, "batch") && (status == 413 || mentions(message, "range")) {
        Refusal::RangeTooLarge
    } else {
        Refusal::BatchTooLarge
    };
    for id in 0..count as u64 {
        let found = responses.iter_mut().find(|response| response.get("id").integer() == Some(id));
        match found {
            Some(response) if !mentions(response.get("error").get("message").text(), "batch") => {
                into.push(std::mem::take(response));
            }
            _ => return Err(refusal),
        }
    }
    Ok(())
}

/// A lone call goes bare, for nodes that take no batches.
pub(super) fn numbered(calls: &[Json]) -> Json {
    let mut batch = Json::list();
    for (id, call) in calls.iter().enumerate() {
        let call = call.clone().with("id", id as u64);
        if calls.len() == 1 {
            return call;
        }
        batch = batch.and(call);
    }
    batch
}
