//! The networks, compiled in. Whoever could choose the API could choose the recipient.

use super::text;
use alloy_primitives::{Address, B256, address};

crate::named_enum! {
    NetworkName {
        Base = "base",
        BaseSepolia = "base-sepolia",
        Sandbox = "sandbox",
    }
}

#[derive(Clone, Debug)]
pub struct Network {
    pub name: NetworkName,
    pub label: &'static str,
    pub chain_id: u64,
    pub usdc: Address,
    /// P2Flux's contracts. Only their events count as payments.
    pub payment_contracts: &'static [Address; 5],
    pub api_url: String,
    pub explorer_url: String,
    pub public_nodes: Vec<String>,
}

const BASE_CONTRACTS: [Address; 5] = [
    address!("0x5A3bD0945cd0C80B124870881dE49a717D20E0D0"), // Splitter
    address!("0x95E18ec05D4282acB3aab7aD60325bA4EEeEa8df"), // SponsoredSplitter
    address!("0xb415A9910Ef627e3bEF10F5Cb9DC92a3271e0975"), // Recurring
    address!("0x5915dc4808D0b04588cec96C186C71777F5523b6"), // PaymentsV2
    address!("0x5CA68E8dF8409DF35434B35E93fcBc81D9DE7919"), // RecurringV2
];

const SEPOLIA_CONTRACTS: [Address; 5] = [
    address!("0x3120aa022437db5c6d0439ac7f7852ce8b38e70f"),
    address!("0x876f7b98e8c06291ec916a3223a92038b0a8774f"),
    address!("0x394c3fe285168f333ebf29e8f3585039328f2a73"),
    address!("0xEC2fFAa31fb6AE9D2FCD48119C8c5c2c4E1dF780"),
    address!("0xFBc650689fEA1DbC23113841D8FD0Be4992FacA3"),
];

const BASE_USDC: Address = address!("0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913");
const SEPOLIA_USDC: Address = address!("0x036CbD53842c5426634e7929541eC2318f3dCF7e");

impl Network {
    /// `sandbox_url`, without a final slash, is used by the sandbox alone.
    pub fn new(name: NetworkName, sandbox_url: &str) -> Self {
        let sandbox_node = text::join(&[sandbox_url, "/rpc"]);
        let (label, chain_id, api_url, explorer_url, nodes): (_, _, _, _, &[&str]) = match name {
            NetworkName::Base => (
                "Base",
                8453,
                "https://api.p2flux.com",
                "https://basescan.org",
                &["https://mainnet.base.org", "https://base-rpc.publicnode.com"],
            ),
            NetworkName::BaseSepolia => (
                "Base Sepolia",
                84532,
                "https://api-test.p2flux.com",
                "https://sepolia.basescan.org",
                &["https://sepolia.base.org", "https://base-sepolia-rpc.publicnode.com"],
            ),
            NetworkName::Sandbox => ("Sandbox", 31337, sandbox_url, sandbox_url, &[&sandbox_node]),
        };
        let is_base = name == NetworkName::Base;
        Self {
            name,
            label,
            chain_id,
            usdc: if is_base { BASE_USDC } else { SEPOLIA_USDC },
            payment_contracts: if is_base { &BASE_CONTRACTS } else { &SEPOLIA_CONTRACTS },
            api_url: api_url.into(),
            explorer_url: explorer_url.into(),
            public_nodes: nodes.iter().map(|url| String::from(*url)).collect(),
        }
    }

    pub fn transaction_url(&self, hash: &B256) -> String {
        text::join(&[&self.explorer_url, "/tx/", &text::hex(hash.as_slice())])
    }

    pub fn is_test(&self) -> bool {
        self.name != NetworkName::Base
    }
}
