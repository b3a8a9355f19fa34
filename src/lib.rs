//! Refunds a P2Flux USDC payment on Base from a browser. See `docs/architecture.md`.
//!
//! Imports point toward [`refund`]. Only `browser` and `ui` name a browser type.

pub mod chain;
pub mod host;
pub mod journal;
pub mod refund;

#[cfg(feature = "books")]
pub mod audit;
#[cfg(feature = "books")]
pub mod books;
#[cfg(feature = "refund")]
pub mod flow;
#[cfg(feature = "books")]
pub mod history;
#[cfg(feature = "status")]
pub mod status;
#[cfg(all(target_arch = "wasm32", feature = "refund"))]
mod ui;

#[cfg(target_arch = "wasm32")]
pub mod browser;

#[cfg(all(test, not(target_arch = "wasm32")))]
mod typescript;
