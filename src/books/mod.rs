//! What the history and the audit share.

mod json_text;
mod pace;
mod reader;
pub mod sheet;

pub use pace::Pace;
pub use reader::Reader;
