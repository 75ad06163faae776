//! Runs other programs: Python in environments of its own, and `epde` under a stopwatch.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// Runs a command and returns what it printed. Its log is shown only if it fails.
pub fn execute(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// A command for a script of `xtask/peers`, in a virtual environment that is made from PyPI if need be.
pub fn python(environment: &str, requirements: &str, script: &str) -> Result<Command> {
    let peers = crate::workspace().join("target/peers");
    let home = peers.join(environment);
    let (python, installed) = (home.join("bin/python"), home.join("requirements.txt"));
    if fs::read_to_string(&installed).ok().as_deref() != Some(requirements) {
        eprintln!("installing {requirements} in {}", home.display());
        execute(Command::new("python3").args(["-m", "venv"]).arg(&home))?;
        execute(Command::new(&python).args(["-m", "pip", "install"]).args(requirements.split(' ')))?;
        fs::write(installed, requirements)?;
    }
    let mut command = Command::new(python);
    command.arg(crate::workspace().join("xtask/peers").join(script));
    command.env("PYTHONPYCACHEPREFIX", peers.join("cache"));
    Ok(command)
}

/// The release build of the command.
pub struct Epde(PathBuf);

/// What one process cost, and what it printed.
pub struct Measured {
    pub seconds: f64,
    pub peak_mib: f64,
    /// Standard output; or after an error, its message.
    pub output: Result<String, String>,
}

impl Epde {
    pub fn build() -> Result<Self> {
        let mut cargo = Command::new(env!("CARGO"));
        execute(cargo.args(["build", "--release", "--package", "epde-cli"]).current_dir(crate::workspace()))?;
        let profiles =
            std::env::current_exe()?.ancestors().nth(2).context("xtask lies in target/")?.to_owned();
        Ok(Self(profiles.join("release/epde")))
    }

    /// Runs it in a folder. GNU time reports the peak memory, which in a child of ours would start from our own.
    pub fn measure(
        &self,
        folder: &Path,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
        threads: usize,
    ) -> Result<Measured> {
        let mut command = Command::new("time");
        command.args(["--quiet", "--format", "%M"]).arg(&self.0).args(arguments).current_dir(folder);
        command.env("RAYON_NUM_THREADS", threads.to_string());
        let start = Instant::now();
        let output = command.output().context("cannot start GNU time; install the package `time`")?;
        let (seconds, log) = (start.elapsed().as_secs_f64(), String::from_utf8_lossy(&output.stderr));
        let kib: f64 = log.lines().last().unwrap_or_default().parse().context("GNU time gave no memory")?;
        let output = match output.status.code() {
            Some(0 | 1) => Ok(String::from_utf8(output.stdout)?),
            _ => {
                Err(log.lines().find(|line| line.starts_with("error")).unwrap_or("it was killed").to_owned())
            }
        };
        Ok(Measured { seconds, peak_mib: kib / 1024.0, output })
    }
}
