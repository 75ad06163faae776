//! Progress reports, cancellation and the time limit.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crate::Stop;

/// Follows a run, and may cancel it.
pub trait Observer: Sync {
    /// A stage has begun.
    fn stage(&self, _name: &str) {}

    /// So many of the stage's steps are done. Not every stage counts its steps.
    fn progress(&self, _done: usize, _total: usize) {}

    /// Whether the run should return its best so far. It is polled between steps.
    fn cancelled(&self) -> bool {
        false
    }
}

/// Lets a run finish, silently.
impl Observer for () {}

/// Tells a search when to stop, and remembers why.
pub(super) struct Control<'a> {
    observer: &'a dyn Observer,
    deadline: Option<Instant>,
    reason: OnceLock<Stop>,
}

impl<'a> Control<'a> {
    /// Starts the clock.
    pub fn start(observer: &'a dyn Observer, limit: Option<Duration>) -> Self {
        let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
        Self { observer, deadline, reason: OnceLock::new() }
    }

    /// Why a search ended, given whether it says that it was cut short.
    pub fn stop(&self, cut_short: bool) -> Stop {
        self.reason.get().copied().filter(|_| cut_short).unwrap_or(Stop::Completed)
    }
}

impl epde_infer::Monitor for Control<'_> {
    fn stage(&self, name: &str) {
        tracing::info!("{name}");
        self.observer.stage(name);
    }

    fn progress(&self, done: usize, total: usize) {
        self.observer.progress(done, total);
    }

    fn should_stop(&self) -> bool {
        if self.observer.cancelled() {
            self.reason.get_or_init(|| Stop::Interrupted);
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            self.reason.get_or_init(|| Stop::TimeLimit);
        }
        self.reason.get().is_some()
    }
}
