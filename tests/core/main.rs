//! Unit and property tests of `refund`, `chain` and `journal`.
#![cfg(not(target_arch = "wasm32"))]

mod amounts;
mod decoders;
mod journal;
mod payments;
mod receipts;
mod samples;
mod scans;
mod terms;
mod verdicts;
