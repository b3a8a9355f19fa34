//! The refund token: an opaque secret. Only its length and its kind are looked at.

use super::{notice::Code, text};
use alloy_primitives::keccak256;

pub const MAX_TOKEN_CHARS: usize = 8192;

/// Has no `Debug`, so that it cannot reach a log.
#[derive(Clone)]
pub struct RefundToken(String);

impl RefundToken {
    /// Keeps what is plainly no refund token from being posted anywhere.
    pub fn new(token: &str) -> Result<Self, Code> {
        let token = token.trim_ascii();
        if token.is_empty() {
            Err(Code::TokenEmpty)
        } else if token.len() > MAX_TOKEN_CHARS {
            Err(Code::TokenTooLong)
        } else if token.starts_with("p2s2.") {
            Err(Code::TokenIsCapability)
        } else if !token.starts_with("p2refund") {
            Err(Code::TokenWrongKind)
        } else if !token.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'%') {
            Err(Code::TokenBadEncoding)
        } else {
            Ok(Self(token.into()))
        }
    }

    pub fn secret(&self) -> &str {
        &self.0
    }

    /// Names the refund in the journal and to the shop, without giving the token away.
    pub fn refund_id(&self) -> String {
        text::hex(&keccak256(&self.0)[..16])
    }
}
