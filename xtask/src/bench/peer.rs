//! Installs the Python peers, and hands them work.

use std::fs;
use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use serde::Deserialize;

use crate::process::{execute, python};

/// A program that we are timed against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Peer {
    /// PySINDy.
    Pysindy,
    /// Python EPDE, whose packages take about 6 GB.
    Epde,
    /// SciPy's least squares on its solver, for `epde fit`.
    Scipy,
    /// PASTIS, in the package StochasticForceInference.
    Pastis,
    /// Operon, in the package pyoperon.
    Operon,
}

/// What `peers/harness.py` writes.
#[derive(Deserialize)]
pub struct Reply {
    /// Absent if the time limit cut the work short.
    pub seconds: Option<f64>,
    pub systems: Vec<Vec<String>>,
    pub peak_kib: u64,
}

impl Peer {
    fn name(self) -> &'static str {
        match self {
            Self::Pysindy => "pysindy",
            Self::Epde => "epde",
            Self::Scipy => "scipy",
            Self::Pastis => "pastis",
            Self::Operon => "operon",
        }
    }

    fn requirements(self) -> &'static str {
        match self {
            Self::Pysindy => "pysindy==2.1.0",
            Self::Scipy => "scipy",
            // It declares no dependencies.
            Self::Epde => "epde==1.2.17 numpy scipy scikit-learn matplotlib pandas psutil seaborn dill torch",
            Self::Pastis => "stochasticforceinference==2.0.4",
            Self::Operon => "pyoperon==0.6.2 scikit-learn scipy",
        }
    }

    /// Does the requested work on one thread, in a new process, on the folder's `data.npz`.
    pub fn ask(self, folder: &Path, request: &serde_json::Value) -> Result<Reply> {
        fs::write(folder.join("request.json"), request.to_string())?;
        let mut command = python(self.name(), self.requirements(), &format!("run_{}.py", self.name()))?;
        command.arg(folder);
        execute(command.envs(["OMP", "OPENBLAS", "MKL"].map(|name| (format!("{name}_NUM_THREADS"), "1"))))?;
        Ok(serde_json::from_slice(&fs::read(folder.join("reply.json"))?)?)
    }
}
