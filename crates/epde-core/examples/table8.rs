//! Measures the success rates of `docs/paper-method.md`:
//! `cargo run --release -p epde-core --example table8 -- [SEEDS]`.

#[path = "../tests/it/cases.rs"]
mod cases;

use std::error::Error;

use cases::{Case, table8};
use epde_core::evolution::Settings;
use epde_data::Axis;

fn main() -> Result<(), Box<dyn Error>> {
    let seeds = std::env::args().nth(1).map_or(Ok(20), |text| text.parse())?;
    println!("| Case | Budget | Times | On the front | Recommended |\n|---|---|---|---|---|");
    for problem in epde_catalogue::paper() {
        let (all, (own, times)) = (problem.dataset(), table8(problem.name));
        for (span, data) in [(format!("first {times}"), all.window(Axis::T, 0..times)?), ("all".into(), all)]
        {
            let case = Case::new(&data, problem.truth);
            for (budget, settings) in [("Table 8", &own), ("preset", &Settings::paper(&case.symbols))] {
                let (listed, recommended) = case.successes(settings, seeds);
                println!("| {} | {budget} | {span} | {listed} | {recommended} |", problem.name);
            }
        }
    }
    Ok(())
}
