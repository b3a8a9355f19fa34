//! What this browser has done about each refund. See `docs/journal.md` for the stored form.

mod change;
mod format;
mod group;
mod record;

pub use change::Change;
pub use format::{VERSION, group_key};
pub use group::{Group, Match};
pub use record::{Attempt, Outcome, Record, Route};

use crate::{host::Task, refund::json::Json};

pub enum Select {
    /// The record with this id.
    Id(String),
    /// All equal refunds: see [`group_key`].
    Group(String),
}

/// Takes the selected records and gives those to write.
pub type Edit = Box<dyn FnOnce(&[Json]) -> Vec<Json>>;

pub trait Store {
    /// One atomic, durable transaction. It starts at once, after any earlier ones, and goes on if
    /// the task is dropped. `Ok` means committed; `Err` holds the browser's name for the failure.
    fn transact(&self, select: Select, edit: Edit) -> Task<Result<(), String>>;
}
