//! The options that every feature shares. `js/options.ts` has already refused bad ones by name.

use super::Chain;
use crate::{
    host::Host,
    refund::{
        json::Json,
        network::{Network, NetworkName},
    },
};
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
