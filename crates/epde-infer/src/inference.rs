//! Inference among given equations, and the steps before and after any search.

use epde_core::{Equation, Symbols, Term};
use epde_data::GridRun;
use epde_diff::Orders;

use crate::conclusion::Conclusion;
use crate::ranking::Ranking;
use crate::search::Search;
use crate::{InferError, Inference, Monitor, NoiseReport, Optimizer, Options, Verdict};
use epde_core::observations::{Observed, observe};

/// The spline has degree seven, so nothing higher is continuous.
const HIGHEST_ORDER: u8 = 6;
/// An axis needs this many samples, and this many for each order of its highest derivative.
const FEWEST_SAMPLES: usize = 10;
pub const SAMPLES_PER_ORDER: usize = 4;

/// Fits the proposed systems, and selects among their equations. Their coefficients are ignored, and
/// their inner constants are starting values.
///
/// # Errors
/// If an axis is too short, an order is too high, or no equation of some field can be fitted.
pub fn judge(
    symbols: &Symbols,
    runs: &[GridRun],
    candidates: &[Vec<Equation>],
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Inference, InferError> {
    let equations = candidates.concat();
    among(symbols, runs, &equations, options, monitor, &|search, field| search.judge_field(&equations, field))
}

/// Selects each field's equation among the supports that an optimizer proposes. `libraries` holds one
/// equation for each field, whose right-hand side lists every term that may be used.
///
/// # Errors
/// If an axis is too short, an order is too high, or a field has no library.
pub fn regress(
    symbols: &Symbols,
    runs: &[GridRun],
    libraries: &[Equation],
    optimizer: &Optimizer,
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Inference, InferError> {
    among(symbols, runs, libraries, options, monitor, &|search, field| {
        let library = libraries.iter().find(|library| library.field == field);
        search.regress_field(library.ok_or(InferError::Options("every field needs a library"))?, optimizer)
    })
}

/// Ranks the equations of a field.
type Rank<'a> = dyn Fn(&mut Search, usize) -> Result<Ranking, InferError> + 'a;

/// Infers without a search of its own, among equations made of the terms of `known`.
fn among(
    symbols: &Symbols,
    runs: &[GridRun],
    known: &[Equation],
    options: &Options,
    monitor: &dyn Monitor,
    rank: &Rank,
) -> Result<Inference, InferError> {
    let named = highest_orders(known.iter().flat_map(Equation::terms));
    let orders = orders(symbols, runs, |axis, _| named[axis].max(1))?;
    let (runs, noise) = smooth(symbols, runs, options, monitor)?;
    monitor.stage("fitting");
    let mut search = Search::new(symbols, &runs, orders, options, monitor)?;
    let fields: Vec<Ranking> =
        (0..symbols.fields).map(|field| rank(&mut search, field)).collect::<Result<_, _>>()?;
    let solved = search.refine(&fields, false)?;
    Ok(conclude(&search, noise, &fields, solved))
}

pub fn highest_orders<'t>(terms: impl Iterator<Item = &'t Term>) -> Orders {
    let jets = terms.flat_map(|term| term.expr().jets());
    jets.fold(Orders::NONE, |most, jet| Orders(std::array::from_fn(|axis| most[axis].max(jet.orders[axis]))))
}

/// The highest order on each axis, which `choose` gives from the axis and the most that its samples carry.
pub fn orders(
    symbols: &Symbols,
    runs: &[GridRun],
    choose: impl Fn(usize, u8) -> u8,
) -> Result<Orders, InferError> {
    let mut orders = Orders::NONE;
    for (position, &axis) in symbols.axes.iter().enumerate() {
        let lengths = runs.iter().map(|run| run.grid.coordinates(position).len());
        let found = lengths.min().ok_or(InferError::Options("there is no run to learn from"))?;
        let order = choose(position, u8::try_from(found / SAMPLES_PER_ORDER).unwrap_or(u8::MAX));
        if order > HIGHEST_ORDER {
            return Err(InferError::OrderTooHigh { axis, order, highest: HIGHEST_ORDER });
        }
        let needed = FEWEST_SAMPLES.max(SAMPLES_PER_ORDER * usize::from(order));
        if found < needed {
            return Err(InferError::TooFewSamples { axis, found, needed });
        }
        orders = orders.with(position, order);
    }
    Ok(orders)
}

/// A named back end sees the samples as they were given, so they are merged only without one.
pub fn smooth(
    symbols: &Symbols,
    runs: &[GridRun],
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<(Vec<Observed>, Vec<NoiseReport>), InferError> {
    monitor.stage("smoothing");
    Ok(observe(runs, symbols.fields, options.differentiator.is_none())?)
}

pub fn conclude(
    search: &Search,
    noise: Vec<NoiseReport>,
    fields: &[Ranking],
    solved: Option<Ranking>,
) -> Inference {
    let Conclusion { verdict, mut model, mut front, mut rivals } = Conclusion::new(fields, solved);
    for estimate in
        front.iter_mut().chain(&mut rivals).chain([&mut model]).flat_map(|model| &mut model.equations)
    {
        search.knowledge(estimate.equation.field).unfold(estimate, search.pools.orders[0]);
    }
    let explains = verdict != Verdict::None;
    rivals.retain(|_| explains);
    let interrupted = search.monitor.should_stop();
    Inference {
        verdict,
        model: explains.then_some(model),
        front,
        rivals,
        noise,
        candidates: search.scored,
        interrupted,
    }
}
