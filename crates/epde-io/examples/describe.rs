//! Prints how files are understood.
//!
//! `cargo run -p epde-io --example describe -- AXES FIELDS INPUTS FILE...`,
//! where an empty list is inferred.

use std::path::PathBuf;
use std::process::ExitCode;

use epde_io::{Loaded, Selection, load, split_list};

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let mut list = || split_list(&arguments.next().unwrap_or_default());
    let selection = Selection { axes: list(), fields: list(), inputs: list(), ..Selection::default() };
    let paths: Vec<_> = arguments.map(PathBuf::from).collect();
    let Loaded { dataset, notes } = match load(&paths, &selection) {
        Ok(loaded) => loaded,
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::from(2);
        }
    };
    notes.iter().for_each(|note| eprintln!("note: {note}"));
    for run in dataset.runs() {
        println!("run of {} points", run.len());
        for (position, axis) in dataset.axes().iter().enumerate() {
            if let Some(run) = run.as_grid() {
                let c = run.grid.coordinates(position);
                println!("  {axis}: {} from {} to {}", c.len(), c[0], c[c.len() - 1]);
            }
        }
        for (position, variable) in dataset.variables().iter().enumerate() {
            let values = run.values(position);
            let sum: f64 = values.iter().filter(|v| !v.is_nan()).sum();
            println!("  {}: {:?}, sum {sum}", variable.name, variable.role);
        }
    }
    ExitCode::SUCCESS
}
