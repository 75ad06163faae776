//! The flags that every search shares.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use epde::config::{FitnessName, Kind, Preprocessor, Preset};
use epde::{Axis, Experiment};

use super::values::{assignment, named};

#[derive(Debug, Args)]
#[command(next_help_heading = "Search")]
pub struct SearchArgs {
    /// The kind of law, where it is no differential equation of smooth fields
    #[arg(long, value_name = "NAME", value_parser = named(Kind::ALL, |kind| kind.name()))]
    pub kind: Option<Kind>,
    /// The highest derivative on each axis
    #[arg(long, value_name = "t=2,x=3", value_delimiter = ',', value_parser = assignment::<Axis, u8>)]
    pub max_order: Vec<(Axis, u8)>,
    /// The most terms on a right-hand side
    #[arg(long, value_name = "N")]
    pub max_terms: Option<usize>,
    /// `paper` is the published evolutionary search, with Chebyshev derivatives and the discrepancy
    #[arg(long, value_name = "NAME", value_parser = named(Preset::ALL, |preset| preset.name()))]
    pub preset: Option<Preset>,
    /// Take every derivative by this method
    #[arg(long, value_name = "NAME", value_parser = named(Preprocessor::all(), Preprocessor::name))]
    pub preprocessor: Option<Preprocessor>,
    /// How candidates are scored; in `discover`, all but `whitened` select the evolutionary search
    #[arg(long, value_name = "NAME", value_parser = named(FitnessName::ALL, |fitness| fitness.name()))]
    pub fitness: Option<FitnessName>,
    /// Seeds the evolutionary search, bagging and any added noise [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The number of threads, which does not change the result [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
    /// Return the best so far after this time, as Ctrl-C does
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    pub time_limit: Option<f64>,
    /// Records that take no part in the search, and that each listed model must predict
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = "Data")]
    pub validate: Vec<PathBuf>,
    /// Print the result as JSON
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    /// Write result.json and report.html into this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Output")]
    pub out: Option<PathBuf>,
    /// Replace an earlier result in that folder
    #[arg(long, help_heading = "Output")]
    pub overwrite: bool,
}

impl SearchArgs {
    /// The experiment, with each flag that was given in place of its key.
    pub fn over(self, mut experiment: Experiment) -> Experiment {
        let Experiment { preprocessor, tokens, search, output, data, .. } = &mut experiment;
        if !self.validate.is_empty() {
            data.validate = self.validate;
        }
        // Naming the preprocessor that the file sets up keeps its settings.
        if self.preprocessor.is_some_and(|flag| preprocessor.is_none_or(|key| key.name() != flag.name())) {
            *preprocessor = self.preprocessor;
        }
        tokens.max_order.extend(self.max_order);
        search.preset = self.preset.unwrap_or(search.preset);
        search.fitness = self.fitness.or(search.fitness);
        search.kind = self.kind.or(search.kind);
        search.max_terms = self.max_terms.or(search.max_terms);
        search.seed = self.seed.unwrap_or(search.seed);
        search.threads = self.threads.or(search.threads);
        search.time_limit = self.time_limit.or(search.time_limit);
        output.json |= self.json;
        output.dir = self.out.or(output.dir.take());
        output.overwrite |= self.overwrite;
        experiment
    }
}
