//! Rebuilds the paper's Tables 1 to 7 and its Figure 4.

mod case;
mod figures;
mod paper;
mod runs;
mod summary;
mod tally;
mod terms;

use std::num::{NonZeroU16, NonZeroUsize};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use epde::config::Preprocessor;

use self::case::{Case, Method};
use self::paper::Paper;
use self::runs::{Job, Trial};
use self::tally::Seeds;
use self::terms::Terms;
use crate::{document, selects};

/// The noise levels of `--quick`, in per cent.
const QUICK_NOISE: [f64; 2] = [0.0, 1.0];

/// What to run, and where.
#[derive(Args)]
pub struct Options {
    /// The cases. Default: all.
    #[arg(long, value_delimiter = ',', value_parser = crate::paper_cases())]
    case: Vec<String>,
    /// The noise levels in per cent, among the paper's. Default: all.
    #[arg(long, value_delimiter = ',')]
    noise: Vec<f64>,
    /// The methods.
    #[arg(long, value_delimiter = ',', default_value = "published,whitened,default,sindy")]
    method: Vec<Method>,
    /// The number of seeds.
    #[arg(long, default_value = "10")]
    seeds: NonZeroU16,
    /// One seed, on clean data and at 1% noise.
    #[arg(long, conflicts_with_all = ["seeds", "noise"])]
    quick: bool,
    /// Smooth the data before the evolutionary search's Chebyshev fits, by a Gaussian of so many samples.
    #[arg(long, value_name = "SAMPLES")]
    smoothing: Option<f64>,
    /// A folder with the published burgers.mat, kdv.mat, data_20.npy and t_20.npy, to use in place of datasets/.
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
    /// The folder for the report and the runs. Default: target/reproduce.
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Repeat the runs that the folder holds, as after a change to the code.
    #[arg(long)]
    fresh: bool,
    /// The number of runs side by side, each on one thread. Default: one for each core.
    #[arg(long)]
    jobs: Option<NonZeroUsize>,
}

/// The selected runs, once they are made.
struct Study<'a> {
    cases: &'a [Case],
    methods: &'a [Method],
    trials: &'a [Trial<'a>],
}

impl<'a> Study<'a> {
    fn seeds(&self, case: &'a Case, method: Method, noise: f64) -> Option<Seeds<'a>> {
        Seeds::of(self.trials, case, method, noise)
    }

    /// The noise levels at which a method ran on a case.
    fn levels(&self, case: &'a Case, method: Method) -> impl Iterator<Item = (f64, Seeds<'a>)> {
        case.printed.noise.iter().filter_map(move |&noise| Some((noise, self.seeds(case, method, noise)?)))
    }

    /// The methods that ran on a case.
    fn methods(&self, case: &'a Case) -> impl Iterator<Item = Method> {
        self.methods.iter().copied().filter(move |&method| self.levels(case, method).next().is_some())
    }

    fn ran(&self, case: &'a Case, noise: f64) -> bool {
        self.methods.iter().any(|&method| self.seeds(case, method, noise).is_some())
    }
}

impl Options {
    /// The runs, seed by seed, so that an interruption leaves every cell with about as many.
    fn jobs<'a>(&self, cases: &'a [Case]) -> Result<Vec<Job<'a>>> {
        for level in &self.noise {
            ensure!(
                cases.iter().any(|case| case.printed.noise.contains(level)),
                "the paper has no {level}% noise in these cases; it has 0, 1, 2.5 and 5, with 10 for burgers \
                 and 0.5 for the others"
            );
        }
        let mut jobs = Vec::new();
        for seed in 0..self.seeds.get() {
            for case in cases {
                for &noise in case.printed.noise.iter().filter(|level| selects(&self.noise, level)) {
                    for &method in
                        self.method.iter().filter(|method| seed == 0 || noise > 0.0 || method.evolves())
                    {
                        let Some(mut experiment) = case.experiment(method, noise, seed.into())? else {
                            continue;
                        };
                        if let Some(Preprocessor::Chebyshev(fits)) = &mut experiment.preprocessor
                            && method.evolves()
                        {
                            fits.smoothing = self.smoothing.or(fits.smoothing);
                        }
                        jobs.push(Job { case, method, noise, experiment });
                    }
                }
            }
        }
        ensure!(!jobs.is_empty(), "nothing to run: `pinn` is for burgers alone");
        Ok(jobs)
    }
}

pub fn run(mut options: Options) -> Result<()> {
    if options.quick {
        (options.seeds, options.noise) = (NonZeroU16::MIN, QUICK_NOISE.into());
    }
    options.method.sort();
    options.method.dedup();
    let Paper { slips, summary, cases } = Paper::printed()?;
    let cases = cases.into_iter().filter(|case| selects(&options.case, &case.name));
    let cases: Vec<_> = cases.map(|case| Case::new(case, options.data.as_deref())).collect::<Result<_>>()?;
    let jobs = options.jobs(&cases)?;
    let folder = options.out.unwrap_or_else(|| crate::workspace().join("target/reproduce"));
    let workers = options.jobs.map_or_else(std::thread::available_parallelism, Ok)?;
    let (store, source) = match options.data {
        Some(_) => ("runs-on-published-data", "the published files, and our own for van-der-pol"),
        None => ("runs", "this project's own solutions"),
    };
    let trials = runs::all(&jobs, &folder.join(store), workers.get(), options.fresh)?;

    let study = Study { cases: &cases, methods: &options.method, trials: &trials };
    let tables = Terms::all(&study)?;
    let mut sections = vec![terms::sums(&tables)];
    sections.extend(figures::successes(&study)?);
    sections.extend(tables.iter().map(Terms::side_by_side));
    sections.extend([summary::sindy(&study), summary::overall(&study, &summary)]);
    sections.extend(figures::figure_4(&study)?);
    sections.extend([summary::structure(&study), summary::times(&study)]);
    sections.extend([terms::shortfalls(&tables), summary::slips(&slips)]);
    sections.retain(|section| !section.is_empty());
    let opening = format!(
        "Seeds: {}. Data: {source}. On clean data, default and sindy run once, since they draw no random numbers. \
         For burgers, published has the discrepancy as its fitness, and pinn has Table 8's.{}",
        options.seeds,
        options
            .smoothing
            .map(|width| format!(" Smoothing before Chebyshev fits, in samples: {width}."))
            .unwrap_or_default()
    );
    document::write(&folder, "The EPDE paper, reproduced", &opening, &sections)?;
    print!("{}", sections[0].markdown());
    Ok(())
}
