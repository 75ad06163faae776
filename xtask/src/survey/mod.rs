//! Times the command on inputs of two sizes, on one thread and on two.

mod cases;
mod jobs;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::Args;
use epde::Outcome;
use epde::outcome::significant;

use self::cases::Case;
use self::jobs::Job;
use crate::document::{self, Body, Section, row};
use crate::process::{self, Epde, Measured};

/// A command is repeated up to so many times, until it has taken so many seconds. The fastest run counts.
const REPEATS: usize = 5;
const REPEAT_FOR: f64 = 2.0;
/// The libraries that write the formats that we only read.
const WRITERS: &str = "numpy scipy h5py netCDF4 openpyxl";

/// What to time.
#[derive(Args)]
pub struct Options {
    /// Only the rows whose command holds this text, such as `sindy` or `plane`.
    #[arg(long, default_value = "")]
    only: String,
    /// A Python that has the package `epde_rs`, to time the same calls from there.
    #[arg(long)]
    python: Option<PathBuf>,
}

impl Job {
    fn command(&self, input: &Case) -> Vec<String> {
        let fill = |argument: &str| match argument {
            "FILE" => format!("{}.{}", input.name, self.extension),
            "TRUTH" => input.law.clone(),
            other => other.to_owned(),
        };
        self.arguments.split('|').chain(input.flags.iter().map(String::as_str)).map(fill).collect()
    }

    fn title(&self) -> String {
        self.arguments
            .replace("FILE", &format!("{}.{}", self.inputs[1].name, self.extension))
            .replace('|', " ")
    }

    fn prepare(&self, folder: &Path, input: &Case) -> Result<()> {
        let file = folder.join(&input.name).with_extension(self.extension);
        input.write(folder, if self.extension == "csv" { "csv" } else { "npz" })?;
        if !file.exists() {
            let mut convert = process::python("writers", WRITERS, "convert.py")?;
            process::execute(convert.arg(file.with_extension("npz")).arg(file))?;
        }
        Ok(())
    }

    fn measure(&self, epde: &Epde, folder: &Path, input: &Case, threads: usize) -> Result<Measured> {
        self.prepare(folder, input)?;
        let mut command = self.command(input);
        command.extend((command[0] != "init").then(|| "--json".to_owned()));
        let once = || epde.measure(folder, &command, threads);
        let mut best = once()?;
        for _ in 1..REPEATS.min((REPEAT_FOR / best.seconds).ceil() as usize) {
            let next = once()?;
            best = Measured {
                peak_mib: best.peak_mib.max(next.peak_mib),
                seconds: best.seconds.min(next.seconds),
                ..best
            };
        }
        Ok(best)
    }

    /// The seconds of the same call from Python, if the package has one that takes arrays.
    fn in_python(&self, python: &Path, folder: &Path) -> Result<Option<f64>> {
        let (command, script) = (self.command(&self.inputs[1]), "xtask/peers/run_package.py");
        if command[0] == "inspect" || self.arguments.contains("--out") {
            return Ok(None);
        }
        let mut call = Command::new(std::path::absolute(python)?);
        call.arg(crate::workspace().join(script)).args(command).current_dir(folder);
        Ok(Some(process::execute(&mut call)?.trim().parse()?))
    }
}

/// Whether a search recommends the truth; nothing for the other commands.
fn answer(input: &Case, measured: &Measured) -> Result<String> {
    let outcome = match measured.output.as_deref().map(Outcome::from_json) {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(_)) => return Ok(String::new()),
        Err(error) => return Ok(error.clone()),
    };
    let right = input.is_recommended(&outcome);
    Ok(format!("{}, {}", if right { "right" } else { "wrong" }, outcome.verdict))
}

pub fn run(options: &Options) -> Result<()> {
    let (epde, folder) = (Epde::build()?, crate::workspace().join("target/survey"));
    let inputs = folder.join("inputs");
    let mut rows = vec![row([
        "Command",
        "Seconds",
        "From Python",
        "MiB",
        "Answer",
        "Second core",
        "Time, 10x",
        "Memory, 10x",
        "Answer on a tenth",
    ])];
    for job in jobs::all()?.iter().filter(|job| job.title().contains(&options.only)) {
        let [small, large] = &job.inputs;
        let tenth = job.measure(&epde, &inputs, small, 2)?;
        let (alone, both) = (job.measure(&epde, &inputs, large, 1)?, job.measure(&epde, &inputs, large, 2)?);
        let ratios =
            [alone.seconds / both.seconds, both.seconds / tenth.seconds, both.peak_mib / tenth.peak_mib];
        let [second, time, memory] = ratios.map(|ratio| format!("{ratio:.2}"));
        let (seconds, peak) = (significant(both.seconds, 2), format!("{:.0}", both.peak_mib));
        let (answer, lesser) = (answer(large, &both)?, answer(small, &tenth)?);
        let python = options.python.as_deref().map(|python| job.in_python(python, &inputs)).transpose()?;
        let python = python.flatten().map(|seconds| significant(seconds, 2)).unwrap_or_default();
        rows.push(row([&job.title(), &seconds, &python, &peak, &answer, &second, &time, &memory, &lesser]));
        eprintln!("{}", rows[rows.len() - 1].join(" | "));
    }
    let note = "Wall time and peak memory of the whole process on two threads, with the speed-up over one thread, \
        and the growth from an input with a tenth of the samples. The data have 2% noise.";
    let section = Section::new("survey", "Every command", note, Body::Table(rows));
    print!("{}", section.markdown());
    document::write(&folder, "Time and memory", "From cargo xtask survey.", &[section])
}
