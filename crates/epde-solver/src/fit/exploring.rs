//! The search for the optima of a model on series, on part of the data and with rough solutions.

use epde_core::Leaf;

use super::likelihood::{Guess, Likelihood, Point, Predictor};
use super::noise::Pattern;
use super::pieces::Piece;
use super::runs::Forcing;
use super::search::{Limits, Start, minima};
use super::series::{MEMORIES, MOST_TURNS, ROUGH, SeriesFit};
use super::shooting::Shooting;
use super::starts::Draw;
use super::survey::{median, moments};
use super::waves::Waves;

/// The search sees at most so many turns of a run and readings of a turn, and takes runs until it has enough.
const SEARCH_TURNS: f64 = 60.0;
const SEARCH_DENSITY: f64 = 8.0;
const SEARCH_READINGS: usize = 400;

impl SeriesFit<'_> {
    /// The distinct minima on part of the data, as guesses for all of it, with the spread of each state.
    pub fn search(&self) -> Vec<(Guess, Vec<f64>)> {
        let (pieces, magnitudes, spreads) = (self.sample(), self.magnitudes(), self.likely_spreads());
        // A hidden state may be far smaller than it was taken for.
        let sizes: Vec<f64> = spreads.iter().map(|spread| 0.1 * spread).collect();
        let coarse = |run: &Forcing| {
            let signals =
                run.signals.iter().map(|signal| signal.coarsened(0.5 * self.survey.pace / SEARCH_DENSITY));
            Forcing { origin: run.origin, signals: signals.collect() }
        };
        let forcing: Vec<Forcing> = self.forcing.iter().map(coarse).collect();
        let plain = Shooting {
            forcing: &forcing,
            sizes: &sizes,
            tolerance: ROUGH,
            patience: 1.0,
            ..self.shooting(&spreads)
        };
        let filter = Shooting { following: Some(self.following(MEMORIES[0], &spreads)), ..plain };
        let (weights, waves) =
            (self.weights(&pieces), Waves::new(&self.system.rates, &pieces[0], &self.survey.spreads));
        let logarithmic = self.logarithmic();
        let descend = |start: Start, Limits { chi2: bar, work }: Limits| {
            let [plain, filter] = [plain, filter].map(|shooting| Shooting { most_work: work, ..shooting });
            let index = start.index();
            let rough = |predictor| {
                let likelihood = self.likelihood(&pieces, predictor, &weights);
                let (enough, logarithmic) =
                    (1e-3 * likelihood.readings() as f64, &logarithmic[index % logarithmic.len()]);
                Likelihood { enough, steps: 40, bar, logarithmic, ..likelihood }
            };
            let (plain, filter) = (rough(&plain as &dyn Predictor), rough(&filter));
            let mut draw = Draw::new(index);
            let mut parameters = draw.parameters(self.table, &magnitudes, self.given);
            waves.tune(index, self.table, &mut parameters);
            let hidden: Vec<f64> = spreads.iter().map(|&spread| draw.around(spread, 1.0)).collect();
            let guess =
                Guess { parameters, starts: pieces.iter().map(|piece| self.start(piece, &hidden)).collect() };
            let guess = if let Start::From(guess) = start { guess } else { guess };
            if self.survey.turns > MOST_TURNS {
                return filter.descend(guess);
            }
            let direct = if index % 4 == 3 { None } else { plain.descend(guess.clone()) };
            direct.or_else(|| {
                plain.descend(Likelihood { steps: 8, bar: f64::INFINITY, ..filter }.descend(guess)?.guess)
            })
        };
        let is_white = |point: &Point| {
            Pattern::of(&pieces, &point.predictions, &weights, self.survey.sizes.len()).is_white()
        };
        let found = minima(self.table, descend, is_white, self.given, self.stopped);
        found
            .into_iter()
            .map(|point| (self.extended(&point, &pieces), self.spreads(&point, &spreads)))
            .collect()
    }

    /// The entries that descend in their logarithms, by turns: those that are more than a coefficient, none, and
    /// all. A half-saturation constant so keeps clear of its pole, and a coefficient may still change its sign.
    fn logarithmic(&self) -> [Vec<bool>; 3] {
        let exprs = || self.system.rates.iter().chain(&self.system.fields);
        let is_inner = |slot: usize| {
            exprs().any(|expr| expr.partial(Leaf::Slot(slot)).leaves().contains(&Leaf::Slot(slot)))
        };
        let inner: Vec<bool> = (0..self.given.len()).map(is_inner).collect();
        let turn = |chosen: &dyn Fn(usize) -> bool| {
            let entries = self.table.entries.iter().zip(&self.table.bounds);
            let is_free = |slot: usize| self.given[slot] != Some(0.0);
            entries
                .map(|(&(slot, _), bounds)| *bounds == epde_core::UNBOUNDED && is_free(slot) && chosen(slot))
                .collect()
        };
        [turn(&|slot| inner[slot]), turn(&|_| false), turn(&|_| true)]
    }

    /// The part of the data that the search sees.
    fn sample(&self) -> Vec<Piece> {
        let (fields, pace) = (self.survey.sizes.len(), self.survey.pace);
        let reduced = |run: &Piece| {
            let most = if self.survey.turns > SEARCH_TURNS { SEARCH_TURNS * pace } else { f64::INFINITY };
            let head = run.part(0..run.times.partition_point(|&time| time <= most), 0);
            let wanted = SEARCH_DENSITY * self.survey.turns.clamp(MOST_TURNS, SEARCH_TURNS);
            head.thinned((head.times.len() / wanted as usize).max(1), fields)
        };
        let longest = self
            .runs
            .iter()
            .max_by_key(|run| run.readings.len())
            .map_or(1, |run| reduced(run).readings.len());
        let count = SEARCH_READINGS.div_ceil(longest.max(1)).max(3);
        self.runs.iter().step_by(self.runs.len().div_ceil(count)).map(reduced).collect()
    }

    /// A guess for all runs. Those that the search did not see start from the median of the others.
    fn extended(&self, point: &Point, seen: &[Piece]) -> Guess {
        let Guess { parameters, starts } = &point.guess;
        let typical =
            |value: &dyn Fn(usize) -> f64| median((0..seen.len()).map(value).collect()).unwrap_or(0.0);
        let hidden: Vec<f64> =
            (0..self.known.len()).map(|state| typical(&|piece| starts[piece][state])).collect();
        let position = |run: usize| seen.iter().position(|piece| piece.run == run);
        let start = |run: &Piece| {
            position(run.run).map_or_else(|| self.start(run, &hidden), |piece| starts[piece].clone())
        };
        let parameter = |(&(slot, run), &value): (&(usize, Option<usize>), &f64)| match run.map(position) {
            Some(None) => typical(&|piece| self.table.values(parameters, seen[piece].run)[slot]),
            _ => value,
        };
        Guess {
            parameters: self.table.entries.iter().zip(parameters).map(parameter).collect(),
            starts: self.runs.iter().map(start).collect(),
        }
    }

    /// How far each state ranges along a solution.
    fn spreads(&self, point: &Point, otherwise: &[f64]) -> Vec<f64> {
        let spread = |(state, &otherwise): (usize, &f64)| {
            let own = point
                .predictions
                .iter()
                .flat_map(|piece| piece.states.iter().skip(state).step_by(self.known.len()));
            Some(moments(&own.copied().collect::<Vec<_>>()).1.sqrt())
                .filter(|spread| spread.is_normal())
                .unwrap_or(otherwise)
        };
        otherwise.iter().enumerate().map(spread).collect()
    }
}
