//! The `merchants` option: the only wallets that a refund may come from.

use super::json::Json;
use alloy_primitives::Address;

/// An empty list allows any wallet.
#[derive(Default)]
pub struct Merchants(pub Vec<Address>);

impl Merchants {
    /// An unreadable entry allows nobody, where dropping it could empty the list and allow everybody.
    pub fn from_options(options: &Json) -> Self {
        let listed = options.get("merchants").items();
        Self(listed.iter().map(|item| item.address().unwrap_or_default()).collect())
    }

    pub fn allow(&self, wallet: &Address) -> bool {
        self.0.is_empty() || self.0.contains(wallet)
    }
}
