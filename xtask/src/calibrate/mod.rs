//! Measures how far verdicts and intervals can be trusted, on problems drawn at random.

mod experiment;
mod flaws;
mod grammar;
mod trial;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use epde::Verdict;
use rayon::prelude::*;

use self::trial::{Problem, Trial};

#[derive(clap::Args)]
pub struct Options {
    /// Which table to print [default: both].
    #[arg(value_parser = ["verdicts", "intervals"])]
    table: Option<String>,
    /// The number of problems.
    #[arg(long, default_value_t = 2000)]
    runs: u64,
    /// The seed of the first.
    #[arg(long, default_value_t = 0)]
    first_seed: u64,
    /// Only the problems whose flaw or method holds this.
    #[arg(long, default_value = "")]
    only: String,
    /// Fail if more than this many per cent of the `found` verdicts are wrong.
    #[arg(long)]
    most_wrong: Option<f64>,
    /// Write each problem's files and its law into this folder, and run nothing.
    #[arg(long)]
    write: Option<PathBuf>,
}

/// The trials of one flaw or method.
#[derive(Clone, Copy, Default)]
struct Counts {
    runs: u32,
    right: u32,
    found: u32,
    wrong: u32,
    /// The right answers at noise up to 5%, and those of them that say `found`.
    quiet: [u32; 2],
    /// The intervals of right answers that are `found` or come from `fit`, and those of them that hold the truth.
    intervals: [u32; 2],
}

impl Counts {
    fn add(&mut self, problem: &Problem, trial: &Trial) {
        let (right, found) = (trial.covered.is_some(), trial.verdict == Verdict::Found);
        let searched = problem.method != "fit";
        self.runs += 1;
        self.right += u32::from(right);
        self.found += u32::from(found && searched);
        self.wrong += u32::from(found && searched && !right);
        if right && searched && problem.percent <= 5.0 {
            self.quiet = [self.quiet[0] + 1, self.quiet[1] + u32::from(found)];
        }
        for &holds in trial.covered.iter().flatten().filter(|_| found || !searched) {
            self.intervals = [self.intervals[0] + 1, self.intervals[1] + u32::from(holds)];
        }
    }
}

fn percent(part: u32, whole: u32) -> f64 {
    100.0 * f64::from(part) / f64::from(whole.max(1))
}

pub fn run(options: &Options) -> Result<()> {
    let seeds = options.first_seed..options.first_seed + options.runs;
    if let Some(folder) = &options.write {
        return seeds
            .into_par_iter()
            .try_for_each(|seed| write(&Problem::draw(seed)?, &folder.join(seed.to_string())));
    }
    let one = |seed: u64| -> Result<_> {
        let problem = Problem::draw(seed)?;
        let labels =
            ["all".to_owned(), format!("flaw {:?}", problem.flaw), format!("method {}", problem.method)];
        let wanted = labels.iter().any(|label| label.contains(&options.only));
        let trial = wanted.then(|| problem.trial()).transpose().with_context(|| format!("seed {seed}"))?;
        Ok(trial.map(|trial| (seed, labels, problem, trial)))
    };
    let mut groups = BTreeMap::<String, Counts>::new();
    for (seed, labels, problem, trial) in
        seeds.into_par_iter().map(one).collect::<Result<Vec<_>>>()?.into_iter().flatten()
    {
        if trial.verdict == Verdict::Found && trial.covered.is_none() {
            let Problem { clean, percent, .. } = &problem;
            println!(
                "wrong, seed {seed}, {}, {}, {percent}% noise\n  law    {}\n  found  {}",
                labels[1], labels[2], clean.law.text, trial.text
            );
        }
        labels.into_iter().for_each(|label| groups.entry(label).or_default().add(&problem, &trial));
    }
    if options.table.as_deref() != Some("intervals") {
        println!(
            "\n| Problems | Runs | True law | `found` | Of those, wrong | Right at up to 5% noise, and `found` |\n|---|---|---|---|---|---|"
        );
        for (label, Counts { runs, right, found, wrong, quiet, .. }) in &groups {
            println!(
                "| {label} | {runs} | {right} | {found} | {wrong} ({:.1}%) | {:.0}% |",
                percent(*wrong, *found),
                percent(quiet[1], quiet[0])
            );
        }
    }
    if options.table.as_deref() != Some("verdicts") {
        println!("\n| Problems | 95% intervals | Hold the truth |\n|---|---|---|");
        for (label, Counts { intervals: [all, held], .. }) in &groups {
            println!("| {label} | {all} | {:.1}% |", percent(*held, *all));
        }
    }
    let all = groups.get("all").copied().unwrap_or_default();
    let within = |most: f64| all.found > 0 && percent(all.wrong, all.found) <= most;
    ensure!(
        options.most_wrong.is_none_or(within),
        "{} of {} `found` verdicts are wrong",
        all.wrong,
        all.found
    );
    Ok(())
}

/// A file for each run, and `law.txt` with the law, its flaw, its noise and whether it lies outside.
fn write(Problem { clean, flaw, percent, data, .. }: &Problem, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let names: Vec<String> = data.variables().iter().map(|variable| variable.name.clone()).collect();
    for (index, run) in data.runs().iter().filter_map(|run| run.as_grid()).enumerate() {
        std::fs::write(folder.join(format!("run-{index}.npz")), epde_io::to_npz(data.axes(), &names, run)?)?;
    }
    let law: Vec<String> =
        clean.equations.iter().map(|equation| clean.symbols.equation_text(equation)).collect();
    let place = if clean.law.outside { "outside" } else { "inside" };
    Ok(std::fs::write(
        folder.join("law.txt"),
        format!("{}\n{flaw:?} {percent} {place} {:?}\n", law.join("; "), clean.law.drive),
    )?)
}
