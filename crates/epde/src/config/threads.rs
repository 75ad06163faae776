//! The threads that an experiment runs on.

use super::Experiment;
use crate::Error;
use crate::error::within;

const MOST_THREADS: usize = 256;

impl Experiment {
    /// The checked number of threads, if it is set.
    pub fn threads(&self) -> Result<Option<usize>, Error> {
        within("search.threads", self.search.threads, 1..=MOST_THREADS)
    }

    /// Does some work on the experiment's number of threads, or else in rayon's current pool.
    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
        match self.threads()? {
            Some(threads)
                if rayon::current_thread_index().is_none() || threads != rayon::current_num_threads() =>
            {
                rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(work)
            }
            // On a thread of the pool, each parallel step starts without a handover.
            _ => rayon::scope(|_| work()),
        }
    }
}
