//! From data and a method to an inference: the steps that every method shares.

mod flow;
mod refine;
mod rounds;
mod screening;
mod sharing;
mod sparse;

use std::sync::Mutex;

use epde_core::families::{Functions, Operators, Products};
use epde_core::observations::{FEWEST_SAMPLES, Observed, excerpt, observe};
use epde_core::{
    Candidate, Equation, Jet, Knowledge, Pointwise, Pool, Reach, Scorer, Summary, Symbols, Term, TokenFamily,
    evolution,
};
use epde_data::GridRun;
use epde_diff::{Orders, Spline};
use epde_weak::Whitened;

use crate::conclusion::conclude;
use crate::error::InferError;
use crate::method::{Method, Options, Scoring};
use crate::outcome::{Inference, Verdict};
use crate::proposer::{Monitor, Tally, Task};
use crate::ranking::Ranking;
use crate::solution::{Solution, add_cumulative, refit_driven};
use crate::varying;

/// The most terms on a right-hand side, unless the caller sets it. The free-form search may use twice as many.
const MOST_TERMS: usize = 8;
/// The highest derivative of the built-in lists along the first axis and along the others, unless the caller sets it.
const LEAD_ORDER: u8 = 2;
const SPACE_ORDER: u8 = 4;
/// The spline has degree seven, so nothing higher is continuous.
const HIGHEST_ORDER: u8 = 6;
/// An axis needs this many samples for each order of its highest derivative.
const SAMPLES_PER_ORDER: usize = 4;
/// Where another axis has that many to show the noise, this many will do up to the second derivative.
const FEWEST_SENSORS: usize = 4;
/// How many of an excerpt's best equations the search on all data starts from.
const CARRIED: usize = 3;

/// Finds one equation for each field.
///
/// # Errors
/// If an axis is too short, an order is too high, or the options contradict each other.
pub fn infer(
    symbols: &Symbols,
    runs: &[GridRun],
    method: Method,
    options: &Options,
    monitor: &dyn Monitor,
) -> Result<Inference, InferError> {
    let products = Products { orders: listed_orders(symbols, runs, options) };
    let listed: &[&dyn TokenFamily] = if method.listed { &[&products, &Operators, &Functions] } else { &[] };
    let mut pool =
        Pool::new(symbols, &[listed, &options.families].concat(), &options.knowledge, &options.measured)?;
    if method.listed {
        pool.orders = products.orders;
    } else if let Some(order) = method.order {
        (pool.lowest_lead, pool.orders) = (order, pool.orders.with(0, order.max(pool.orders[0])));
    }
    if options.max_terms == Some(0) || (method.listed && pool.orders[0] == 0) {
        return Err(InferError::Options(
            "an equation needs a derivative along the first axis, and at least one other term",
        ));
    }

    let (samples, pointwise, mut points);
    points = None;
    let own: Option<&dyn Scorer> = match method.scoring {
        Scoring::Whitened => None,
        Scoring::Own(scorer) => Some(scorer),
        Scoring::Pointwise(fitness, settings) => {
            let leads = (0..symbols.fields).flat_map(|field| pool.leads(field)).map(|(lhs, _)| lhs);
            let mut jets = [pool.jets(), Term::jets_of(&leads.collect::<Vec<_>>())].concat();
            jets.sort_unstable();
            jets.dedup();
            samples =
                evolution::weighted(&pool, runs, &jets, options.differentiator.unwrap_or(&Spline), settings)?;
            points = Some(samples.rows_used());
            pointwise = Pointwise { samples: &samples, fitness, time: symbols.time() };
            Some(&pointwise)
        }
    };
    let tally = Mutex::default();
    let engine = Engine { pool: &pool, method, own, options, monitor, tally: &tally };
    let inference = engine.run(runs)?;
    let Tally { candidates, solves, forms } = *tally.lock().expect("nothing panics while it holds the lock");
    Ok(Inference { candidates, solves, forms, points, interrupted: monitor.should_stop(), ..inference })
}

/// The highest derivative of the built-in lists on each axis: as the caller says, or as the samples carry.
fn listed_orders(symbols: &Symbols, runs: &[GridRun], options: &Options) -> Orders {
    let named = Jet::highest(Term::jets_of(options.knowledge.iter().flat_map(Knowledge::terms)));
    (0..symbols.axes.len()).fold(Orders::NONE, |orders, axis| {
        let usual = if axis == 0 { LEAD_ORDER } else { SPACE_ORDER };
        let carried = (shortest(runs, axis) / SAMPLES_PER_ORDER).min(usual.into()) as u8;
        orders.with(
            axis,
            options.max_order[axis].unwrap_or(carried.max(if axis == 0 { 1 } else { 2 })).max(named[axis]),
        )
    })
}

/// The fewest samples on an axis, in the runs that will not be left out as too short.
fn shortest(runs: &[GridRun], axis: usize) -> usize {
    let kept = |run: &&GridRun| run.grid.coordinates(0).len() >= FEWEST_SAMPLES;
    let length = |run: &GridRun| run.grid.coordinates(axis).len();
    runs.iter().filter(kept).map(length).min().or(runs.iter().map(length).max()).unwrap_or(0)
}

/// One method on one pool.
#[derive(Clone, Copy)]
struct Engine<'a> {
    pool: &'a Pool<'a>,
    method: Method<'a>,
    /// The scorer, unless it is the default one.
    own: Option<&'a dyn Scorer>,
    options: &'a Options<'a>,
    monitor: &'a dyn Monitor,
    tally: &'a Mutex<Tally>,
}

impl<'a> Engine<'a> {
    fn task(self, scorer: &'a dyn Scorer, summary: &'a Summary<'a>) -> Task<'a> {
        let Self { pool, monitor, tally, .. } = self;
        Task {
            pool,
            scorer,
            most_terms: self.options.max_terms.unwrap_or(MOST_TERMS),
            monitor,
            summary,
            tally,
        }
    }

    fn run(self, runs: &[GridRun]) -> Result<Inference, InferError> {
        // A proposer that needs no rounds under the caller's scorer needs no model of the noise either.
        if let Some(scorer) = self.own
            && let Some(rankings) = self.at_once(self.task(scorer, &Summary::default()))?
        {
            return conclude(self.pool, &rankings, None);
        }
        if let Some((scorer, samples)) = self.own.and_then(|own| Some((own, own.rough_samples()?))) {
            self.monitor.stage("searching");
            let summary = Summary::of_rough(samples);
            let rankings =
                rounds::search(self.task(scorer, &summary), self.method.proposer, None, &[], Reach::Wide)?;
            return conclude(self.pool, &rankings, None);
        }
        if let Some(inference) = self.search_sparse(runs)? {
            return Ok(inference);
        }
        self.check_lengths(runs)?;
        self.monitor.stage("smoothing");
        // A named back end sees the samples as they were given, so they are merged only without one.
        let (precisions, merge) = (&self.options.precisions, self.options.differentiator.is_none());
        let given = runs;
        let (runs, noise) = observe(given, self.pool.symbols.fields, precisions, merge)?;
        self.monitor.stage("searching");
        let mut inference = self.search_flow(&runs)?.map_or_else(|| self.search(&runs), Ok)?;
        if let Some(inference) = self.search_undersampled(given, &inference, &noise)? {
            return Ok(inference);
        }
        if inference.verdict >= Verdict::Approximate && self.may_go_higher(&runs) {
            inference = self.search_third_order(&runs, inference)?;
        }
        if self.is_default() && !self.options.is_draft {
            refit_driven(&mut inference, self.pool, given, &runs, self.monitor);
            add_cumulative(&mut inference, self.pool.symbols, &runs, self.monitor);
        }
        Ok(Inference { noise, ..inference })
    }

    /// Whether the built-in lists meet the default scorer, with no derivatives from the caller.
    fn is_default(self) -> bool {
        let Options { differentiator, measured, .. } = self.options;
        self.method.listed && self.own.is_none() && differentiator.is_none() && measured.is_empty()
    }

    fn check_lengths(self, runs: &[GridRun]) -> Result<(), InferError> {
        for (position, &axis) in self.pool.symbols.axes.iter().enumerate() {
            let (order, found) = (self.pool.orders[position], shortest(runs, position));
            if order > HIGHEST_ORDER {
                return Err(InferError::OrderTooHigh { axis, order, highest: HIGHEST_ORDER });
            }
            let is_long = |other: usize| other != position && shortest(runs, other) >= FEWEST_SAMPLES;
            let needed = match order <= 2 && (0..self.pool.symbols.axes.len()).any(is_long) {
                true => FEWEST_SENSORS,
                false => FEWEST_SAMPLES.max(SAMPLES_PER_ORDER * usize::from(order)),
            };
            if found < needed {
                return Err(InferError::TooFewSamples { axis, found, needed });
            }
        }
        Ok(())
    }

    /// On large data the wider lists are searched on an excerpt, and the narrow ones again on the whole.
    fn search(self, runs: &[Observed]) -> Result<Inference, InferError> {
        let wanted = self.method.listed && self.own.is_none_or(|scorer| !scorer.separable());
        let Some(excerpt) = wanted.then(|| excerpt(runs)).transpose()?.flatten() else {
            return self.decide(runs, &[], Reach::Widest);
        };
        let rankings = self.rank(&excerpt, &[], Reach::Widest)?;
        drop(excerpt);
        let leaders = rankings
            .iter()
            .flat_map(|ranking| ranking.best().into_iter().chain(ranking.rivals()).take(CARRIED));
        let starts: Vec<Equation> = leaders.flat_map(Candidate::equations).cloned().collect();
        let mut pool = self.pool.clone();
        // More of a series shows smaller terms, but no higher order than one that already fits.
        if pool.symbols.axes.len() == 1 && rankings.iter().all(Ranking::is_fitted) {
            let highest = Jet::highest(Term::jets_of(starts.iter().flat_map(Equation::terms)));
            pool.orders = pool.orders.with(0, highest[0].max(pool.lowest_lead));
        }
        Engine { pool: &pool, ..self }.decide(runs, &starts, Reach::Narrow)
    }

    fn may_go_higher(self, runs: &[Observed]) -> bool {
        let carried =
            runs.iter().all(|run| run.grid().len() >= SAMPLES_PER_ORDER * usize::from(LEAD_ORDER + 1));
        let open = self.options.max_order[0].is_none() && self.pool.orders[0] == LEAD_ORDER;
        let series = self.pool.symbols.axes.len() == 1;
        self.method.listed && self.own.is_none() && series && open && carried && !self.monitor.should_stop()
    }

    /// Third-order laws are rare, and test functions for them see less, so they get a search of their
    /// own. It replaces the earlier answer only with a third-order model that fits.
    fn search_third_order(self, runs: &[Observed], earlier: Inference) -> Result<Inference, InferError> {
        let mut pool = self.pool.clone();
        pool.orders = pool.orders.with(0, LEAD_ORDER + 1);
        let known =
            earlier.model.iter().flat_map(|model| &model.equations).map(|estimate| &estimate.equation);
        let starts: Vec<Equation> =
            known.map(|equation| pool.knowledge(equation.field).folded(equation)).collect();
        let third = Engine { pool: &pool, ..self }.decide(runs, &starts, Reach::Narrow)?;
        let mut leads =
            third.model.iter().flat_map(|model| &model.equations).filter_map(|e| e.equation.lhs.as_jet());
        let better = third.verdict < Verdict::Approximate && leads.any(|lead| lead.orders == pool.orders);
        Ok(if better { third } else { earlier })
    }

    /// Ranks the equations, and then whole systems where a scorer of those has more to say.
    fn decide(self, runs: &[Observed], starts: &[Equation], reach: Reach) -> Result<Inference, InferError> {
        let (rankings, summary) = (self.rank(runs, starts, reach)?, Summary::new(runs));
        let reviser = self.method.revises.then_some(self.method.proposer);
        let systems = match self.own {
            Some(scorer) if scorer.separable() => None,
            Some(scorer) => {
                let systems = refine::refine(self.task(scorer, &summary), reviser, &rankings, None)?;
                return conclude(self.pool, &[systems], None);
            }
            None => match Solution::start(runs, self.pool, self.options, &rankings, self.monitor)? {
                Some((solution, first)) => {
                    let task = self.task(&solution, &summary);
                    let systems = refine::refine(task, reviser, &rankings, Some(first))?;
                    let shares = self.method.forms.is_some();
                    Some(if shares { sharing::share(task, systems, &rankings)? } else { systems })
                }
                None => None,
            },
        };
        let inference = conclude(self.pool, &rankings, systems)?;
        match self.method.forms.is_some() && self.is_default() && self.pool.symbols.axes.len() > 1 {
            true => varying::offer(inference, self.pool, runs, &rankings, self.monitor),
            false => Ok(inference),
        }
    }

    /// The rankings under the caller's scorer if that is separable, and otherwise under the weak χ².
    fn rank(self, runs: &[Observed], starts: &[Equation], reach: Reach) -> Result<Vec<Ranking>, InferError> {
        let (summary, weak);
        summary = Summary::new(runs);
        let scorer = match self.own.filter(|scorer| scorer.separable()) {
            Some(scorer) => scorer,
            None => {
                // Every test function vanishes at the ends, whether or not its axis has a derivative.
                let least =
                    |axis: usize| u8::from(axis < self.pool.symbols.axes.len() && !self.method.listed);
                let orders = Orders(std::array::from_fn(|axis| self.pool.orders[axis].max(least(axis))));
                weak = Whitened::new(runs, orders, self.options.differentiator, self.pool.measured)?;
                &weak
            }
        };
        let task = self.task(scorer, &summary);
        let forms = self.method.forms.map(|forms| (forms, self.options.max_terms.unwrap_or(2 * MOST_TERMS)));
        self.at_once(task)?
            .map_or_else(|| rounds::search(task, self.method.proposer, forms, starts, reach), Ok)
    }

    /// The rankings of a proposer that needs no rounds: one for each set of fields that its models describe.
    fn at_once(self, task: Task) -> Result<Option<Vec<Ranking>>, InferError> {
        let Some(mut candidates) = self.method.proposer.search(&task)? else { return Ok(None) };
        let fields = |candidate: &Candidate| {
            Vec::from_iter(candidate.equations().iter().map(|equation| equation.field))
        };
        candidates.retain(|candidate| self.pool.admits(candidate.equations()));
        candidates.sort_by_key(fields);
        let groups = || candidates.chunk_by(|a, b| fields(a) == fields(b));
        if !groups().flat_map(|group| fields(&group[0])).eq(0..self.pool.symbols.fields) {
            return Err(InferError::Options(
                "some field has no equation that could be scored and agrees with what is known",
            ));
        }
        let ranking = |group: &[Candidate]| {
            let mut ranking =
                Ranking::new(task.scorer.baseline(&fields(&group[0]))?, group[0].equations().len());
            ranking.extend(group.iter().cloned());
            Ok(ranking)
        };
        groups().map(ranking).collect::<Result<_, _>>().map(Some)
    }
}
