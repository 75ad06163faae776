//! The time limit and cancellation, as a search sees them.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crate::{Observer, Stop};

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
