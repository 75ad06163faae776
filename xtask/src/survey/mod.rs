//! Times the command on inputs of two sizes, on one thread and on two.

mod jobs;

use std::path::Path;

use anyhow::Result;
use clap::Args;
use epde::Outcome;
use epde::outcome::significant;

use self::jobs::Job;
use crate::document::{self, Body, Section, row};
use crate::inputs::Input;
use crate::process::{self, Epde, Measured};
use crate::truth::Truth;

/// A command is repeated up to so many times, until it has taken so many seconds. The fastest run counts.
const REPEATS: usize = 5;
const REPEAT_FOR: f64 = 8.0;
/// The libraries that write the formats that we only read.
const WRITERS: &str = "numpy scipy h5py netCDF4 openpyxl";

/// What to time.
#[derive(Args)]
pub struct Options {
    /// Only the rows whose command holds this text, such as `sindy` or `plane`.
    #[arg(long, default_value = "")]
    only: String,
}

impl Job {
    fn command(&self, input: Input) -> Vec<String> {
        let fill = |argument: &str| match argument {
            "FILE" => format!("{}.{}", input.name(), self.extension),
            "TRUTH" => input.truth().join("; "),
            other => other.to_owned(),
        };
        self.arguments.split('|').chain(input.flags().iter().copied()).map(fill).collect()
    }

    fn title(&self) -> String {
        self.arguments
            .replace("FILE", &format!("{}.{}", self.inputs[1].name(), self.extension))
            .replace('|', " ")
    }

    fn prepare(&self, folder: &Path, input: Input) -> Result<()> {
        let file = folder.join(input.name()).with_extension(self.extension);
        input.write(folder, if self.extension == "csv" { "csv" } else { "npz" })?;
        if !file.exists() {
            let mut convert = process::python("writers", WRITERS, "convert.py")?;
            process::execute(convert.arg(file.with_extension("npz")).arg(file))?;
        }
        Ok(())
    }

    fn measure(&self, epde: &Epde, folder: &Path, input: Input, threads: usize) -> Result<Measured> {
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
}

/// Whether a search recommends the truth; nothing for the other commands.
fn answer(input: Input, measured: &Measured) -> Result<String> {
    let outcome = match measured.output.as_deref().map(Outcome::from_json) {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(_)) => return Ok(String::new()),
        Err(error) => return Ok(error.clone()),
    };
    let truth = Truth::of(outcome.data.symbols(), input.truth())?;
    let system = outcome.model.map(|model| model.parse(&truth.symbols)).transpose()?;
    let right = system.and_then(|system| truth.error(&system)).is_some();
    Ok(format!("{}, {}", if right { "right" } else { "wrong" }, outcome.verdict))
}

pub fn run(options: &Options) -> Result<()> {
    let (epde, folder) = (Epde::build()?, crate::workspace().join("target/survey"));
    let inputs = folder.join("inputs");
    let mut rows = vec![row([
        "Command",
        "Seconds",
        "MiB",
        "Answer",
        "Second core",
        "Time, 10x",
        "Memory, 10x",
        "Answer on a tenth",
    ])];
    for job in jobs::all().iter().filter(|job| job.title().contains(&options.only)) {
        let [small, large] = job.inputs;
        let tenth = job.measure(&epde, &inputs, small, 2)?;
        let (alone, both) = (job.measure(&epde, &inputs, large, 1)?, job.measure(&epde, &inputs, large, 2)?);
        let ratios =
            [alone.seconds / both.seconds, both.seconds / tenth.seconds, both.peak_mib / tenth.peak_mib];
        let [second, time, memory] = ratios.map(|ratio| format!("{ratio:.2}"));
        let (seconds, peak) = (significant(both.seconds, 2), format!("{:.0}", both.peak_mib));
        let (answer, lesser) = (answer(large, &both)?, answer(small, &tenth)?);
        rows.push(row([&job.title(), &seconds, &peak, &answer, &second, &time, &memory, &lesser]));
        eprintln!("{}", rows[rows.len() - 1].join(" | "));
    }
    let note = "Wall time and peak memory of the whole process on two threads, with the speed-up over one thread, \
        and the growth from an input with a tenth of the samples. The data have 2% noise.";
    let section = Section::new("survey", "Every command", note, Body::Table(rows));
    print!("{}", section.markdown());
    document::write(&folder, "Time and memory", "From cargo xtask survey.", &[section])
}
