//! Runs the engine without the GIL, where Ctrl-C can reach the caller.

use std::ffi::CString;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use epde::{Error, Experiment, Observer};
use pyo3::exceptions::{PyRuntimeError, PyUserWarning};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::raised;

/// How often a waiting caller looks for a signal.
const POLL: Duration = Duration::from_millis(50);
/// The frame that a warning points to: past the package's own function.
const CALLER: i32 = 2;

/// The threads of one call. No pool outlives its call, so a process that has used the package can fork.
pub struct Call {
    pool: ThreadPool,
}

/// Set once the caller has left.
#[derive(Default)]
pub struct Abandoned(AtomicBool);

impl Observer for Abandoned {
    fn cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Call {
    /// With the experiment's number of threads.
    pub fn of(experiment: &Experiment) -> PyResult<Self> {
        let threads = experiment.threads().map_err(raised)?;
        Ok(Self { pool: ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build().map_err(raised)? })
    }

    /// Does short work that borrows from Python.
    pub fn borrowing<T: Send>(&self, py: Python, work: impl FnOnce() -> T + Send) -> T {
        py.detach(|| self.pool.install(work))
    }

    /// Does work of any length, and passes on its warnings. A signal's exception is raised at once; the work then
    /// stops by itself, the next time that it asks its observer.
    pub fn finish<T: Send + 'static>(
        self,
        py: Python,
        work: impl FnOnce(&Abandoned) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let ((sender, results), (log, warnings)) = (mpsc::channel(), mpsc::channel());
        let abandoned = Arc::new(Abandoned::default());
        let observer = abandoned.clone();
        self.pool.spawn(move || {
            let logs = tracing_subscriber::fmt().with_max_level(tracing::Level::WARN);
            let logs = logs.without_time().with_level(false).with_target(false);
            let logs = logs.with_writer(move || Lines(log.clone())).finish();
            let work = std::panic::AssertUnwindSafe(|| work(&observer));
            // A panic in a pool would abort the interpreter. Here it only drops the sender.
            if let Ok(result) = tracing::subscriber::with_default(logs, || std::panic::catch_unwind(work)) {
                sender.send(result).ok();
            }
        });
        let results = Mutex::new(results);
        let result = loop {
            match py.detach(|| results.lock().expect("waiting cannot panic").recv_timeout(POLL)) {
                Ok(result) => break result.map_err(raised),
                Err(RecvTimeoutError::Disconnected) => {
                    break Err(PyRuntimeError::new_err("epde failed internally"));
                }
                Err(RecvTimeoutError::Timeout) => {
                    py.check_signals().inspect_err(|_| abandoned.0.store(true, Ordering::Relaxed))?;
                }
            }
        };
        for warning in warnings.try_iter() {
            PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(warning)?, CALLER)?;
        }
        result
    }
}

/// Sends each line of a log to the caller.
struct Lines(Sender<String>);

impl Write for Lines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.send(String::from_utf8_lossy(line).trim().to_owned()).ok();
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
