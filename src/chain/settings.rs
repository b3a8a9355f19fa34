//! The options that every feature shares. `js/options.ts` has already refused bad ones by name.

use super::Chain;
use crate::{
    host::Host,
    refund::{
        json::Json,
        network::{Network, NetworkName},
    },
};
use alloy_primitives::Address;
use std::rc::Rc;

impl Chain {
    /// Reads `network`, `sandboxApiUrl` and `rpcUrls`.
    pub fn from_options(host: Rc<dyn Host>, options: &Json) -> Option<Rc<Self>> {
        let name = NetworkName::from_name(options.get("network").text())?;
        let network = Network::new(name, options.get("sandboxApiUrl").text());
        let urls: Vec<String> =
            options.get("rpcUrls").items().iter().map(|url| url.text().into()).collect();
        Some(Self::new(host, network, &urls))
    }
}

/// An unreadable entry allows nobody, where dropping it could empty the list and allow everybody.
pub fn merchants(options: &Json) -> Vec<Address> {
    options.get("merchants").items().iter().map(|item| item.address().unwrap_or_default()).collect()
}
