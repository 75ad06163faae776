//! The steps of the method, in order.

use epde_core::{Equation, Symbols, Term};
use epde_data::GridRun;
use epde_diff::Orders;

use crate::conclusion::Conclusion;
use crate::observed::{Observed, observe};
use crate::pool::Reach;
use crate::ranking::{Candidate, Ranking};
use crate::search::Search;
use crate::{
    InferError, Inference, Knowledge, Model, Monitor, NoiseReport, Optimizer, Options, Verdict, condense,
};

/// The highest derivative along the first axis and along the others, unless the caller sets it.
const LEAD_ORDER: u8 = 2;
const SPACE_ORDER: u8 = 4;
/// The spline has degree seven, so nothing higher is continuous.
const HIGHEST_ORDER: u8 = 6;
/// An axis needs this many samples, and this many for each order of its highest derivative.
const FEWEST_SAMPLES: usize = 10;
const SAMPLES_PER_ORDER: usize = 4;
/// How many of an excerpt's best equations the search on all data starts from.
const CARRIED: usize = 3;

/// Finds one equation for each field.
///
/// # Errors
/// If an axis is too short, an order is too high, or the options contradict each other.
pub fn discover(
    symbols: &Symbols,
    runs: &[GridRun],
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Inference, InferError> {
    let named = highest_orders(options.knowledge.iter().flat_map(Knowledge::terms));
    let default = |axis: usize, carried: u8| carried.min(if axis == 0 { LEAD_ORDER } else { SPACE_ORDER });
    let orders = orders(symbols, runs, |axis, carried| {
        options.max_order[axis].unwrap_or(default(axis, carried)).max(named[axis])
    })?;
    if orders[0] == 0 || options.max_terms == Some(0) {
        return Err(InferError::Options(
            "an equation needs a derivative along the first axis, and at least one other term",
        ));
    }
    if let Some(cause) = options.knowledge.iter().find_map(Knowledge::contradiction) {
        return Err(InferError::Options(cause));
    }
    let (runs, noise) = smooth(symbols, runs, options, monitor)?;
    monitor.stage("searching");

    let mut inference = Task { symbols, runs: &runs, orders, options, monitor }.search(&noise)?;

    // Third-order laws are rare, and test functions for them see less, so they get a search of their own.
    let higher = orders.with(0, LEAD_ORDER + 1);
    let carried = runs.iter().all(|run| run.grid().len() >= SAMPLES_PER_ORDER * usize::from(higher[0]));
    let open =
        symbols.axes.len() == 1 && options.max_order[0].is_none() && orders[0] == LEAD_ORDER && carried;
    if open && inference.verdict >= Verdict::Approximate && !monitor.should_stop() {
        let known =
            inference.model.iter().flat_map(|model| &model.equations).map(|estimate| &estimate.equation);
        let starts = known.map(|equation| {
            options.knowledge.get(equation.field).unwrap_or(Knowledge::NONE).folded(equation)
        });
        let task = Task { symbols, runs: &runs, orders: higher, options, monitor };
        let mut third = task.search_from(&starts.collect::<Vec<_>>(), &[Reach::Narrow], &noise)?;
        third.candidates += inference.candidates;
        inference.candidates = third.candidates;
        let uses_it = |model: &Model| {
            model.equations.iter().any(|e| e.equation.lhs.as_jet().is_some_and(|jet| jet.orders == higher))
        };
        if third.verdict < Verdict::Approximate && third.model.as_ref().is_some_and(uses_it) {
            return Ok(third);
        }
    }
    Ok(inference)
}

/// A search of all fields, on smoothed runs.
#[derive(Clone, Copy)]
struct Task<'a> {
    symbols: &'a Symbols,
    runs: &'a [Observed],
    orders: Orders,
    options: &'a Options<'a>,
    monitor: &'a dyn Monitor,
}

impl<'a> Task<'a> {
    /// On large data the wider pools are searched on an excerpt, and the narrow ones again on the whole.
    fn search(self, noise: &[NoiseReport]) -> Result<Inference, InferError> {
        let Some(excerpt) = condense::excerpt(self.runs)? else {
            return self.search_from(&[], &Reach::ALL, noise);
        };
        let (search, fields) = Task { runs: &excerpt, ..self }.rank(&[], &Reach::ALL)?;
        let leaders = fields
            .iter()
            .flat_map(|ranking| [ranking.best()].into_iter().chain(ranking.rivals()).take(CARRIED));
        let starts: Vec<Equation> = leaders.flat_map(Candidate::equations).collect();
        let whole = self.search_from(&starts, &[Reach::Narrow], noise)?;
        Ok(Inference { candidates: whole.candidates + search.scored, ..whole })
    }

    fn search_from(
        self,
        starts: &[Equation],
        reaches: &[Reach],
        noise: &[NoiseReport],
    ) -> Result<Inference, InferError> {
        let (mut search, fields) = self.rank(starts, reaches)?;
        let solved = search.refine(&fields, true)?;
        Ok(conclude(&search, noise.to_vec(), &fields, solved))
    }

    fn rank(self, starts: &[Equation], reaches: &[Reach]) -> Result<(Search<'a>, Vec<Ranking>), InferError> {
        let mut search = Search::new(self.symbols, self.runs, self.orders, self.options, self.monitor)?;
        let fields = (0..self.symbols.fields)
            .map(|field| search.field(field, starts, reaches))
            .collect::<Result<_, _>>()?;
        Ok((search, fields))
    }
}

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

fn highest_orders<'t>(terms: impl Iterator<Item = &'t Term>) -> Orders {
    let jets = terms.flat_map(|term| term.expr().jets());
    jets.fold(Orders::NONE, |most, jet| Orders(std::array::from_fn(|axis| most[axis].max(jet.orders[axis]))))
}

/// The highest order on each axis, which `choose` gives from the axis and the most that its samples carry.
fn orders(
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
fn smooth(
    symbols: &Symbols,
    runs: &[GridRun],
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<(Vec<Observed>, Vec<NoiseReport>), InferError> {
    monitor.stage("smoothing");
    observe(runs, symbols.fields, options.differentiator.is_none())
}

fn conclude(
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
