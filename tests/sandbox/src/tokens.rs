//! Signed tokens: `<kind>.k1.<claims>.<HMAC>`. The key lasts as long as the process.

use crate::{
    chain::random_word,
    error::{Error, Result},
};
use alloy_primitives::{Address, B256};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use hmac::{Hmac, Mac};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sha2::Sha256;

pub trait Claims: Serialize + DeserializeOwned {
    const KIND: &str;
    const ERROR: &str;
}

#[derive(Serialize, Deserialize)]
pub struct Intent(pub B256);

impl Claims for Intent {
    const KIND: &str = "p2f1";
    const ERROR: &str = "INVALID_INTENT";
}

#[derive(Serialize, Deserialize)]
pub struct Subscription(pub B256);

impl Claims for Subscription {
    const KIND: &str = "p2s2";
    const ERROR: &str = "INVALID_SUBSCRIPTION";
}

#[derive(Serialize, Deserialize)]
pub struct Refund {
    pub merchant: Address,
    pub payer: Address,
    pub units: u64,
    pub expires_at: u64,
    /// Makes each token for the same refund a new one.
    pub salt: B256,
}

impl Claims for Refund {
    const KIND: &str = "p2refund1";
    const ERROR: &str = "INVALID_REFUND_TOKEN";
}

pub struct Signer(Hmac<Sha256>);

impl Signer {
    pub fn random() -> Self {
        Self(Hmac::new_from_slice(random_word().as_slice()).expect("HMAC takes any key"))
    }

    pub fn sign<C: Claims>(&self, claims: &C) -> String {
        let claims = serde_json::to_vec(claims).expect("claims are plain data");
        let signed = format!("{}.k1.{}", C::KIND, BASE64.encode(claims));
        let signature = self.0.clone().chain_update(&signed).finalize().into_bytes();
        format!("{signed}.{}", BASE64.encode(signature))
    }

    pub fn open<C: Claims>(&self, token: &str) -> Result<C> {
        let claims = || {
            let (signed, signature) = token.rsplit_once('.')?;
            let signature = BASE64.decode(signature).ok()?;
            self.0.clone().chain_update(signed).verify_slice(&signature).ok()?;
            let claims = signed.strip_prefix(C::KIND)?.strip_prefix(".k1.")?;
            serde_json::from_slice(&BASE64.decode(claims).ok()?).ok()
        };
        let refusal = || format!("not a {} token from this run of the sandbox", C::KIND);
        claims().ok_or_else(|| Error::new(C::ERROR, refusal()))
    }
}
