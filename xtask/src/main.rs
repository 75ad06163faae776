//! Development tasks of the epde workspace, run as `cargo xtask TASK`.

mod datasets;

use std::path::Path;

use clap::Parser;

/// Development tasks of the epde workspace.
#[derive(Parser)]
enum Task {
    /// Write the paper's four cases to datasets/.
    Datasets,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Datasets => datasets::write_all(&workspace().join("datasets")),
    }
}

/// The root folder of the workspace.
fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}
