//! The state that users see. `js/generated/refund.ts` is made from these types and comments.

use super::Action;
use crate::refund::{
    network::NetworkName,
    notice::Code,
    status::{MoneyMoved, Status},
};
use serde::Serialize;

macro_rules! exported {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

exported! {
    #[cfg_attr(test, ts(rename = "RefundFields"))]
    pub struct State {
        /// Names this refund in the journal. Pass it as `resume`. Null for an unusable token.
        pub id: Option<String>,
        pub status: Status,
        pub money_moved: MoneyMoved,
        /// What is going on, or what stands in the way.
        pub notice: NoticeView,
        /// These block nothing.
        pub warnings: Vec<NoticeView>,
        /// These block sending until `acceptRisks` is called.
        pub risks: Vec<NoticeView>,
        /// Why the last action came to nothing.
        pub action_error: Option<NoticeView>,
        /// The methods that can be called now.
        pub actions: Vec<Action>,
        /// The action under way. No other is taken meanwhile.
        pub busy: Option<Action>,
        pub network: NetworkView,
        pub terms: Option<TermsView>,
        /// The shop's label, or "".
        pub reference: String,
        /// When sending stops being possible, in milliseconds on this device's clock.
        pub expires_at: Option<f64>,
        pub wallets: Vec<WalletInfo>,
        /// The id of the wallet in use.
        pub wallet: Option<String>,
        /// The wallet's word until the status is `confirming`; from then on, the chain's.
        pub tx_hash: Option<String>,
        pub log_index: Option<f64>,
        pub explorer_url: Option<String>,
        /// Whether the verifier has accepted the transfer.
        pub verified: bool,
        /// The original payment, once the terms have been checked against it.
        pub payment: Option<Movement>,
        /// The merchant's other transfers to the payer since that payment.
        pub sent_since_payment: Vec<Movement>,
        /// What `adoptDuplicate` and `markDifferent` rule on.
        pub duplicate: Option<Movement>,
        /// How far back earlier transfers have been searched for, in Unix milliseconds.
        pub looked_back_to: Option<f64>,
        /// Percent done, during a long scan.
        pub scan_progress: Option<f64>,
        /// JSON for Safe's Transaction Builder, after `sendFromSafe`.
        pub safe_file: Option<String>,
    }

    #[cfg_attr(test, ts(rename = "Notice"))]
    pub struct NoticeView {
        pub code: Code,
        /// The amount, address, host or code that the message names, or "".
        pub value: String,
        pub cause: Option<Code>,
        pub message: String,
    }

    #[cfg_attr(test, ts(rename = "RefundNetwork"))]
    pub struct NetworkView {
        pub name: NetworkName,
        pub label: &'static str,
        pub is_test: bool,
    }

    /// Addresses are checksummed.
    #[cfg_attr(test, ts(rename = "RefundTerms"))]
    pub struct TermsView {
        pub payer: String,
        pub merchant: String,
        /// In USDC, never rounded: "2.50".
        pub amount: String,
        /// In millionths: "2500000".
        pub amount_units: String,
    }

    pub struct WalletInfo {
        pub id: String,
        /// As the wallet calls itself, or "".
        pub name: String,
        /// A `data:image/` URL, or "".
        pub icon: String,
    }

    /// A transfer, or an earlier refund that may have made one.
    pub struct Movement {
        pub amount: String,
        /// Unix milliseconds.
        pub time: Option<f64>,
        /// The shop's label for the earlier refund, or "".
        pub reference: String,
        pub tx_hash: Option<String>,
        pub explorer_url: Option<String>,
    }
}
