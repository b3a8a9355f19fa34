//! P2Flux's answers. The error code decides: never the HTTP status or `action` alone.

use super::{json::Json, notice::Code, terms::Terms};
use alloy_primitives::B256;

pub const RESOLVE_PATH: &str = "/v1/refunds/resolve";
pub const VERIFY_PATH: &str = "/v1/refunds/verify";

/// The answer's error code, or "". Free text is dropped: it might echo the token.
pub fn error_code(body: &Json) -> &str {
    let is_code = |code: &&str| {
        (1..=64).contains(&code.len())
            && code.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
    };
    [body.get("error").text(), body.get("code").text()].into_iter().find(is_code).unwrap_or("")
}

/// The cause, if asking again can help. `status` is 200 where a relay hid it.
pub fn passing_fault(status: u16, body: &Json) -> Option<Code> {
    match (error_code(body), status) {
        ("RATE_LIMITED" | "CONCURRENCY_LIMIT" | "RPC_BUSY", _) | (_, 429) => {
            Some(Code::RateLimited)
        }
        ("RPC_ERROR" | "INTERNAL_ERROR", _) | (_, 500..) => Some(Code::ServerError),
        ("", 300..) => Some(Code::BadAnswer),
        _ => None,
    }
}

/// P2Flux's JavaScript SDK wraps the body, and a relay may pass the wrapper on.
fn unwrapped(body: &Json) -> &Json {
    if body.get("raw").is_null() { body } else { body.get("raw") }
}

pub fn retry_after_ms(body: &Json) -> u64 {
    unwrapped(body).get("retry_after").integer().unwrap_or(0).min(3600) * 1000
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Refunded {
        block: Option<u64>,
    },
    /// Not mined or not settled: ask again about the same transfer.
    NotYet,
    Mismatch,
    /// A lasting refusal that says nothing about the transfer. Holds the code.
    Refused(String),
    Fault(Code),
}

impl Verdict {
    pub fn read(status: u16, body: &Json, terms: &Terms, tx_hash: &B256) -> Self {
        let body = unwrapped(body);
        match (error_code(body), passing_fault(status, body)) {
            ("REFUND_CONFIRMING" | "TRANSACTION_NOT_FOUND", _) => Self::NotYet,
            ("REFUND_TRANSACTION_MISMATCH" | "TRANSACTION_REVERTED", _) => Self::Mismatch,
            (_, Some(cause)) => Self::Fault(cause),
            ("", _) if body.get("status").text() == "REFUNDED" => {
                Self::success(body, terms, tx_hash)
            }
            ("", _) => Self::Fault(Code::BadAnswer),
            (code, _) => Self::Refused(code.into()),
        }
    }

    fn success(body: &Json, terms: &Terms, tx_hash: &B256) -> Self {
        let agrees = |field, expected| {
            body.get(field).is_null() || body.get(field).address().as_ref() == Some(expected)
        };
        let is_ours = body.get("refund_tx_hash").hash().as_ref() == Some(tx_hash)
            && body.get("refund_amount").units() == Some(terms.amount)
            && agrees("payer", &terms.payer)
            && agrees("merchant", &terms.merchant);
        if is_ours {
            Self::Refunded { block: body.get("block_number").integer() }
        } else {
            Self::Mismatch
        }
    }
}
