//! What the refund has to say, as a stable code and one argument. The words are in `ui/wording.ts`.

crate::named_enum! {
    Code {
        // Why a request failed. The value is the host.
        Unreachable = "unreachable",
        TimedOut = "timed_out",
        EmptyAnswer = "empty_answer",
        NotJson = "not_json",
        BadAnswer = "bad_answer",
        ServerError = "server_error",
        RateLimited = "rate_limited",
        OtherChain = "other_chain",
        Lagging = "lagging",
        RangeTooSmall = "range_too_small",

        // Whose request failed. Each comes with one of the causes above.
        ApiUnavailable = "api_unavailable",
        NodeUnavailable = "node_unavailable",
        VerifierUnavailable = "verifier_unavailable",

        // Refusals.
        TokenEmpty = "token_empty",
        TokenTooLong = "token_too_long",
        TokenWrongKind = "token_wrong_kind",
        TokenIsCapability = "token_is_capability",
        TokenBadEncoding = "token_bad_encoding",
        TokenInvalid = "token_invalid",
        TokenExpired = "token_expired",
        ApiRefused = "api_refused",
        TermsField = "terms_field",
        TermsChain = "terms_chain",
        TermsToken = "terms_token",
        TermsAmountsDisagree = "terms_amounts_disagree",
        TermsAmountZero = "terms_amount_zero",
        PayerIsZero = "payer_is_zero",
        PayerIsMerchant = "payer_is_merchant",
        PayerIsToken = "payer_is_token",
        MerchantNotAllowed = "merchant_not_allowed",
        TermsChanged = "terms_changed",
        ResumeUnknown = "resume_unknown",
        PaymentMissing = "payment_missing",
        PaymentExceeded = "payment_exceeded",

        // What stands between the terms and Send.
        Resolving = "resolving",
        Checking = "checking",
        FollowOnly = "follow_only",
        JournalUnavailable = "journal_unavailable",
        JournalUnreadable = "journal_unreadable",
        OtherRefundOpen = "other_refund_open",
        UsdcMissing = "usdc_missing",
        UsdcPaused = "usdc_paused",
        UsdcShort = "usdc_short",
        MerchantBlacklisted = "merchant_blacklisted",
        PayerBlacklisted = "payer_blacklisted",
        SimulationFailed = "simulation_failed",
        ShopWaiting = "shop_waiting",
        ShopDeclined = "shop_declined",
        ShopFailed = "shop_failed",
        WalletMissing = "wallet_missing",
        WalletDisconnected = "wallet_disconnected",
        WalletConnecting = "wallet_connecting",
        WalletRefused = "wallet_refused",
        WalletBusy = "wallet_busy",
        WalletSilent = "wallet_silent",
        WalletFailed = "wallet_failed",
        WalletWrongAccount = "wallet_wrong_account",
        WalletWrongChain = "wallet_wrong_chain",
        WalletSwitchFailed = "wallet_switch_failed",
        SafeReady = "safe_ready",
        RisksOpen = "risks_open",
        Ready = "ready",

        // Risks: sending takes a deliberate confirmation.
        LookbackIncomplete = "lookback_incomplete",
        PaymentUnchecked = "payment_unchecked",
        PaymentUnknownContract = "payment_unknown_contract",
        PaymentOverrun = "payment_overrun",
        ShopSilent = "shop_silent",
        WalletHasPending = "wallet_has_pending",
        EqualRecordUnreadable = "equal_record_unreadable",

        // Where the money is.
        DuplicateTransfer = "duplicate_transfer",
        DuplicateRefund = "duplicate_refund",
        DuplicateAttempt = "duplicate_attempt",
        Signing = "signing",
        Declined = "declined",
        NoAnswer = "no_answer",
        UnusableAnswer = "unusable_answer",
        NoTransferInReceipt = "no_transfer_in_receipt",
        Pending = "pending",
        PendingSafe = "pending_safe",
        PendingPhone = "pending_phone",
        Reorged = "reorged",
        Confirming = "confirming",
        RefundedVerified = "refunded_verified",
        RefundedOnChain = "refunded_on_chain",
        Reverted = "reverted",
        Cancelled = "cancelled",
        VerifyMismatch = "verify_mismatch",
        PaidFromOtherAccount = "paid_from_other_account",
        PaidTwice = "paid_twice",

        // Warnings, which block nothing.
        EthLow = "eth_low",
        EarlierAttempt = "earlier_attempt",
        PromptStillOpen = "prompt_still_open",
        RejectLeftover = "reject_leftover",
        KeepOpen = "keep_open",
        ShopNotTold = "shop_not_told",
        VerifierRefused = "verifier_refused",
        VerifierSlow = "verifier_slow",
        HashUnreadable = "hash_unreadable",
        HashUnknown = "hash_unknown",
        HashNotThisRefund = "hash_not_this_refund",
        HashAlreadyCredited = "hash_already_credited",
        HashOlder = "hash_older",
        WalletMoved = "wallet_moved",
        StillPending = "still_pending",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub code: Code,
    /// Fills `{value}` in the wording. Never a token.
    pub value: String,
    pub cause: Option<Code>,
}

impl Code {
    pub fn with(self, value: &str) -> Notice {
        Notice { code: self, value: value.into(), cause: None }
    }

    pub fn when(self, holds: bool) -> Option<Notice> {
        holds.then(|| self.into())
    }
}

impl From<Code> for Notice {
    fn from(code: Code) -> Self {
        code.with("")
    }
}

impl Notice {
    /// Makes this notice the cause of a wider one.
    #[must_use]
    pub fn causing(self, code: Code) -> Self {
        Self { code, cause: Some(self.code), value: self.value }
    }
}
