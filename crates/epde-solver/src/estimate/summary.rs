//! From the optima of a likelihood to an estimate with intervals.

use epde_linalg::SmallCholesky;
use ndarray::Array1;
use rayon::prelude::*;

use super::problem::Problem;
use super::result::{Estimate, Estimated, FirstState};
use crate::System;
use crate::fit::likelihood::{FASTER, Likelihood, Predictor};
use crate::fit::noise::is_beyond_chance;
use crate::fit::optimum::Optimum;
use crate::fit::profile::Profile;
use crate::fit::survey::Survey;
use crate::fit::table::Table;
use crate::fit::uncertainty::quantile;

/// Another optimum replaces the preferred one if its deviance is lower by the first of these, and is worth
/// naming if it is higher by less than the second.
const BETTER: f64 = 1.0;
const ALIKE: f64 = 6.0;
/// With fewer degrees of freedom, residuals cannot show a pattern.
const FEWEST_TO_JUDGE: f64 = 10.0;
/// The likelihood is quadratic over an interval that is shorter than this share of every value.
const NARROW: f64 = 0.02;
/// The most readings times parameters for which every interval is profiled.
const MOST_PROFILED: usize = 100_000;
/// The prior of an unknown is about this many times as wide as its size.
const PRIOR: f64 = 3.0;

pub(super) struct Summary<'a> {
    pub problem: &'a Problem<'a>,
    pub system: &'a System,
    pub table: &'a Table,
    pub survey: &'a Survey,
    /// The likely size of each slot and of each state.
    pub slots: &'a [f64],
    pub states: &'a [f64],
    /// Whether intervals come from the profile of the likelihood, where that is affordable.
    pub profiles: bool,
}

/// Takes the best of some optima, which come in the order of preference.
pub(super) fn take_best<T>(optima: &mut Vec<(Optimum, T)>) -> Option<(Optimum, T)> {
    let least = optima.iter().map(|(optimum, _)| deviance(optimum)).min_by(f64::total_cmp)?;
    Some(optima.remove(optima.iter().position(|(optimum, _)| deviance(optimum) < least + BETTER)?))
}

/// Optima may be cut into different pieces, so each first state has Akaike's price.
fn deviance(optimum: &Optimum) -> f64 {
    optimum.deviance() + 2.0 * optimum.pieces.iter().map(|piece| piece.free.len()).sum::<usize>() as f64
}

impl Summary<'_> {
    pub fn estimate<'o>(
        &self,
        best: &Optimum,
        predictor: &dyn Predictor,
        others: impl Iterator<Item = &'o Optimum>,
    ) -> Estimate {
        let (stated, chi2) = (self.problem.stated(), best.point.chi2);
        let measured = |field: usize| self.survey.sizes[field].is_some();
        let estimated = (0..stated.len()).filter(|&field| measured(field) && stated[field].is_none());
        let laws: f64 =
            estimated.map(|field| if best.noise[field].proportional > 0.0 { 2.0 } else { 1.0 }).sum();
        let dof = best.readings().saturating_sub(best.unknowns()) as f64;
        let refuted = dof > 0.0 && is_beyond_chance(chi2 / dof, dof);
        let inflation = best.pattern.inflation * if refuted { chi2 / dof } else { 1.0 };
        // Each further number of the noise laws makes the errors themselves less sure.
        let quantile = quantile(if laws == 0.0 { f64::INFINITY } else { dof / laws.sqrt() });

        let (values, mut covariance) = (&best.point.guess.parameters, best.curvature.covariance.clone());
        covariance.matrix *= inflation;
        let errors: Vec<Option<f64>> = (0..values.len()).map(|entry| covariance.error_of(entry)).collect();
        let likelihood = Likelihood {
            enough: 0.05 * inflation * best.readings() as f64 / chi2.max(f64::MIN_POSITIVE),
            steps: 15,
            ..Likelihood::new(self.table, &best.pieces, predictor, &best.weights, self.problem.stopped)
        };
        let profile = Profile {
            likelihood,
            best: &best.point,
            curvature: &best.curvature,
            target: quantile * inflation.sqrt(),
        };
        let is_wide =
            |entry: usize| errors[entry].is_none_or(|error| quantile * error > NARROW * values[entry].abs());
        let affordable = best.readings() * values.len() <= MOST_PROFILED && self.profiles;
        let profiled = affordable && (0..values.len()).any(is_wide);
        let parameter = |(entry, &(slot, run)): (usize, &(usize, Option<usize>))| {
            let (value, bounds) = (values[entry], &self.table.bounds[entry]);
            let width = errors[entry].map_or(f64::INFINITY, |error| quantile * error);
            let interval = match profiled && width.is_normal() {
                true => profile.interval(entry, width),
                false => [bounds.start().max(value - width), bounds.end().min(value + width)],
            };
            Estimated { slot, run, value, standard_error: errors[entry], interval }
        };
        let parameters: Vec<Estimated> = self.table.entries.par_iter().enumerate().map(parameter).collect();

        let is_apart = |other: &&Optimum| {
            let outside = |(own, value): (&Estimated, &f64)| {
                let [low, high] = own.interval;
                !(2.0 * low - own.value..=2.0 * high - own.value).contains(value)
                    && (value / own.value - 1.0).abs() > NARROW
            };
            deviance(other) - deviance(best) < ALIKE * inflation
                && other.point.work() <= FASTER * best.point.work()
                && parameters.iter().zip(&other.point.guess.parameters).any(outside)
        };
        let passes = best.pattern.is_white() && !refuted;
        Estimate {
            model: self.problem.model.with_values(&self.table.values(values, 0)),
            other_optima: others.filter(is_apart).map(|other| other.point.guess.parameters.clone()).collect(),
            first_states: self.first_states(best, inflation),
            noise: best
                .noise
                .iter()
                .enumerate()
                .map(|(field, &noise)| measured(field).then_some(noise))
                .collect(),
            residuals: (0..stated.len())
                .map(|field| measured(field).then(|| self.residuals(best, field)))
                .collect(),
            misfit: if laws == 0.0 || refuted { chi2 / dof.max(1.0) } else { best.pattern.excess },
            within_noise: (!passes || dof >= if laws == 0.0 { 1.0 } else { FEWEST_TO_JUDGE })
                .then_some(passes),
            evidence: -0.5
                * (best.deviance() + self.occam(best, inflation) + laws * (best.readings() as f64).ln()),
            cuts: best.pieces.iter().filter(|piece| piece.times[0] > 0.0).count(),
            table: self.table.clone(),
            parameters,
            chi2,
            dof,
            quantile,
            covariance,
        }
    }

    fn residuals(&self, best: &Optimum, field: usize) -> [f64; 2] {
        let pairs = best
            .pieces
            .iter()
            .zip(&best.point.predictions)
            .flat_map(|(piece, own)| piece.readings.iter().zip(&own.values));
        let own = pairs.filter(|(reading, _)| reading.field == field);
        let (count, squares) = own
            .fold((0.0, 0.0), |(n, sum), (reading, value)| (n + 1.0, sum + (reading.value - value).powi(2)));
        let mean: f64 = squares / count;
        [mean.sqrt(), mean / self.survey.spreads[field].powi(2)]
    }

    fn first_states(&self, best: &Optimum, inflation: f64) -> Vec<FirstState> {
        let mut states = Vec::new();
        for (block, piece) in best.pieces.iter().enumerate().filter(|(_, piece)| piece.times[0] == 0.0) {
            let entries = self.table.of_run(piece.run);
            for (own, &state) in piece.free.iter().enumerate() {
                let (mut row, mut gradient) =
                    (vec![0.0; piece.free.len() + entries.len()], Array1::zeros(self.table.entries.len()));
                row[own] = 1.0;
                let (variance, slopes) = best.curvature.variance(block, &row);
                entries.iter().zip(slopes).for_each(|(&entry, slope)| gradient[entry] = slope);
                let felt =
                    (0..piece.readings.len()).any(|i| best.point.predictions[block].row(i)[own] != 0.0);
                let error = best.curvature.covariance.error(gradient.view()).filter(|_| felt);
                states.push(FirstState {
                    run: piece.run,
                    state: self.system.states()[state],
                    value: best.point.guess.starts[block][state],
                    standard_error: error.map(|_| (inflation * variance).sqrt()),
                });
            }
        }
        states
    }

    /// Minus twice the logarithm of the share of the prior that the data leave. Correlated residuals say less
    /// than their number suggests, so each unknown then costs more.
    fn occam(&self, best: &Optimum, inflation: f64) -> f64 {
        let (values, curvature) = (&best.point.guess.parameters, &best.curvature);
        let width = |entry: usize| PRIOR * values[entry].abs().max(self.slots[self.table.entries[entry].0]);
        let mut factor = SmallCholesky::default();
        let entry = |i: usize, j: usize| {
            f64::from(u8::from(i == j)) + width(i) * curvature.reduced[[i, j]] * width(j)
        };
        // Rounding may end the factor early, in directions that the data leave open and that so cost nothing.
        let _ = factor.factor(values.len(), entry);
        let own = best.pieces.iter().zip(&curvature.blocks).map(|(piece, block)| {
            (block.factor.log_det()
                + piece.free.iter().map(|&state| 2.0 * (PRIOR * self.states[state]).ln()).sum::<f64>())
            .max(0.0)
        });
        inflation * (factor.log_det() + own.sum::<f64>())
    }
}
