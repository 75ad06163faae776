//! Stochastic laws: Itô equations, whose drift shows in the increments and whose noise shows in their squares.

mod increments;
mod moments;
mod nodes;
mod scorer;

use epde_core::{Expr, Function, Jet, Leaf, Member, Scope, Symbols, Term, Token, TokenFamily, Value};
use epde_data::GridRun;
use epde_infer::Inference;
use rayon::prelude::*;

use self::increments::{Increments, Plan, flexible};
use self::moments::{Block, Moments, Setting};
use self::nodes::Nodes;
use crate::KindError;
use crate::expressions::{degree_within, noise, term};
use crate::series::Series;

/// A track ends where a step is this many times the usual one.
const GAP: f64 = 4.5;
const FEWEST_STEPS: usize = 100;
/// Steps are joined into blocks while there are this many, and while the mean square of a block's increment stays
/// below this share of a field's variance.
const MANY_BLOCKS: usize = 20_000;
const SHORT_BLOCK: f64 = 0.08;
/// The most blocks, where terms must be evaluated at each.
const MOST_BLOCKS: usize = 50_000;
/// The highest degree of the instruments for the drift and for the diffusion, and the most of each.
const INSTRUMENTS: [(usize, usize); 2] = [(9, 40), (5, 15)];
/// A first drift only serves to find the noise. It is fitted to stretches of so many blocks, to about so many in all,
/// and to at least one stretch in so many.
const PILOT: (usize, usize, usize) = (100, 5_000, 8);
/// The fewest blocks for each instrument.
const BLOCKS_PER_INSTRUMENT: usize = 15;

/// The scorer of stochastic laws, and the family of their terms with noise.
pub struct Stochastic {
    series: Series,
    /// For each field, the moments of its drift and of the square of its noise's amplitude.
    fields: Vec<[Moments; 2]>,
    /// The variance of each variable's measurements.
    blur: Vec<f64>,
    steps: usize,
}

impl Stochastic {
    /// Estimates the noise of the measurements, and sums the moments.
    pub fn new(symbols: &Symbols, runs: &[GridRun]) -> Result<Self, KindError> {
        let series = Series::new(symbols, runs, GAP)?;
        let (steps, grid, fields) = (series.steps(0, FEWEST_STEPS)?, Nodes::grid(&series), symbols.fields);
        let (stride, most) = (stride(&series, fields), if grid.is_some() { usize::MAX } else { MOST_BLOCKS });
        let nodes = grid.unwrap_or(Nodes::Samples(series.times.len()));

        // Until the measurements' noise is known, the instruments keep clear of it if the tracks allow.
        let mut plan = Plan { lagged: series.steps(2, steps.len() / 4).is_ok(), stride, most };
        let (mut known, mut blur) = (knowledge(&series, plan.lagged, &[]), vec![0.0; series.values.len()]);
        let raw = |field| Increments::new(&series, field, &0.0.into(), &known, &steps);
        let mut all: Vec<Increments> = (0..fields).into_par_iter().map(raw).collect();
        all.iter_mut().for_each(|own| own.covariance = 0.0);
        for _ in 0..2 {
            let setting = Setting { series: &series, nodes: &nodes, known: &known, blur: &blur };
            let refined = |(field, own): (usize, &Increments)| {
                let blocks = own.drift(&series, plan);
                let pilot = blocks.chunks(PILOT.0).step_by((blocks.len() / PILOT.1).clamp(1, PILOT.2));
                let drift =
                    flexible(&series, &moments(&setting, &Vec::from_iter(pilot.flatten().copied()), 0));
                Increments::new(&series, field, &drift, &known, &steps)
            };
            all = all.par_iter().enumerate().map(refined).collect();
            all.iter_mut().filter(|_| !plan.lagged).for_each(|own| own.covariance = 0.0);
            plan.lagged = all.iter().any(|own| own.covariance != 0.0);
            blur.iter_mut().zip(&all).for_each(|(blur, own)| *blur = (-own.covariance).max(0.0));
            known = knowledge(&series, plan.lagged, &Vec::from_iter(all.iter().map(Increments::gain)));
        }
        tracing::debug!(stride, lagged = plan.lagged, ?blur, "increments");
        let setting = Setting { series: &series, nodes: &nodes, known: &known, blur: &blur };
        let both = |own: &Increments| {
            let drift = || moments(&setting, &own.drift(&series, plan), 0);
            rayon::join(drift, || moments(&setting, &own.diffusion(&series, plan), 1)).into()
        };
        let fields: Vec<[Moments; 2]> = all.par_iter().map(both).collect();
        if fields
            .iter()
            .flatten()
            .any(|own| own.target.is_empty() || own.target.iter().any(|x| !x.is_finite()))
        {
            return Err(KindError::OutOfRange);
        }
        Ok(Self { steps: steps.len().min(most.saturating_mul(stride)), series, fields, blur })
    }

    /// A search's answer, with the noise of the measurements.
    pub fn reported(&self, inference: Inference) -> Inference {
        let noise =
            self.blur.iter().enumerate().map(|(variable, &blur)| self.series.report(variable, (blur, 0.0)));
        Inference { noise: noise.collect(), points: Some(self.steps), ..inference }
    }

    /// The amplitudes without constants that a field's noise may have.
    fn amplitudes(&self, field: usize) -> Vec<Term> {
        let (own, mut all) = (Term::from(Jet::of(field)), vec![Term::ONE]);
        for variable in self.series.varying() {
            let value = Term::from(Jet::of(variable));
            all.extend([term(value.expr().call(Function::Sqrt)), own.times(&value), value]);
        }
        // The noise of a share of a population vanishes at both ends.
        all.push(term(own.expr().plus(own.pow(2).expr().times((-1.0).into())).call(Function::Sqrt)));
        all
    }
}

/// The moments of the drift, whose position is zero, or of the diffusion.
fn moments(setting: &Setting, blocks: &[Block], position: usize) -> Moments {
    let ((highest, most), variables) = (INSTRUMENTS[position], setting.known.len());
    let room = blocks.len() / BLOCKS_PER_INSTRUMENT;
    // A drift with products of two variables needs instruments of that degree, however many they are.
    let least = if position == 0 { degree_within(variables, 2, room) } else { 1 };
    Moments::new(setting, blocks, degree_within(variables, highest, most.min(room)).max(least))
}

/// How many steps make a block.
fn stride(series: &Series, fields: usize) -> usize {
    let is_short = |stride: usize| {
        let pairs = || {
            series
                .tracks
                .iter()
                .flat_map(|track| track.clone().step_by(stride).zip(track.clone().step_by(stride).skip(1)))
        };
        let count = pairs().count();
        count >= MANY_BLOCKS
            && (series.values.iter().zip(&series.moments).take(fields)).all(|(y, (_, deviation))| {
                pairs().map(|(a, b)| (y[b] - y[a]).powi(2)).sum::<f64>()
                    < SHORT_BLOCK * count as f64 * deviation * deviation
            })
    };
    (1..16).map(|power| 1 << power).take_while(|&stride| is_short(stride)).last().unwrap_or(1)
}

/// What is known of each variable before the step from each sample: that sample, or if `lagged` a running mean of
/// those before it, in which a new one has a field's gain.
fn knowledge(series: &Series, lagged: bool, gains: &[f64]) -> Vec<(usize, Vec<f64>)> {
    let known = |variable: usize| {
        let (values, gain) = (&series.values[variable], gains.get(variable).copied().unwrap_or(1.0));
        let mut known = values.clone();
        for i in series.tracks.iter().filter(|_| lagged).flat_map(|track| track.start + 1..track.end) {
            known[i] = known[i - 1] + gain * (values[i - 1] - known[i - 1]);
        }
        (variable, known)
    };
    series.varying().into_iter().map(known).collect()
}

impl TokenFamily for Stochastic {
    fn name(&self) -> &str {
        "noises"
    }

    fn members(&self, symbols: &Symbols) -> Vec<Member> {
        (0..symbols.fields).map(|field| noise(field).into()).collect()
    }

    /// The field's own noise, times simple amplitudes and the root of an additive and a proportional variance.
    fn terms(&self, scope: &Scope) -> Vec<Term> {
        let field = scope.lead.variable;
        let (mean, deviation) = self.series.moments[field];
        let mixed = Expr::from(Leaf::Slot(0)).plus(Expr::from(Jet::of(field)).pow(2.0)).call(Function::Sqrt);
        let mixed = [0.2, 1.0, 4.0]
            .map(|share| Token::new(mixed.clone(), &[share * mean.hypot(deviation).powi(2)]).into());
        self.amplitudes(field)
            .into_iter()
            .chain(mixed)
            .map(|amplitude| amplitude.times(&noise(field)))
            .collect()
    }
}
