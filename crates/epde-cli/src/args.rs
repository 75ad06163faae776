//! The command line.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, Args, Parser, Subcommand, ValueHint};
use epde::Axis;
use epde::config::{FitnessName, OptimizerName, Preprocessor, Preset};

use crate::example::Example;
use crate::simulate::{self, SimulateArgs};

const EXAMPLES: &str = "\
Examples:
  epde example burgers && epde discover burgers.npz
  epde inspect measurements.csv
  epde discover measurements.csv --out results
  epde fit \"u_tt = a*sin(u) + b*u_t\" pendulum.csv
  epde sindy measurements.csv --optimizer ssr
  epde simulate results/result.json --until 40 --out forecast.csv

Exit status: 0 with a model, 1 with the verdict `none`, 2 for an error.";

const DISCOVER_EXAMPLES: &str = "\
Examples:
  epde discover series.csv
  epde discover run-1.csv run-2.csv --inputs force --out results
  epde discover field.npy --axes t=0:1,x=1:2 --max-order t=1,x=3
  epde discover burgers.mat --preset paper --seed 3 --json
  epde discover experiment.toml
  epde discover results/result.json        (repeats that run)";

const SINDY_EXAMPLES: &str = "\
Examples:
  epde sindy series.csv --optimizer ssr --bags 100      (sweeps the sparsity, and selects)
  epde sindy series.csv --degree 2 --threshold 0.1 --preprocessor finite-difference
  epde sindy pendulum.csv --order 2 --degree 1 --fourier 1
  epde sindy field.npz --optimizer evidence-greedy --sigma 0.01 --max-order x=3
  epde sindy experiment.toml                            (every parameter is under [sindy])";

const FIT_EXAMPLES: &str = "\
Examples:
  epde fit \"u_tt = a*sin(u) + b*u_t\" pendulum.csv --rival \"u_tt = a*u + b*u_t\"
  epde fit \"u_t = a*u - b*u*v; v_t = c*u*v - d*v\" populations.csv
  epde fit \"u_t = a*u + b*cos(w*t)\" driven.csv --start w=2.4
  epde fit experiment.toml                 (the equations under [fit])";

/// Find the differential equations behind data.
#[derive(Debug, Parser)]
#[command(name = "epde", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Log to standard error: -v for debug, -vv for trace
    #[arg(short, long, action = ArgAction::Count, global = true, display_order = 100)]
    pub verbose: u8,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Find the equations. Several files are several runs of one system
    #[command(after_help = DISCOVER_EXAMPLES)]
    Discover {
        #[command(flatten)]
        data: DataArgs,
        #[command(flatten)]
        search: SearchArgs,
    },
    /// Find the equations by sparse regression on a fixed library
    #[command(after_help = SINDY_EXAMPLES)]
    Sindy {
        #[command(flatten)]
        data: DataArgs,
        #[command(flatten)]
        sindy: SindyArgs,
        #[command(flatten)]
        search: SearchArgs,
    },
    /// Fit and judge an equation that you propose
    #[command(after_help = FIT_EXAMPLES)]
    Fit {
        /// One equation for each field, separated by `;`. Names that the data lack are constants
        equation: String,
        #[command(flatten)]
        data: DataArgs,
        /// Another model to compare with; may be repeated
        #[arg(long, value_name = "EQUATION")]
        rival: Vec<String>,
        /// Starting values for constants inside functions
        #[arg(long, value_name = "w=2.4,k=1", value_delimiter = ',', value_parser = assignment::<String, f64>)]
        start: Vec<(String, f64)>,
        #[command(flatten)]
        search: SearchArgs,
    },
    /// Solve a model, forecast, and compare with data
    #[command(after_help = simulate::EXAMPLES)]
    Simulate(SimulateArgs),
    /// Show how the files were understood: axes, fields, gaps, estimated noise
    Inspect {
        #[command(flatten)]
        data: DataArgs,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write a commented experiment TOML for these files
    Init {
        #[command(flatten)]
        data: DataArgs,
        /// The file to write, or `-` for standard output
        #[arg(long, value_name = "FILE", default_value = "experiment.toml")]
        out: PathBuf,
        /// Replace the file if it exists
        #[arg(long)]
        overwrite: bool,
    },
    /// Write a data file with a known equation into this folder, to try the program on
    Example {
        /// Which one
        #[arg(default_value = "burgers")]
        name: Example,
        /// Replace the file if it exists
        #[arg(long)]
        overwrite: bool,
    },
    /// Print the JSON Schema of the experiment TOML
    Schema,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(epde completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub struct DataArgs {
    /// Data files, `-` for standard input, or an experiment's TOML
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// An experiment TOML. Flags win over its keys
    #[arg(long, value_name = "FILE", help_heading = "Data")]
    pub config: Option<PathBuf>,
    /// The axes, in the order of the arrays' dimensions: `t=tt` from an array or column, `t=t.npy` from
    /// a file, `x=0:1` evenly spaced
    #[arg(long, value_name = "t,x", help_heading = "Data")]
    pub axes: Vec<String>,
    /// The fields that get an equation: `u=usol` renames, `u=U[0]` picks a part [default: all]
    #[arg(long, value_name = "u,v", help_heading = "Data")]
    pub fields: Vec<String>,
    /// Measured fields that may appear in equations and get none of their own
    #[arg(long, value_name = "f", help_heading = "Data")]
    pub inputs: Vec<String>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Search")]
pub struct SearchArgs {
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
    /// How candidates are scored; all but `whitened` select the evolutionary search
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

#[derive(Debug, Args)]
#[command(next_help_heading = "Regression")]
pub struct SindyArgs {
    /// The optimizer [default: stlsq]
    #[arg(long, value_name = "NAME", value_parser = named(OptimizerName::ALL, |optimizer| optimizer.name()))]
    pub optimizer: Option<OptimizerName>,
    /// The highest degree of the library's polynomials [default: 3]
    #[arg(long, value_name = "N")]
    pub degree: Option<u8>,
    /// Add sin(k*u) and cos(k*u) for k from 1 to N
    #[arg(long, value_name = "N")]
    pub fourier: Option<u8>,
    /// The order in time of the left-hand sides [default: 1, and in a sweep 2 if that fails]
    #[arg(long, value_name = "N")]
    pub order: Option<u8>,
    /// For stlsq and sr3: drop smaller coefficients
    #[arg(long, value_name = "NUMBER", allow_negative_numbers = true)]
    pub threshold: Option<f64>,
    /// The ridge penalty, or for evidence-greedy the precision of the prior
    #[arg(long, value_name = "NUMBER", allow_negative_numbers = true)]
    pub alpha: Option<f64>,
    /// For evidence-greedy: the standard deviation of the measurement noise [default: estimated]
    #[arg(long, value_name = "NUMBER", allow_negative_numbers = true)]
    pub sigma: Option<f64>,
    /// Select among all levels of sparsity, or take the optimizer's own answer [default: true unless a
    /// threshold or the like is given]
    #[arg(long, value_name = "BOOL")]
    pub sweep: Option<bool>,
    /// Refit the optimizer's own answer, for standard errors and a full verdict [default: true]
    #[arg(long, value_name = "BOOL")]
    pub refit: Option<bool>,
    /// Fit this many resamplings, for each term's inclusion probability
    #[arg(long, value_name = "N")]
    pub bags: Option<usize>,
}

/// A parser for one of these values, by its name.
pub fn named<T, const N: usize>(values: [T; N], name: fn(&T) -> &str) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
{
    let names = PossibleValuesParser::new(values.iter().map(|value| name(value).to_owned()));
    names.try_map(move |text| values.into_iter().find(|value| name(value) == text).ok_or("unknown name"))
}

/// Parses `name=value`.
fn assignment<K, V>(text: &str) -> Result<(K, V), String>
where
    K: std::str::FromStr<Err: ToString>,
    V: std::str::FromStr<Err: ToString>,
{
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    let name = name.trim().parse().map_err(|error: K::Err| error.to_string())?;
    Ok((name, value.trim().parse().map_err(|error: V::Err| error.to_string())?))
}
