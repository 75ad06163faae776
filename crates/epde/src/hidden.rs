//! Fields that have an equation and no data. They follow the measured fields, and are NaN throughout.

use epde_core::Symbols;
use epde_data::{Dataset, GridRun, Run, ScatteredRun, name_problem};

use crate::Error;

/// The names of a dataset, with those of the hidden fields that a key lists.
pub(crate) fn symbols(dataset: &Dataset, hidden: &[String], key: &str) -> Result<Symbols, Error> {
    let mut symbols = Symbols::of(dataset);
    for name in hidden {
        let taken = symbols.variables.contains(name).then_some("the data or the list hold it already");
        if let Some(reason) = taken.or_else(|| name_problem(name, &symbols.axes)) {
            return Err(Error::setting(key, format!("`{name}`"), format!("a new name; {reason}")));
        }
        symbols.variables.insert(symbols.fields, name.clone());
        symbols.fields += 1;
    }
    Ok(symbols)
}

/// A run on a grid, with a variable for each of the names.
pub(crate) fn on_grid(symbols: &Symbols, run: &GridRun) -> GridRun {
    GridRun { grid: run.grid.clone(), values: padded(symbols, &run.values, |like| like.mapv(|_| f64::NAN)) }
}

/// The same for any run.
pub(crate) fn run(symbols: &Symbols, run: &Run) -> Run {
    match run {
        Run::Grid(run) => Run::Grid(on_grid(symbols, run)),
        Run::Scattered(ScatteredRun { points, values }) => {
            let values = padded(symbols, values, |like| like.mapv(|_| f64::NAN));
            Run::Scattered(ScatteredRun { points: points.clone(), values })
        }
    }
}

fn padded<T: Clone>(symbols: &Symbols, values: &[T], blank: impl Fn(&T) -> T) -> Vec<T> {
    let hidden = symbols.variables.len() - values.len();
    let (fields, inputs) = values.split_at(symbols.fields - hidden);
    fields
        .iter()
        .cloned()
        .chain((0..hidden).map(|_| blank(&values[0])))
        .chain(inputs.iter().cloned())
        .collect()
}
