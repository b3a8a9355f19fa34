//! A failed read, as the read-only features show it.

use crate::refund::notice::{Code, Notice};
use serde::Serialize;

/// Why no node answered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NodeProblem {
    /// The host name of the first node that was asked.
    pub host: String,
    pub cause: Code,
}

impl From<Notice> for NodeProblem {
    fn from(notice: Notice) -> Self {
        Self { cause: notice.cause.unwrap_or(notice.code), host: notice.value }
    }
}
