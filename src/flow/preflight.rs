//! Would the transfer go through? It is simulated, and each known cause of failure is asked for.

use super::facts::Facts;
use crate::{
    chain::{Answer, calls},
    refund::{
        amount::Amount,
        erc20::{self, BALANCE_OF, IS_BLACKLISTED, PAUSED},
        json::Json,
        notice::{Code, Notice},
        terms::SignedTerms,
        text,
    },
};
use alloy_primitives::B256;

/// 0.00001 ETH: several times the usual fee on Base, the L1 data fee included.
const LOW_WEI: u64 = 10_000_000_000_000;
/// An EIP-7702 account has code, but is still sent from by a wallet.
const DELEGATION_PREFIX: &str = "0xef0100";

pub(super) struct Preflight {
    block: u64,
    pub obstacle: Option<Notice>,
    pub eth_is_low: bool,
    pub merchant_is_contract: bool,
    /// The node knows an unmined transaction of the merchant's.
    pub has_pending: bool,
}

pub(super) fn add_calls(signed: &SignedTerms, is_resend: bool, calls: &mut Vec<Json>) {
    let terms = signed.terms();
    let mut ask_usdc = |selector, arguments: &[B256]| {
        let call = Json::object().with("to", &terms.usdc);
        calls.push(calls::simulate(call.with("data", erc20::calldata(selector, arguments))));
    };
    ask_usdc(BALANCE_OF, &[terms.merchant.into_word()]);
    ask_usdc(PAUSED, &[]);
    ask_usdc(IS_BLACKLISTED, &[terms.merchant.into_word()]);
    ask_usdc(IS_BLACKLISTED, &[terms.payer.into_word()]);
    calls.push(calls::simulate(signed.transaction()));
    calls.push(calls::account("eth_getBalance", &terms.merchant, "latest"));
    calls.push(calls::account("eth_getCode", &terms.merchant, "latest"));
    if is_resend {
        calls.push(calls::nonce(&terms.merchant, "latest"));
        calls.push(calls::nonce(&terms.merchant, "pending"));
    }
}

impl Preflight {
    /// Reads the answers to [`add_calls`], from `first` on. `None` if the node left it in doubt.
    pub fn read(signed: &SignedTerms, answer: &Answer, first: usize) -> Option<Self> {
        let result = |index| answer.result(first + index);
        let word = |index| erc20::word(result(index), 0);
        let amount = signed.terms().amount;
        let obstacle = if result(0).text() == "0x" {
            Some(Code::UsdcMissing.into())
        } else if word(1) == Some(1) {
            Some(Code::UsdcPaused.into())
        } else if word(2) == Some(1) {
            Some(Code::MerchantBlacklisted.into())
        } else if word(3) == Some(1) {
            Some(Code::PayerBlacklisted.into())
        } else if word(0)? < amount.0 {
            Some(Code::UsdcShort.with(&Amount(amount.0 - word(0)?).decimal()))
        } else if answer.reverted(first + 4) || word(4)? != 1 {
            Some(Code::SimulationFailed.into())
        } else {
            None
        };
        let code = result(6).text();
        let merchant_is_contract = code.len() > 2 && !code.starts_with(DELEGATION_PREFIX);
        let is_low = text::hex_number(result(5).text()).is_some_and(|wei| wei < LOW_WEI);
        let (mined, pending) = (result(7).integer(), result(8).integer());
        Some(Self {
            block: answer.head.number,
            obstacle,
            // A Safe's gas is paid by whoever executes.
            eth_is_low: is_low && !merchant_is_contract,
            merchant_is_contract,
            has_pending: mined.is_some() && pending > mined,
        })
    }
}

impl Facts {
    /// An answer that was overtaken by a newer one is dropped.
    pub(super) fn take_preflight(&mut self, checked: Option<Preflight>) {
        let block = |preflight: &Option<Preflight>| preflight.as_ref().map(|known| known.block);
        if block(&checked) >= block(&self.preflight) {
            self.preflight = checked;
        }
    }
}
