//! Differential equations with delays.

mod copies;
mod feedback;
mod scan;
mod scorer;
mod search;

use epde_core::observations::{NoiseReport, Observed, observe};
use epde_core::{Equation, Expr, Leaf, Model, Symbols};
use epde_data::GridRun;
use epde_infer::{InferError, Options};

pub use self::scorer::Delayed;
use self::scorer::span;
pub use self::search::Search;
use crate::KindError;
use crate::expressions::longest_delay;

/// The most delays of one variable that are fitted and compared.
const ALIASES: usize = 4;
/// A delay fits as well as another if its χ² is within this.
const AS_WELL: f64 = 10.0;
/// A fit may lengthen a delay by this share of it, and by this share of the record.
const ROOM: (f64, f64) = (0.1, 0.004);

/// A proposed model that does not fit is tried again, with the constants inside its terms so many times
/// larger. Feedback that oscillates is steep, and no fit leads there from a gentle one.
const STEEPER: f64 = 6.0;

fn observed(
    symbols: &Symbols,
    runs: &[GridRun],
    options: &Options,
) -> Result<(Vec<Observed>, Vec<NoiseReport>), KindError> {
    Ok(observe(runs, symbols.fields, &options.precisions, true).map_err(InferError::from)?)
}

fn with_room(runs: &[Observed], delay: f64) -> f64 {
    delay * (1.0 + ROOM.0) + ROOM.1 * span(runs)
}

/// The scorer for proposed models, those models with a start for each delay that is a parameter, and each variable's
/// noise. Each model comes with the starts that the user gave. Other delays are sought within their bounds, or else up
/// to about a third of a run.
pub fn proposed(
    symbols: &Symbols,
    runs: &[GridRun],
    models: &[(&Model, &[Option<f64>])],
    options: &Options,
) -> Result<(Delayed, Vec<Model>, Vec<NoiseReport>), KindError> {
    crate::series::check_axes(symbols)?;
    let (runs, noise) = observed(symbols, runs, options)?;
    let too_long = |delay: f64| KindError::DelayTooLong { delay, span: span(&runs) };
    let started = |&(model, starts): &(&Model, &[Option<f64>])| {
        let lengthens = |slot: usize, part: &Expr| {
            part.as_delay().is_some_and(|(_, delay)| delay.leaves().contains(&Leaf::Slot(slot)))
        };
        let is_delay = |&slot: &usize| {
            (0..model.equations().len()).any(|i| model.sides(i)[1].any(&|part| lengthens(slot, part)))
        };
        let open: Vec<usize> =
            (0..starts.len()).filter(|&slot| starts[slot].is_none()).filter(is_delay).collect();
        let (usual, bounds) = (scan::LONGEST_SHARE * span(&runs), model.bounds());
        let end = |&slot: &usize| {
            Some(*bounds[slot].end())
                .filter(|&end| end < 2.0 * usual)
                .unwrap_or(usual + bounds[slot].start().max(0.0))
        };
        let model = model.clone().with_table(|table| {
            open.iter().zip(1..).for_each(|(slot, i)| table[*slot].value = end(slot) / f64::from(i + 1));
        });
        let fixed = longest_delay(model.equations().iter().flat_map(Equation::terms));
        let scorer = Delayed::new(&runs, symbols.fields, open.iter().map(end).fold(fixed, f64::max))?;
        let inner = model.inner_parameters();
        let guessed = Vec::from_iter(
            (0..starts.len()).filter(|slot| inner[*slot] && starts[*slot].is_none() && !open.contains(slot)),
        );
        let first = scorer.scanned(&model, &open);
        let misfit =
            |model: &Model| scorer.fit(model, f64::INFINITY).map_or(f64::INFINITY, |own| own.chi2 / own.dof);
        if guessed.is_empty() || misfit(&first) < search::MOST_MISFIT {
            return Ok(first);
        }
        let steeper = model.with_table(|table| guessed.iter().for_each(|&slot| table[slot].value *= STEEPER));
        let second = scorer.scanned(&steeper, &open);
        Ok(if misfit(&second) < misfit(&first) { second } else { first })
    };
    let models: Vec<Model> = models.iter().map(started).collect::<Result<_, KindError>>()?;
    let longest = longest_delay(models.iter().flat_map(Model::equations).flat_map(Equation::terms));
    let scorer =
        Delayed::new(&runs, symbols.fields, with_room(&runs, longest)).map_err(|_| too_long(longest))?;
    // The first fit of the coefficients is plain least squares, since χ² is far from quadratic in them.
    let models = models.iter().map(|model| scorer.started(model)).collect();
    Ok((scorer, models, noise))
}
