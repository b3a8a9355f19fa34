//! The pure core: what a refund is, and what proves one. No I/O.

pub mod amount;
pub mod api;
pub mod erc20;
pub mod json;
pub mod merchants;
pub mod names;
pub mod network;
pub mod notice;
pub mod payment;
pub mod receipt;
pub mod safe_file;
pub mod status;
pub mod terms;
pub mod text;
pub mod token;
