//! The outside world, as narrowly as it can be put. A host never retries and never interprets:
//! deadlines, failover and decoding sit above it, where the simulation covers them.

use crate::refund::{json::Json, notice::Code};
use std::pin::Pin;

/// Dropping one cancels its work, where that can be cancelled.
pub type Task<T> = Pin<Box<dyn Future<Output = T>>>;

pub const REQUEST_DEADLINE_MS: u64 = 10_000;

pub struct Reply {
    pub status: u16,
    /// `Code::EmptyAnswer` or `Code::NotJson` where the body is no JSON.
    pub body: Result<Json, Code>,
}

/// What every feature needs.
pub trait Host {
    /// One HTTP POST of JSON. `None` if no reply came.
    fn post(&self, url: &str, body: &Json) -> Task<Option<Reply>>;
    fn sleep(&self, ms: u64) -> Task<()>;
    /// The user's clock, in Unix milliseconds. It may be wrong.
    fn now_ms(&self) -> u64;
    /// A number below `bound`, for jitter. Not for secrets.
    fn random(&self, bound: u64) -> u64;
}

/// `None` if the task did not finish in time. It is then dropped.
pub fn within<T: 'static>(host: &dyn Host, ms: u64, mut task: Task<T>) -> Task<Option<T>> {
    let mut timer = host.sleep(ms);
    Box::pin(std::future::poll_fn(move |context| match task.as_mut().poll(context) {
        std::task::Poll::Pending => timer.as_mut().poll(context).map(|()| None),
        done => done.map(Some),
    }))
}

/// A POST with a deadline. Yields the status and body, or why there is no body.
pub fn post(host: &dyn Host, url: &str, body: &Json) -> Task<Result<(u16, Json), Code>> {
    let request = within(host, REQUEST_DEADLINE_MS, host.post(url, body));
    Box::pin(async {
        let Reply { status, body } =
            request.await.ok_or(Code::TimedOut)?.ok_or(Code::Unreachable)?;
        match body {
            Ok(body) => Ok((status, body)),
            Err(_) if status == 429 => Err(Code::RateLimited),
            Err(cause) => Err(cause),
        }
    })
}

/// Doubles from `first_ms` with each failure up to `cap_ms`, plus up to a quarter of jitter.
pub fn backoff_ms(host: &dyn Host, failures: u32, first_ms: u64, cap_ms: u64) -> u64 {
    let delay = (first_ms << failures.min(10)).min(cap_ms);
    delay + host.random(delay / 4 + 1)
}
