//! The command line.

mod data;
mod fit;
mod observations;
mod search;
mod sindy;
pub mod values;

use std::path::PathBuf;

use clap::{ArgAction, Parser, Subcommand};

pub use self::data::DataArgs;
use self::fit::FitArgs;
use self::search::SearchArgs;
use self::sindy::SindyArgs;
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
        /// Search for a system with one more state of this name, which was not measured
        #[arg(long, value_name = "NAME", help_heading = "Search")]
        hidden: Vec<String>,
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
    #[command(after_help = fit::EXAMPLES)]
    Fit {
        #[command(flatten)]
        fit: FitArgs,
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
