//! Measures how far verdicts and intervals can be trusted, on problems drawn at random.

mod experiment;
mod flaws;
mod grammar;
mod kinds;
mod trial;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use epde::Verdict;
use rayon::prelude::*;

use self::grammar::Kind;
use self::trial::{Problem, Trial};

/// Unless kinds are named, one seed in so many gives a delay, a map and a stochastic law too.
const EVERY: u64 = 10;

#[derive(clap::Args)]
pub struct Options {
    /// Which table to print [default: both].
    #[arg(value_parser = ["verdicts", "intervals"])]
    table: Option<String>,
    /// Only laws of these kinds, one of each for every seed [default: a differential equation for every seed, and the
    /// other kinds for every tenth].
    #[arg(long, value_delimiter = ',')]
    kind: Vec<Kind>,
    /// The number of seeds.
    #[arg(long, default_value_t = 2000)]
    runs: u64,
    /// The seed of the first.
    #[arg(long, default_value_t = 0)]
    first_seed: u64,
    /// Only the problems whose flaw or method holds this.
    #[arg(long, default_value = "")]
    only: String,
    /// Print every problem, and not only those that are wrongly `found`.
    #[arg(long)]
    list: bool,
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
    let is_drawn = |&(kind, seed): &(Kind, u64)| match options.kind.is_empty() {
        true => kind == Kind::Differential || seed.is_multiple_of(EVERY),
        false => options.kind.contains(&kind),
    };
    let all = Kind::value_variants().iter().flat_map(|&kind| seeds.clone().map(move |seed| (kind, seed)));
    let seeds: Vec<(Kind, u64)> = all.filter(is_drawn).collect();
    if let Some(folder) = &options.write {
        return seeds.into_par_iter().try_for_each(|(kind, seed)| {
            let name = if kind == Kind::Differential { seed.to_string() } else { format!("{kind:?}-{seed}") };
            write(&Problem::draw(kind, seed)?, &folder.join(name))
        });
    }
    let one = |(kind, seed): (Kind, u64)| -> Result<_> {
        let problem = Problem::draw(kind, seed)?;
        let labels = [
            "all".to_owned(),
            format!("flaw {:?}", problem.flaw),
            format!("method {}", problem.method),
            format!("kind {kind:?}"),
        ];
        let wanted = labels.iter().any(|label| label.contains(&options.only));
        let trial = wanted.then(|| problem.trial()).transpose().with_context(|| format!("seed {seed}"))?;
        Ok(trial.map(|trial| (seed, labels, problem, trial)))
    };
    let mut groups = BTreeMap::<String, Counts>::new();
    for (seed, labels, problem, trial) in
        seeds.into_par_iter().map(one).collect::<Result<Vec<_>>>()?.into_iter().flatten()
    {
        if options.list || (trial.verdict == Verdict::Found && trial.covered.is_none()) {
            let Problem { clean, percent, .. } = &problem;
            let answer = trial.covered.as_ref().map_or("wrong".to_owned(), |intervals| {
                format!(
                    "right ({} of {} intervals)",
                    intervals.iter().filter(|&&holds| holds).count(),
                    intervals.len()
                )
            });
            println!(
                "{answer}, {:?}, seed {seed}, {}, {percent}% noise\n  law    {}\n  found  {}",
                trial.verdict,
                labels[1..].join(", "),
                clean.written(&clean.law.text, true),
                trial.text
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
        format!(
            "{}\n{flaw:?} {percent} {place} {:?}\n",
            clean.written(&law.join("; "), true),
            clean.law.drive
        ),
    )?)
}
