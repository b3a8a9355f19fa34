//! Where a refund stands.

crate::named_enum! {
    Status {
        Loading = "loading",
        Refused = "refused",
        Review = "review",
        Duplicate = "duplicate",
        Signing = "signing",
        Declined = "declined",
        Unknown = "unknown",
        Pending = "pending",
        Confirming = "confirming",
        Refunded = "refunded",
        Failed = "failed",
        Attention = "attention",
    }
}

crate::named_enum! {
    MoneyMoved {
        No = "no",
        Maybe = "maybe",
        Yes = "yes",
    }
}
