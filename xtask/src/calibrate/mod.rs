//! Measures how far the default method's verdicts and intervals can be trusted.

mod trial;

use anyhow::{Context, Result};
use epde_infer::Verdict;
use rayon::prelude::*;

use trial::{Case, Trial};

/// The noise of the sweep, in percent: from none to more than any problem survives.
const SWEEP: [f64; 9] = [0.0, 0.5, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0];
/// The problems and the noise at which intervals are checked.
const COVERED: [(&str, f64); 7] = [
    ("burgers", 10.0),
    ("kdv", 10.0),
    ("van-der-pol", 2.0),
    ("lotka-volterra", 5.0),
    ("rossler", 2.0),
    ("damped-pendulum", 5.0),
    ("kpz", 5.0),
];

/// What to measure.
#[derive(clap::Subcommand)]
pub enum Measure {
    /// Sweep every problem of the catalogue in noise, and count right and wrong verdicts.
    Verdicts(Draws),
    /// Count how often 95% intervals hold the true coefficients.
    Intervals(Draws),
}

#[derive(clap::Args)]
pub struct Draws {
    /// Noise draws for each problem and level [default: 2 for verdicts, 200 for intervals].
    #[arg(long)]
    runs: Option<u64>,
    /// The seed of the first draw.
    #[arg(long, default_value_t = 0)]
    first_seed: u64,
    /// Only the problems whose name holds this.
    #[arg(long, default_value = "")]
    only: String,
}

impl Draws {
    fn trials(&self, case: &Case, percent: f64, usual: u64) -> Result<Vec<Trial>> {
        let runs = if percent == 0.0 { 1 } else { self.runs.unwrap_or(usual) };
        let seeds = (self.first_seed..self.first_seed + runs).into_par_iter();
        seeds
            .map(|seed| {
                case.trial(percent, seed).with_context(|| format!("{} at {percent}%, seed {seed}", case.name))
            })
            .collect()
    }
}

pub fn run(measure: &Measure) -> Result<()> {
    match measure {
        Measure::Verdicts(draws) => verdicts(draws),
        Measure::Intervals(draws) => intervals(draws),
    }
}

fn verdicts(draws: &Draws) -> Result<()> {
    println!(
        "f found, a ambiguous, x approximate, n none; a capital has the true terms, and ! is a wrong `found`."
    );
    println!("{:24}{}", "noise, %", SWEEP.map(|percent| format!("{percent:<6}")).concat());
    let mut all = Vec::new();
    for problem in epde_catalogue::all().iter().filter(|problem| problem.name.contains(&draws.only)) {
        let (case, mut line) = (Case::new(problem)?, format!("{:24}", problem.name));
        for percent in SWEEP {
            let trials = draws.trials(&case, percent, 2)?;
            line += &format!("{:5} ", trials.iter().map(mark).collect::<String>());
            all.extend(trials);
        }
        println!("{line}");
    }
    all.iter().filter(|trial| mark(trial) == '!').for_each(|trial| println!("wrong: {}", trial.text));
    let count = |marks: &str| all.iter().filter(|trial| marks.contains(mark(trial))).count();
    let (found, wrong) = (count("F!"), count("!"));
    let share = 100.0 * wrong as f64 / found.max(1) as f64;
    println!(
        "{} runs, {} with the true terms; {found} found, {wrong} of them wrong ({share:.1}%)",
        all.len(),
        count("FAX")
    );
    Ok(())
}

fn mark(trial: &Trial) -> char {
    let letter = match trial.verdict {
        Verdict::Found if trial.coefficients.is_none() => '!',
        Verdict::Found => 'f',
        Verdict::Ambiguous => 'a',
        Verdict::Approximate => 'x',
        Verdict::None => 'n',
    };
    if trial.coefficients.is_some() { letter.to_ascii_uppercase() } else { letter }
}

fn intervals(draws: &Draws) -> Result<()> {
    for (name, percent) in COVERED.into_iter().filter(|(name, _)| name.contains(&draws.only)) {
        let case = Case::new(&epde_catalogue::by_name(name).context("the catalogue lacks a problem")?)?;
        let trials = draws.trials(&case, percent, 200)?;
        let right: Vec<_> = trials.iter().filter_map(|trial| trial.coefficients.as_ref()).collect();
        let coverage = (0..right.first().map_or(0, |coefficients| coefficients.len())).map(|j| {
            let covered =
                right.iter().filter(|all| (all[j].value - all[j].truth).abs() <= 1.96 * all[j].error).count();
            format!(" {:.1}", 100.0 * covered as f64 / right.len() as f64)
        });
        let (found, coverage) =
            (trials.iter().filter(|trial| mark(trial) == 'F').count(), coverage.collect::<String>());
        println!(
            "{name:16} {percent:>2}% noise: {} runs, {} right, {found} found; coverage, %:{coverage}",
            trials.len(),
            right.len()
        );
    }
    Ok(())
}
