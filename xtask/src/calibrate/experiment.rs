//! The clean runs of a random law.

use anyhow::Result;
use epde::config::Forecast;
use epde_core::{Equation, Expr, Jet, Leaf, Symbols, Term};
use epde_data::{Axis, Grid, GridRun};
use ndarray::Array1;
use rand::RngExt;
use rand::rngs::StdRng;

use super::grammar::{Drive, Law, Shape};
use super::kinds::StandIn;

/// The Runge-Kutta steps between two samples.
const SUBSTEPS: usize = 6;
/// An experiment shows a law if each term is at least this share of its left-hand side.
const LEAST_SHARE: f64 = 0.05;

/// A law, and what it does.
pub struct Clean {
    pub law: Law,
    /// The names, with `f` among them whether or not it is measured.
    pub symbols: Symbols,
    pub equations: Vec<Equation>,
    /// What the last variables stand for, in a delay, a map or a stochastic law.
    pub stand_ins: Vec<StandIn>,
    pub runs: Vec<GridRun>,
}

impl Clean {
    /// Draws terms for a law until its runs stay bounded, keep moving, and show every term. Some runs get a kick.
    pub fn draw(mut law: Law, kicked: bool, rng: &mut StdRng) -> Result<Self> {
        let (fields, input) = (law.shape.fields(), (law.drive != Drive::None).then_some(&"f"));
        let axes = if law.shape == Shape::Field { vec![Axis::T, Axis::X] } else { vec![Axis::T] };
        let symbols = Symbols {
            axes,
            variables: fields.iter().chain(input).map(ToString::to_string).collect(),
            fields: fields.len(),
        };
        loop {
            law.redraw(rng);
            let equations = symbols.parse_model(&law.text)?.equations().to_vec();
            let runs = match law.shape {
                Shape::Field => field(&law, rng).into_iter().collect(),
                Shape::Series { fields, order } => {
                    let count = rng.random_range(
                        1..=if fields == 1 && order == 1 && law.drive == Drive::None { 4 } else { 2 },
                    );
                    let series =
                        Series { equations: &equations, order: order.into(), drive: law.drive, kicked };
                    let (span, samples) = (rng.random_range(6.0..30.0), rng.random_range(200..900));
                    (0..count)
                        .map(|_| series.run(span, samples, rng))
                        .collect::<Option<_>>()
                        .unwrap_or_default()
                }
            };
            if !Vec::is_empty(&runs) {
                return Ok(Self { law, symbols, equations, stand_ins: Vec::new(), runs });
            }
        }
    }
}

fn field(law: &Law, rng: &mut StdRng) -> Option<GridRun> {
    let wave = |k: i32| {
        format!(
            "{:.3}*sin({k}*pi*x/5 + {:.3})",
            rng.random_range(0.3..0.8) / f64::from(k).sqrt(),
            rng.random_range(0.0..6.3)
        )
    };
    let forecast = Forecast {
        model: Some(law.text.clone()),
        initial: vec![format!("u = {}", (1..=4).map(wave).collect::<Vec<_>>().join(" + "))],
        until: Some(rng.random_range(1.5..3.0)),
        samples: Some(rng.random_range(40..70)),
        grid: vec!["x=0:10:128".to_owned()],
        ..Forecast::default()
    };
    let simulation = epde::simulate(&epde::Experiment { forecast, ..Default::default() }).ok()?;
    let bounded = simulation.solution.values[0].iter().all(|u| u.abs() < 4.0);
    (bounded && simulation.warning().is_none()).then_some(simulation.solution)
}

/// The input of one run.
pub struct Input {
    drive: Drive,
    samples: usize,
    waves: Vec<[f64; 2]>,
    /// The values of a held input, each of which lasts as long as the others.
    pub levels: Vec<f64>,
}

impl Input {
    pub fn draw(drive: Drive, samples: usize, rng: &mut StdRng) -> Self {
        let waves = (0..6).map(|_| [rng.random_range(0.3..2.5), rng.random_range(0.0..6.3)]).collect();
        let levels = (0..rng.random_range(5..14)).map(|_| rng.random_range(-1.5..1.5)).collect();
        Self { drive, samples, waves, levels }
    }

    pub fn at(&self, sample: usize, t: f64) -> f64 {
        match self.drive {
            Drive::Steps => self.levels[sample * self.levels.len() / self.samples],
            _ => self.waves.iter().map(|[rate, phase]| 0.5 * (rate * t + phase).sin()).sum(),
        }
    }
}

/// The terms of each right-hand side, with their coefficients.
pub fn terms(equations: &[Equation]) -> Vec<Vec<Expr>> {
    let term = |(coefficient, term): &(f64, Term)| Expr::product([(*coefficient).into(), term.expr()]);
    equations.iter().map(|equation| equation.rhs.iter().map(term).collect()).collect()
}

/// Whether a right-hand side keeps moving, and each of its terms has a fair share, given their values at each sample.
pub fn shows(terms: &[Expr], samples: usize, value: impl Fn(&Expr, usize) -> f64) -> bool {
    let size = |expr: &Expr, from: usize| (from..samples).map(|i| value(expr, i).powi(2)).sum::<f64>().sqrt();
    let [whole, late] = [0, samples / 4].map(|from| size(&Expr::sum(terms.to_vec()), from));
    late > 0.05 * whole
        && terms.iter().all(|term| (LEAST_SHARE * whole..whole / LEAST_SHARE).contains(&size(term, 0)))
}

struct Series<'a> {
    equations: &'a [Equation],
    order: usize,
    drive: Drive,
    kicked: bool,
}

impl Series<'_> {
    fn run(&self, span: f64, samples: usize, rng: &mut StdRng) -> Option<GridRun> {
        let (fields, step) = (self.equations.len(), span / samples as f64);
        let (input, terms) = (Input::draw(self.drive, samples, rng), terms(self.equations));
        // The state holds each field, and then the rate of a second-order one.
        let value = |expr: &Expr, sample: usize, t: f64, state: &Array1<f64>| {
            expr.evaluate(&|leaf| match leaf {
                Leaf::Jet(Jet { variable, orders }) if variable < fields => {
                    state[variable + usize::from(orders[0])]
                }
                Leaf::Jet(_) => input.at(sample, t),
                _ => t,
            })
        };
        let rate = |sample: usize, t: f64, state: &Array1<f64>| -> Array1<f64> {
            let sums = terms.iter().map(|terms| terms.iter().map(|term| value(term, sample, t, state)).sum());
            state.iter().skip(1).take(self.order - 1).copied().chain(sums).collect()
        };
        let mut states = vec![Array1::from_shape_fn(fields * self.order, |_| rng.random_range(-2.5..2.5))];
        let kick = rng.random_range(samples / 3..2 * samples / 3);
        for sample in 0..samples - 1 {
            let (mut state, h) = (states[sample].clone(), step / SUBSTEPS as f64);
            for t in (0..SUBSTEPS).map(|i| sample as f64 * step + i as f64 * h) {
                let a = rate(sample, t, &state);
                let b = rate(sample, t + h / 2.0, &(&a * (h / 2.0) + &state));
                let c = rate(sample, t + h / 2.0, &(&b * (h / 2.0) + &state));
                let d = rate(sample, t + h, &(&c * h + &state));
                state += &((a + (b + c) * 2.0 + d) * (h / 6.0));
            }
            let is_tame = |(new, old): (&f64, &f64)| new.abs() < 8.0 && (new - old).abs() < 0.5;
            if !state.iter().zip(&states[sample]).all(is_tame) {
                return None;
            }
            state[self.order - 1] += if self.kicked && sample == kick { 1.5 } else { 0.0 };
            states.push(state);
        }
        let is_shown =
            |terms: &Vec<Expr>| shows(terms, samples, |expr, i| value(expr, i, i as f64 * step, &states[i]));
        let t: Vec<f64> = (0..samples).map(|i| i as f64 * step).collect();
        let series = |field: usize| Array1::from_iter(states.iter().map(|state| state[field])).into_dyn();
        let force = (self.drive != Drive::None)
            .then(|| Array1::from_shape_fn(samples, |i| input.at(i, t[i])).into_dyn());
        let values = (0..fields).map(series).chain(force).collect();
        terms
            .iter()
            .all(is_shown)
            .then(|| GridRun { grid: Grid::new(vec![t]).expect("the times rise"), values })
    }
}
