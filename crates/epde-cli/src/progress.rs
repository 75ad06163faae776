//! The progress bar, and Ctrl-C.

use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use epde::Observer;
use indicatif::{ProgressBar, ProgressStyle};

/// What a shell reports for a process that SIGINT ended.
const ABORTED: i32 = 130;
const TICK: Duration = Duration::from_millis(100);

/// Shows a run on a terminal. The first Ctrl-C ends its search, and the second ends the program.
pub struct Progress {
    bar: ProgressBar,
    uncounted: ProgressStyle,
    counted: ProgressStyle,
    interrupted: Arc<AtomicBool>,
}

impl Progress {
    pub fn start(show: bool) -> Result<Self> {
        let uncounted = ProgressStyle::with_template("{prefix}{spinner} {msg} ({elapsed})")?;
        let counted =
            ProgressStyle::with_template("{prefix}{spinner} {msg} {bar:30} {pos}/{len} ({elapsed})")?;
        let mut bar = ProgressBar::hidden();
        if show && std::io::stderr().is_terminal() {
            bar = ProgressBar::new_spinner().with_style(uncounted.clone());
            bar.enable_steady_tick(TICK);
        }
        let interrupted = Arc::new(AtomicBool::new(false));
        let (flag, notice) = (interrupted.clone(), bar.clone());
        ctrlc::set_handler(move || {
            if flag.swap(true, Ordering::Relaxed) {
                notice.finish_and_clear();
                std::process::exit(ABORTED);
            }
            notice.set_prefix("Stopping; Ctrl-C again quits at once. ");
        })?;
        Ok(Self { bar, uncounted, counted, interrupted })
    }
}

impl Observer for Progress {
    fn stage(&self, name: &str) {
        self.bar.set_style(self.uncounted.clone());
        self.bar.unset_length();
        self.bar.set_message(name.to_owned());
    }

    fn progress(&self, done: usize, total: usize) {
        if self.bar.length().is_none() {
            self.bar.set_length(total as u64);
            self.bar.set_style(self.counted.clone());
        }
        self.bar.set_position(done as u64);
    }

    fn cancelled(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
