//! The steps of the method, in order.

use epde_core::{Equation, Symbols, Term};
use epde_data::GridRun;
use epde_diff::Orders;

use crate::conclusion::Conclusion;
use crate::library::Library;
use crate::observed::{Observed, noise_dof, noise_report};
use crate::pool::Pools;
use crate::ranking::Ranking;
use crate::refine::Solving;
use crate::search::Search;
use crate::weak::WeakForm;
use crate::{InferError, Inference, Monitor, Optimizer, Options, Verdict};

/// The highest derivative along the first axis and along the others, unless the caller sets it.
const LEAD_ORDER: u8 = 2;
const SPACE_ORDER: u8 = 4;
/// The spline has degree seven, so nothing higher is continuous.
const HIGHEST_ORDER: u8 = 6;
const MOST_TERMS: usize = 8;
const FEWEST_SAMPLES: usize = 10;

/// Finds one equation for each field.
///
/// # Errors
/// If an axis is too short, an order is too high, or the options leave nothing to search.
pub fn discover(symbols: &Symbols, runs: &[GridRun], options: &Options, monitor: &dyn Monitor) -> Result<Inference, InferError> {
    let default = |axis: usize| if axis == 0 { LEAD_ORDER } else { SPACE_ORDER };
    let orders = orders(symbols, runs, |axis| options.max_order[axis], default)?;
    if orders[0] == 0 || options.max_terms == Some(0) {
        return Err(InferError::Empty("an equation needs a derivative along the first axis, and at least one other term"));
    }
    let runs = observe(runs, monitor)?;
    let mut search = search(symbols, &runs, orders, options, monitor)?;
    monitor.stage("searching");
    let fields = (0..symbols.fields).map(|field| search.field(field, noise_dof(&runs, field)));
    let fields: Vec<Ranking> = fields.collect::<Result<_, _>>()?;
    monitor.stage("solving");
    let solved = match solving(&search, &runs, &fields, options)? {
        Some(solving) => search.refine(solving, &fields)?,
        None => None,
    };
    Ok(conclude(&search, &runs, &fields, solved))
}

/// Fits the proposed systems, and selects among their equations. Their coefficients are ignored, and
/// their inner constants are starting values.
///
/// # Errors
/// If an axis is too short, an order is too high, or no equation of some field can be fitted.
pub fn judge(symbols: &Symbols, runs: &[GridRun], candidates: &[Vec<Equation>], options: &Options, monitor: &dyn Monitor) -> Result<Inference, InferError> {
    let rank = |search: &mut Search, field: usize, dof: f64| search.judge_field(candidates, field, dof);
    among(symbols, runs, &candidates.concat(), options, monitor, &rank)
}

/// Selects each field's equation among the supports that an optimizer proposes. `libraries` holds one
/// equation for each field, whose right-hand side lists every term that may be used.
///
/// # Errors
/// If an axis is too short, an order is too high, or a field has no library.
pub fn regress(symbols: &Symbols, runs: &[GridRun], libraries: &[Equation], optimizer: &Optimizer, options: &Options, monitor: &dyn Monitor) -> Result<Inference, InferError> {
    let rank = |search: &mut Search, field: usize, dof: f64| {
        let library = libraries.iter().find(|library| library.field == field);
        search.regress_field(library.ok_or(InferError::Empty("every field needs a library"))?, optimizer, dof)
    };
    among(symbols, runs, libraries, options, monitor, &rank)
}

/// Ranks a field's equations, given the degrees of freedom of its noise estimate.
type Rank<'a> = dyn Fn(&mut Search, usize, f64) -> Result<Ranking, InferError> + 'a;

/// Infers without a search of its own, among equations made of the terms of `known`.
fn among(symbols: &Symbols, runs: &[GridRun], known: &[Equation], options: &Options, monitor: &dyn Monitor, rank: &Rank) -> Result<Inference, InferError> {
    let jets: Vec<_> = known.iter().flat_map(Equation::terms).map(Term::expr).flat_map(|expr| expr.jets()).collect();
    let needed = |axis: usize| jets.iter().map(|jet| jet.orders[axis]).chain([1]).max();
    let orders = orders(symbols, runs, needed, |_| 1)?;
    let runs = observe(runs, monitor)?;
    let mut search = search(symbols, &runs, orders, options, monitor)?;
    monitor.stage("fitting");
    let fields = (0..symbols.fields).map(|field| rank(&mut search, field, noise_dof(&runs, field)));
    let fields: Vec<Ranking> = fields.collect::<Result<_, _>>()?;
    let solved = solving(&search, &runs, &fields, options)?.and_then(|solving| solving.judge(&fields));
    Ok(conclude(&search, &runs, &fields, solved))
}

/// The highest order on each axis: the one asked for, or the default as far as the samples carry it.
fn orders(symbols: &Symbols, runs: &[GridRun], asked: impl Fn(usize) -> Option<u8>, default: impl Fn(usize) -> u8) -> Result<Orders, InferError> {
    let mut orders = Orders::NONE;
    for (position, &axis) in symbols.axes.iter().enumerate() {
        let lengths = runs.iter().map(|run| run.grid.coordinates(position).len());
        let found = lengths.min().ok_or(InferError::Empty("there is no run to learn from"))?;
        let carried = u8::try_from(found / 4).unwrap_or(u8::MAX);
        let order = asked(position).unwrap_or(default(position).min(carried));
        if order > HIGHEST_ORDER {
            return Err(InferError::OrderTooHigh { axis, order, highest: HIGHEST_ORDER });
        }
        let needed = FEWEST_SAMPLES.max(4 * usize::from(order));
        if found < needed {
            return Err(InferError::TooFewSamples { axis, found, needed });
        }
        orders = orders.with(position, order);
    }
    Ok(orders)
}

fn observe<'a>(runs: &'a [GridRun], monitor: &dyn Monitor) -> Result<Vec<Observed<'a>>, InferError> {
    monitor.stage("smoothing");
    runs.iter().map(Observed::new).collect()
}

fn search<'a>(symbols: &'a Symbols, runs: &'a [Observed], orders: Orders, options: &'a Options, monitor: &'a dyn Monitor) -> Result<Search<'a>, InferError> {
    Ok(Search {
        library: Library::new(WeakForm::new(runs, orders, options.differentiator)?),
        pools: Pools { symbols, orders, tokens: &options.tokens },
        monitor,
        most_terms: options.max_terms.unwrap_or(MOST_TERMS),
        scored: 0,
    })
}

/// A solution needs no derivatives, so it would undo the choice of a caller who named a back end.
fn solving<'a>(search: &Search, runs: &'a [Observed], fields: &[Ranking], options: &Options) -> Result<Option<Solving<'a>>, InferError> {
    if options.differentiator.is_some() || search.monitor.should_stop() { Ok(None) } else { Solving::new(search, runs, fields) }
}

fn conclude(search: &Search, runs: &[Observed], fields: &[Ranking], solved: Option<Ranking>) -> Inference {
    let Conclusion { verdict, model, front, rivals } = Conclusion::new(fields, solved);
    let explains = verdict != Verdict::None;
    Inference {
        verdict,
        model: explains.then_some(model),
        front,
        rivals: if explains { rivals } else { Vec::new() },
        noise: (0..search.pools.symbols.variables.len()).map(|variable| noise_report(runs, variable)).collect(),
        candidates: search.scored,
        interrupted: search.monitor.should_stop(),
    }
}
