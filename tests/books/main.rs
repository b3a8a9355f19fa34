//! The status page, the history and the audit, against a chain in memory.
#![cfg(all(feature = "status", feature = "books", not(target_arch = "wasm32")))]

mod audit;
mod file;
mod history;
mod properties;
mod status;
mod world;
