//! The search for all fields' equations, and when it widens.

use epde_core::{Equation, Symbols};
use epde_data::GridRun;
use epde_diff::Orders;

use crate::inference::{SAMPLES_PER_ORDER, conclude, highest_orders, orders, smooth};
use crate::pool::Reach;
use crate::ranking::{Candidate, Ranking};
use crate::search::Search;
use crate::{InferError, Inference, Knowledge, Monitor, NoiseReport, Options, Verdict};
use epde_core::observations::{Observed, excerpt};

/// The highest derivative along the first axis and along the others, unless the caller sets it.
const LEAD_ORDER: u8 = 2;
const SPACE_ORDER: u8 = 4;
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

    let task = Task { symbols, runs: &runs, orders, options, monitor };
    let inference = task.search(&noise)?;
    if inference.verdict >= Verdict::Approximate && task.may_go_higher() {
        task.search_third_order(inference)
    } else {
        Ok(inference)
    }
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
        let Some(excerpt) = excerpt(self.runs)? else {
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

    fn may_go_higher(self) -> bool {
        let carried =
            self.runs.iter().all(|run| run.grid().len() >= SAMPLES_PER_ORDER * usize::from(LEAD_ORDER + 1));
        let open = self.options.max_order[0].is_none() && self.orders[0] == LEAD_ORDER;
        self.symbols.axes.len() == 1 && open && carried && !self.monitor.should_stop()
    }

    /// Third-order laws are rare, and test functions for them see less, so they get a search of their
    /// own. It replaces the earlier answer only with a third-order model that fits.
    fn search_third_order(self, earlier: Inference) -> Result<Inference, InferError> {
        let orders = self.orders.with(0, LEAD_ORDER + 1);
        let known =
            earlier.model.iter().flat_map(|model| &model.equations).map(|estimate| &estimate.equation);
        let starts: Vec<Equation> =
            known.map(|equation| self.options.knowledge_of(equation.field).folded(equation)).collect();
        let third = Task { orders, ..self }.search_from(&starts, &[Reach::Narrow], &earlier.noise)?;
        let mut leads =
            third.model.iter().flat_map(|model| &model.equations).filter_map(|e| e.equation.lhs.as_jet());
        let better = third.verdict < Verdict::Approximate && leads.any(|lead| lead.orders == orders);
        let candidates = earlier.candidates + third.candidates;
        Ok(Inference { candidates, ..if better { third } else { earlier } })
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
