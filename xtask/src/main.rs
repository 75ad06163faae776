//! Development tasks of the epde workspace, run as `cargo xtask TASK`.

mod calibrate;
mod datasets;

use std::path::Path;

use clap::Parser;

/// Development tasks of the epde workspace.
#[derive(Parser)]
enum Task {
    /// Write the paper's four cases to datasets/.
    Datasets,
    /// Measure how far the default method's verdicts and intervals can be trusted.
    #[command(subcommand)]
    Calibrate(calibrate::Measure),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Datasets => datasets::write_all(&workspace().join("datasets")),
        Task::Calibrate(measure) => calibrate::run(&measure),
    }
}

/// The root folder of the workspace.
fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}
