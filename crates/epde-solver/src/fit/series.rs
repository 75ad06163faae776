//! The optima of a model on series: a search on part of the data, and then the fit on all.
//!
//! A record with few turns is solved in one shot from the start. One with many is first followed by a filter,
//! whose memory then grows until it is no longer needed. Chaos is cut into pieces that one shot can span.

use epde_core::{Jet, Leaf};

use super::likelihood::{Guess, Likelihood, Point, Predictor, Stopped, for_readings};
use super::magnitudes::{Known, Magnitudes};
use super::noise::Pattern;
use super::pieces::Piece;
use super::runs::Forcing;
use super::search::minima;
use super::shooting::{Following, Shooting};
use super::starts::Draw;
use super::survey::{Survey, median, moments};
use super::table::Table;
use super::waves;
use crate::System;
use crate::series::Program;

/// With more turns than this, a record needs the filter.
const MOST_TURNS: f64 = 10.0;
/// The search sees at most so many turns of a run and readings of a turn, and takes runs until it has enough.
const SEARCH_TURNS: f64 = 60.0;
const SEARCH_DENSITY: f64 = 8.0;
const SEARCH_READINGS: usize = 400;
/// The relative error of a step during the search.
const ROUGH: f64 = 1e-4;
/// The filter's memories, in units of the data's pace.
const MEMORIES: [f64; 4] = [0.5, 2.0, 8.0, 32.0];
/// A shot needs no more help if its χ² is within this factor of the filter's, or its mean square below this.
const AS_GOOD: f64 = 1.3;
const CLOSE: f64 = 1e-2;

pub struct SeriesFit<'a> {
    pub system: &'a System,
    pub program: &'a Program,
    pub table: &'a Table,
    /// Each run as one piece, and its inputs.
    pub runs: &'a [Piece],
    pub forcing: &'a [Forcing],
    pub survey: &'a Survey,
    /// What is known of each state at the start, and the user's start for each slot.
    pub known: &'a [Option<f64>],
    pub given: &'a [Option<f64>],
    pub stopped: Stopped<'a>,
}

impl SeriesFit<'_> {
    /// The distinct minima on part of the data, as guesses for all of it, with the spread of each state.
    pub fn search(&self) -> Vec<(Guess, Vec<f64>)> {
        let (pieces, magnitudes, spreads) = (self.sample(), self.magnitudes(), self.likely_spreads());
        // A hidden state may be far smaller than it was taken for.
        let sizes: Vec<f64> = spreads.iter().map(|spread| 0.1 * spread).collect();
        let plain = Shooting { sizes: &sizes, tolerance: ROUGH, patience: 1.0, ..self.shooting(&spreads) };
        let filter = Shooting { following: Some(self.following(MEMORIES[0], &spreads)), ..plain };
        let weights = self.weights(&pieces);
        let rough = |predictor| Likelihood {
            enough: 0.02,
            steps: 40,
            ..self.likelihood(&pieces, predictor, &weights)
        };
        let (plain, filter) = (rough(&plain as &dyn Predictor), rough(&filter));
        let mut frequencies = Vec::new();
        self.system.rates.iter().for_each(|rate| waves::frequencies(rate, &mut frequencies));
        let peaks =
            if frequencies.is_empty() { Vec::new() } else { waves::peaks(&pieces[0], &self.survey.spreads) };
        let descend = |index: usize| {
            let mut draw = Draw::new(index);
            let mut parameters = draw.parameters(self.table, &magnitudes, self.given);
            // Two starts in three take each wave from a peak of the data.
            for (wave, (slot, frequency)) in
                frequencies.iter().enumerate().filter(|_| index % 3 != 0 && !peaks.is_empty())
            {
                let value = waves::solve(frequency, peaks[(index / 3 + wave) % peaks.len()]);
                let entries = parameters.iter_mut().zip(&self.table.entries).zip(&self.table.bounds);
                entries
                    .filter(|((_, entry), bounds)| entry.0 == *slot && bounds.contains(&value))
                    .for_each(|((own, _), _)| *own = value);
            }
            let hidden: Vec<f64> = spreads.iter().map(|&spread| draw.around(spread, 1.0)).collect();
            let guess =
                Guess { parameters, starts: pieces.iter().map(|piece| self.start(piece, &hidden)).collect() };
            if self.survey.turns > MOST_TURNS {
                return filter.descend(guess);
            }
            let direct = if index % 4 == 3 { None } else { plain.descend(guess.clone()) };
            direct.or_else(|| plain.descend(Likelihood { steps: 8, ..filter }.descend(guess)?.guess))
        };
        let is_white = |point: &Point| {
            Pattern::of(&pieces, &point.predictions, &weights, self.survey.sizes.len()).is_white()
        };
        let found = minima(descend, is_white, self.given.iter().any(Option::is_some), self.stopped);
        found
            .into_iter()
            .map(|point| (self.extended(&point, &pieces), self.spreads(&point, &spreads)))
            .collect()
    }

    /// The minimum on all the data near a guess, with even weights, and the pieces that it is made of.
    pub fn refine(&self, guess: Guess, spreads: &[f64]) -> Option<(Vec<Piece>, Point)> {
        let plain = Shooting { tolerance: ROUGH / 100.0, ..self.shooting(spreads) };
        let descend = |pieces: &[Piece], memory: Option<f64>, steps: usize, guess: Guess| {
            let shooting =
                Shooting { following: memory.map(|memory| self.following(memory, spreads)), ..plain };
            Likelihood { enough: 0.1, steps, ..self.likelihood(pieces, &shooting, &self.weights(pieces)) }
                .descend(guess)
        };
        if self.survey.turns <= MOST_TURNS {
            let followed = || {
                descend(self.runs, None, 50, descend(self.runs, Some(MEMORIES[0]), 8, guess.clone())?.guess)
            };
            return Some((
                self.runs.to_vec(),
                descend(self.runs, None, 50, guess.clone()).or_else(followed)?,
            ));
        }
        let followed = descend(self.runs, Some(MEMORIES[0]), 1, guess)?;
        let (pieces, mut guess) = self.cut(&followed);
        let readings: usize = pieces.iter().map(|piece| piece.readings.len()).sum();
        let mut best = descend(&pieces, None, 25, guess.clone());
        let bar = (AS_GOOD * followed.chi2).max(CLOSE * readings as f64);
        if best.as_ref().is_none_or(|best| best.chi2 > bar) && !(self.stopped)() {
            for memory in MEMORIES {
                guess = descend(&pieces, Some(memory), 8, guess.clone()).map_or(guess, |point| point.guess);
            }
            let both = best.into_iter().chain(descend(&pieces, None, 25, guess));
            best = both.min_by(|a, b| a.chi2.total_cmp(&b.chi2));
        }
        Some((pieces, best?))
    }

    /// About how far each state ranges, before any solution.
    pub fn likely_spreads(&self) -> Vec<f64> {
        let magnitudes = self.magnitudes();
        let spread = |state: &Jet| match self.survey.sizes[state.variable] {
            Some(_) => self.survey.spreads[state.variable] / self.divisor(*state),
            None => magnitudes.fields[state.variable] / self.divisor(*state),
        };
        self.system.states().iter().map(spread).collect()
    }

    /// Plain solutions of states of these sizes.
    pub fn shooting<'s>(&'s self, sizes: &'s [f64]) -> Shooting<'s> {
        Shooting {
            program: self.program,
            forcing: self.forcing,
            sizes,
            tolerance: ROUGH,
            patience: 30.0,
            following: None,
        }
    }

    pub fn likelihood<'s>(
        &'s self,
        pieces: &'s [Piece],
        predictor: &'s dyn Predictor,
        weights: &'s [Vec<f64>],
    ) -> Likelihood<'s> {
        Likelihood {
            table: self.table,
            pieces,
            predictor,
            weights,
            enough: 1e-5,
            steps: 100,
            stopped: self.stopped,
        }
    }

    /// Weights under which each field counts by its spread.
    pub fn weights(&self, pieces: &[Piece]) -> Vec<Vec<f64>> {
        for_readings(pieces, |reading| self.survey.spreads[reading.field].powi(-2))
    }

    fn following<'s>(&'s self, memory: f64, states: &'s [f64]) -> Following<'s> {
        let Survey { pace, spreads, .. } = self.survey;
        Following { memory: memory * pace, interval: 0.5 * memory.min(1.0) * pace, states, fields: spreads }
    }

    fn divisor(&self, jet: Jet) -> f64 {
        self.survey.pace.powi(jet.orders[0].into())
    }

    pub fn magnitudes(&self) -> Magnitudes {
        let (Survey { sizes, spreads, pace, .. }, inputs) = (self.survey, self.system.inputs());
        let size = |leaf| {
            let Leaf::Jet(jet) = leaf else { return Some(*pace) };
            if let Some(input) = inputs.iter().position(|&input| input == jet) {
                return Some(self.forcing.iter().map(|run| run.signals[input].size()).fold(0.0, f64::max));
            }
            let known =
                || self.known[self.system.state_of(Jet::of(jet.variable))?].filter(|value| *value != 0.0);
            let measured = sizes[jet.variable]
                .map(|size| if jet.is_derivative() { spreads[jet.variable] } else { size });
            measured.or_else(known).map(|size| size.abs() / self.divisor(jet))
        };
        Magnitudes::new(
            self.system,
            &Known { starts: self.given, size: &size, divisor: &|jet| self.divisor(jet) },
        )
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

    /// A guess of a piece's first state. A measured one comes from the first readings, and a hidden one is given.
    fn start(&self, piece: &Piece, hidden: &[f64]) -> Vec<f64> {
        let guess = |(i, state): (usize, &Jet)| {
            let series = piece.series(state.variable);
            let Some(&(time, first)) = series.first() else {
                return if state.is_derivative() { 0.0 } else { hidden[i] };
            };
            let later = series.iter().find(|(later, _)| later - time >= 0.2 * self.survey.pace);
            match state.orders[0] {
                0 => first,
                1 => later.map_or(0.0, |(later, value)| (value - first) / (later - time)),
                _ => 0.0,
            }
        };
        self.system
            .states()
            .iter()
            .enumerate()
            .map(|(i, state)| self.known[i].unwrap_or_else(|| guess((i, state))))
            .collect()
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

    /// The runs in pieces, cut where the filter's solution forgot its start, and a guess from that solution.
    fn cut(&self, followed: &Point) -> (Vec<Piece>, Guess) {
        let (states, mut pieces, mut starts) = (self.known.len(), Vec::new(), Vec::new());
        for (run, prediction) in self.runs.iter().zip(&followed.predictions) {
            // A piece must say more than what its own first state is.
            let (mut firsts, shortest) =
                (vec![0], (run.times.len() / (3 * (prediction.cuts.len() + 1))).max(3 * states));
            for &cut in prediction.cuts.iter().filter(|&&cut| cut + shortest <= run.times.len()) {
                firsts.extend((cut >= firsts[firsts.len() - 1] + shortest).then_some(cut));
            }
            for (&first, &end) in firsts.iter().zip(firsts[1..].iter().chain([&run.times.len()])) {
                pieces.push(run.part(first..end, states));
                starts.push(prediction.states[first * states..][..states].to_vec());
            }
        }
        (pieces, Guess { parameters: followed.guess.parameters.clone(), starts })
    }
}
