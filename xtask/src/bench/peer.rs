//! Installs the Python peers, and hands them work.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde::Deserialize;

/// A program that we are timed against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Peer {
    /// PySINDy.
    Pysindy,
    /// Python EPDE, whose packages take about 6 GB.
    Epde,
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
        }
    }

    fn requirements(self) -> &'static str {
        match self {
            Self::Pysindy => "pysindy==2.1.0",
            // It declares no dependencies.
            Self::Epde => "epde==1.2.17 numpy scipy scikit-learn matplotlib pandas psutil seaborn dill torch",
        }
    }

    /// The Python of a virtual environment that holds the peer, which is made if need be.
    fn python(self) -> Result<PathBuf> {
        let home = crate::workspace().join("target/peers").join(self.name());
        let (python, installed) = (home.join("bin/python"), home.join("requirements.txt"));
        if fs::read_to_string(&installed).ok().as_deref() != Some(self.requirements()) {
            eprintln!("installing {} in {}", self.requirements(), home.display());
            execute(Command::new("python3").args(["-m", "venv"]).arg(&home))?;
            execute(
                Command::new(&python).args(["-m", "pip", "install"]).args(self.requirements().split(' ')),
            )?;
            fs::write(installed, self.requirements())?;
        }
        Ok(python)
    }

    /// Does the requested work on one thread, in a new process, on the folder's `data.npz`.
    pub fn ask(self, folder: &Path, request: &serde_json::Value) -> Result<Reply> {
        fs::write(folder.join("request.json"), request.to_string())?;
        let script = crate::workspace().join(format!("xtask/peers/run_{}.py", self.name()));
        let mut command = Command::new(self.python()?);
        command
            .arg(script)
            .arg(folder)
            .env("PYTHONPYCACHEPREFIX", crate::workspace().join("target/peers/cache"));
        execute(command.envs(["OMP", "OPENBLAS", "MKL"].map(|name| (format!("{name}_NUM_THREADS"), "1"))))?;
        Ok(serde_json::from_slice(&fs::read(folder.join("reply.json"))?)?)
    }
}

fn execute(command: &mut Command) -> Result<()> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
