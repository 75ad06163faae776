//! The fit of a model on series, from a rough guess.
//!
//! A record with few turns is solved in one shot from the start. One with many is first followed by a filter,
//! whose memory then grows until it is no longer needed. Chaos is cut into pieces that one shot can span.

use epde_core::{Jet, Leaf};

use super::likelihood::{Guess, Likelihood, Point, Predictor, Stopped, for_readings};
use super::magnitudes::{Known, Magnitudes};
use super::pieces::Piece;
use super::runs::Forcing;
use super::shooting::{Following, Shooting};
use super::survey::Survey;
use super::table::Table;
use crate::System;
use crate::series::Program;

/// With more turns than this, a record needs the filter.
pub(super) const MOST_TURNS: f64 = 10.0;
/// The relative error of a step during the search.
pub(super) const ROUGH: f64 = 1e-4;
/// The filter's memories, in units of the data's pace.
pub(super) const MEMORIES: [f64; 4] = [0.5, 2.0, 8.0, 32.0];
/// A shot needs no more help if it beats the filter; or, with so many readings, if its mean square is below this.
const LONG: usize = 5000;
const CLOSE: f64 = 1e-2;
/// A chaotic shot has lost the data if its χ² is this many times the filter's.
const LOST: f64 = 1.5;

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
    /// See [`Shooting::patience`].
    pub patience: f64,
    pub stopped: Stopped<'a>,
}

impl SeriesFit<'_> {
    /// The minimum on all the data near a guess, with even weights, and the pieces that it is made of.
    pub fn refine(&self, guess: Guess, spreads: &[f64]) -> Option<(Vec<Piece>, Point)> {
        let plain = Shooting { tolerance: ROUGH / 100.0, ..self.shooting(spreads) };
        let descend = |pieces: &[Piece], memory: Option<f64>, steps: usize, guess: Guess| {
            let shooting =
                Shooting { following: memory.map(|memory| self.following(memory, spreads)), ..plain };
            let weights = self.weights(pieces);
            let likelihood = self.likelihood(pieces, &shooting, &weights);
            Likelihood { enough: 0.1 + 1e-3 * likelihood.readings() as f64, steps, ..likelihood }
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
        let shoot = |parts: usize| {
            let (pieces, mut guess) = self.cut(&followed, parts);
            let readings: usize = pieces.iter().map(|piece| piece.readings.len()).sum();
            let mut best = descend(&pieces, None, 25, guess.clone());
            let bar = followed.chi2.max(if readings > LONG { CLOSE * readings as f64 } else { 0.0 });
            if best.as_ref().is_none_or(|best| best.chi2 > bar) && !(self.stopped)() {
                for memory in MEMORIES {
                    guess =
                        descend(&pieces, Some(memory), 8, guess.clone()).map_or(guess, |point| point.guess);
                }
                let both = best.into_iter().chain(descend(&pieces, None, 25, guess));
                best = both.min_by(|a, b| a.chi2.total_cmp(&b.chi2));
            }
            Some((pieces, best?))
        };
        // A close pass by a saddle can be too much for one shot, however the cuts fall around it.
        let is_chaotic = followed.predictions.iter().any(|prediction| !prediction.cuts.is_empty());
        let holds = |(_, point): &(Vec<Piece>, Point)| point.chi2 <= LOST * followed.chi2;
        let whole = shoot(1);
        if !is_chaotic || whole.as_ref().is_some_and(holds) {
            return whole;
        }
        [2, 4, 8].into_iter().take_while(|_| !(self.stopped)()).filter_map(shoot).find(holds).or(whole)
    }

    /// The same by rough solutions alone, if a long record is close to the guess's own. It then needs no filter.
    pub fn shot(&self, guess: &Guess, spreads: &[f64]) -> Option<(Vec<Piece>, Point)> {
        let (shooting, weights) = (self.shooting(spreads), self.weights(self.runs));
        let likelihood = self.likelihood(self.runs, &shooting, &weights);
        let readings = Some(likelihood.readings()).filter(|&readings| readings > LONG)? as f64;
        let first =
            likelihood.at(guess.clone(), self.stopped).filter(|first| first.chi2 < CLOSE * readings)?;
        let likelihood = Likelihood { enough: 0.1 * readings, steps: 8, ..likelihood };
        Some((self.runs.to_vec(), likelihood.minimise(first, &self.table.bounds)?))
    }

    /// The guess with these values of the slots, and about how far each state ranges.
    pub fn around(&self, slots: &[f64]) -> (Guess, Vec<f64>) {
        let (spreads, parameters) =
            (self.likely_spreads(), self.table.entries.iter().map(|&(slot, _)| slots[slot]));
        let starts = self.runs.iter().map(|run| self.start(run, &spreads)).collect();
        (Guess { parameters: parameters.collect(), starts }, spreads)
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
            patience: self.patience,
            most_work: f64::INFINITY,
            following: None,
        }
    }

    pub fn likelihood<'s>(
        &'s self,
        pieces: &'s [Piece],
        predictor: &'s dyn Predictor,
        weights: &'s [Vec<f64>],
    ) -> Likelihood<'s> {
        Likelihood::new(self.table, pieces, predictor, weights, self.stopped)
    }

    /// Weights under which each field counts by its spread.
    pub fn weights(&self, pieces: &[Piece]) -> Vec<Vec<f64>> {
        for_readings(pieces, |reading| self.survey.spreads[reading.field].powi(-2))
    }

    pub(super) fn following<'s>(&'s self, memory: f64, states: &'s [f64]) -> Following<'s> {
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
            let size = sizes[jet.variable]
                .map(|size| if jet.is_derivative() { spreads[jet.variable] } else { size });
            size.map(|size| size / self.divisor(jet))
        };
        let first = |field| self.known[self.system.state_of(Jet::of(field))?].filter(|value| *value != 0.0);
        Magnitudes::new(
            self.system,
            &Known { starts: self.given, size: &size, first: &first, divisor: &|jet| self.divisor(jet) },
        )
    }

    /// A guess of a piece's first state. A measured one comes from the first readings, and a hidden one is given.
    pub(super) fn start(&self, piece: &Piece, hidden: &[f64]) -> Vec<f64> {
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

    /// The runs in pieces, cut where the filter's solution forgot its start and then into so many equal parts,
    /// and a guess from that solution.
    fn cut(&self, followed: &Point, parts: usize) -> (Vec<Piece>, Guess) {
        let (states, mut pieces, mut starts) = (self.known.len(), Vec::new(), Vec::new());
        for (run, prediction) in self.runs.iter().zip(&followed.predictions) {
            // A piece must say more than what its own first state is.
            let (mut firsts, shortest) =
                (vec![0], (run.times.len() / (3 * (prediction.cuts.len() + 1))).max(3 * states));
            for &cut in prediction.cuts.iter().filter(|&&cut| cut + shortest <= run.times.len()) {
                firsts.extend((cut >= firsts[firsts.len() - 1] + shortest).then_some(cut));
            }
            for (&first, &end) in firsts.iter().zip(firsts[1..].iter().chain([&run.times.len()])) {
                let parts = parts.min((end - first) / (3 * states)).max(1);
                let edge = |part: usize| first + (end - first) * part / parts;
                for part in 0..parts {
                    pieces.push(run.part(edge(part)..edge(part + 1), states));
                    starts.push(prediction.states[edge(part) * states..][..states].to_vec());
                }
            }
        }
        (pieces, Guess { parameters: followed.guess.parameters.clone(), starts })
    }
}
