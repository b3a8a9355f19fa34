//! Who pays whom how much. One value feeds the view, the calldata and the proof.

use super::{
    amount::Amount,
    erc20::{self, Transfer},
    json::Json,
    merchants::Merchants,
    network::Network,
    notice::{Code, Notice},
    text,
};
use alloy_primitives::Address;

/// Later kinds of transaction may have other nonce rules.
const LAST_KNOWN_TYPE: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terms {
    pub chain_id: u64,
    pub usdc: Address,
    pub merchant: Address,
    pub payer: Address,
    pub amount: Amount,
}

impl Terms {
    /// Reads the fields that a `resolve` answer and a journal record share. Names the first bad one.
    pub fn read(json: &Json) -> Result<Self, &'static str> {
        let address = |field| json.get(field).address().ok_or(field);
        Ok(Self {
            chain_id: json.get("chain_id").integer().ok_or("chain_id")?,
            usdc: address("token")?,
            merchant: address("merchant")?,
            payer: address("payer")?,
            amount: json.get("amount_units").units().ok_or("amount_units")?,
        })
    }

    pub fn to_json(&self) -> Json {
        Json::object()
            .with("chain_id", self.chain_id)
            .with("token", &self.usdc)
            .with("merchant", &self.merchant)
            .with("payer", &self.payer)
            .with("amount_units", self.amount)
    }

    pub fn check(&self, network: &Network, merchants: &Merchants) -> Result<(), Notice> {
        Err(if self.chain_id != network.chain_id {
            Code::TermsChain.with(&text::number(self.chain_id))
        } else if self.usdc != network.usdc {
            Code::TermsToken.with(&text::checksummed(&self.usdc))
        } else if self.amount.0 == 0 {
            Code::TermsAmountZero.into()
        } else if self.payer == Address::ZERO {
            Code::PayerIsZero.into()
        } else if self.payer == self.merchant {
            Code::PayerIsMerchant.into()
        } else if self.payer == self.usdc {
            Code::PayerIsToken.into()
        } else if !merchants.allow(&self.merchant) {
            Code::MerchantNotAllowed.with(&text::checksummed(&self.merchant))
        } else {
            return Ok(());
        })
    }

    /// Whether the payer got exactly this amount, from whomever.
    pub fn is_received_in(&self, transfer: &Transfer) -> bool {
        transfer.to == self.payer && transfer.amount == self.amount
    }

    /// The rule for what a USDC log proves.
    pub fn is_paid_by(&self, transfer: &Transfer) -> bool {
        self.is_received_in(transfer) && transfer.from == self.merchant
    }

    /// Whether a transaction, as a node reports it, uses up one of the merchant's nonces.
    pub fn is_merchants_own(&self, transaction: &Json) -> bool {
        transaction.get("from").address() == Some(self.merchant)
            && transaction.get("type").integer().unwrap_or(0) <= LAST_KNOWN_TYPE
    }

    /// Whether it is the merchant's own call of this transfer. Wallets may append to the calldata.
    pub fn is_direct_call(&self, transaction: &Json) -> bool {
        let calldata = erc20::transfer_calldata(&self.payer, self.amount);
        let input = transaction.get("input").text().as_bytes().get(..calldata.len());
        self.is_merchants_own(transaction)
            && transaction.get("to").address() == Some(self.usdc)
            && input.is_some_and(|input| input.eq_ignore_ascii_case(calldata.as_bytes()))
    }
}

/// Terms that the API has just vouched for. Only these can become a transaction, and only a
/// `resolve` answer can become these: terms from the journal can be followed, never sent.
#[derive(Clone, Copy, Debug)]
pub struct SignedTerms {
    terms: Terms,
    pub expires_at: u64,
}

impl SignedTerms {
    pub fn from_resolve(
        answer: &Json,
        network: &Network,
        merchants: &Merchants,
    ) -> Result<Self, Notice> {
        let bad = |field| Code::TermsField.with(field);
        let terms = Terms::read(answer).map_err(bad)?;
        let decimal = Amount::from_decimal(answer.get("amount").text());
        if decimal.ok_or_else(|| bad("amount"))? != terms.amount {
            return Err(Code::TermsAmountsDisagree.into());
        }
        let expires_at = answer.get("expires_at").integer().ok_or_else(|| bad("expires_at"))?;
        terms.check(network, merchants)?;
        Ok(Self { terms, expires_at })
    }

    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    pub fn calldata(&self) -> String {
        erc20::transfer_calldata(&self.terms.payer, self.terms.amount)
    }

    /// The call to simulate or send. It names no gas and no nonce: a Safe turns gas into a licence
    /// to fail silently, and wallets disagree about nonces.
    pub fn transaction(&self) -> Json {
        Json::object()
            .with("from", &self.terms.merchant)
            .with("to", &self.terms.usdc)
            .with("data", self.calldata())
            .with("value", "0x0")
    }
}
