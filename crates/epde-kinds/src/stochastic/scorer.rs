//! The χ² of a stochastic law: that of its drift's moments, and that of its diffusion's.
//!
//! The diffusion is the square of the noise's amplitude g. Near an amplitude g₀ it is 2g₀g − g₀², which is linear in
//! the terms of g, so one regression picks the terms with noise and those without.

use epde_core::{
    Baseline, Candidate, Equation, Expr, Jet, Leaf, Model, Projection, Samples, ScoreError, Scorer, Term,
    constant_columns,
};
use epde_linalg::{Normal, axpy, dot};
use rayon::prelude::*;

use super::Stochastic;
use super::moments::Moments;
use crate::candidate::{Fit, candidate, square};
use crate::expressions::{Ito, noise, residual};

/// The most times that a fit is linearised, and the change in χ² at which it has converged.
const PASSES: usize = 30;
const CONVERGED: f64 = 1e-3;

/// One field's moments, near the amplitudes of an equation.
struct Near<'a> {
    moments: &'a [Moments; 2],
    rate: Leaf,
    /// Each noise, and minus its amplitude.
    amplitudes: Vec<(usize, Expr)>,
}

impl Near<'_> {
    fn residual(&self, equation: &Equation) -> Vec<f64> {
        let mut residual = self.column(&equation.lhs);
        equation
            .rhs
            .iter()
            .for_each(|(coefficient, term)| axpy(-coefficient, &self.column(term), &mut residual));
        residual
    }
}

impl Projection for Near<'_> {
    fn rows(&self) -> usize {
        self.moments.iter().map(|own| own.target.len()).sum()
    }

    fn column(&self, term: &Term) -> Vec<f64> {
        let ([drift, diffusion], own) = (self.moments, Ito::of(&term.expr()));
        let rest = own.drift.evaluate(&|leaf| if leaf == self.rate { 0.0.into() } else { Expr::from(leaf) });
        let products = own.amplitudes.iter().flat_map(|(noise, amplitude)| {
            let same = self.amplitudes.iter().filter(move |(other, _)| other == noise);
            same.map(|(_, near)| Expr::product([(-2.0).into(), near.clone(), amplitude.clone()]))
        });
        let mut column = [drift.column(&rest), diffusion.column(&Expr::sum(products))].concat();
        // The rate of the field is what was measured.
        let weight = own.drift.partial(self.rate).evaluate(&|_| f64::NAN);
        if weight != 0.0 {
            let mut squares =
                diffusion.column(&Expr::sum(self.amplitudes.iter().map(|(_, near)| near.clone().pow(2.0))));
            axpy(1.0, &diffusion.target, &mut squares);
            axpy(weight, &[&drift.target[..], &squares].concat(), &mut column);
        }
        column
    }

    fn work(&self) -> usize {
        self.moments[0].work()
    }
}

impl Stochastic {
    fn near(&self, equation: &Equation) -> Near<'_> {
        Near {
            moments: &self.fields[equation.field],
            rate: Leaf::Jet(Jet::along(equation.field, 0, 1)),
            amplitudes: Ito::of(&residual(equation)).amplitudes,
        }
    }

    fn signal(&self, field: usize) -> f64 {
        self.fields[field].iter().map(|own| square(&own.target)).sum()
    }

    /// A proposed model with the parameters of its noise fitted, and then those of its drift. The noise is far more
    /// precise, so a joint fit from a poor start takes any step in the drift that comes with a gain in the noise.
    pub fn started(&self, model: &Model) -> Model {
        let sets_noise = |slot: usize| {
            let mut slopes =
                (0..model.equations().len()).map(|i| model.sides(i)[1].partial(Leaf::Slot(slot)));
            slopes.any(|slope| slope.any(&|part| part.as_noise().is_some()))
        };
        let stage = |model: Model, noise: bool| {
            let held = model.clone().with_table(|table| {
                let others = table.iter_mut().enumerate().filter(|(slot, _)| sets_noise(*slot) != noise);
                others.for_each(|(_, own)| own.bounds = own.value..=own.value);
            });
            self.fit(&held).map_or_else(|| model.clone(), |fitted| model.with_values(&fitted.model.values()))
        };
        [true, false, true, false].into_iter().fold(model.clone(), stage)
    }

    /// Gauss–Newton steps, each of which is a least-squares fit near the last amplitudes.
    fn fit(&self, model: &Model) -> Option<Candidate> {
        let (mut model, mut before) = (model.clone(), f64::INFINITY);
        for _ in 0..if model.parameters().is_empty() { 0 } else { PASSES } {
            let nears: Vec<Near> = model.equations().iter().map(|equation| self.near(equation)).collect();
            let (next, chi2) =
                model.least_squares(&Vec::from_iter(nears.iter().map(|near| near as &dyn Projection)))?;
            let exact = nears
                .iter()
                .zip(next.equations())
                .map(|(near, own)| square(&near.residual(own)) - square(&self.near(own).residual(own)));
            let settled = exact.sum::<f64>().abs() < CONVERGED * chi2
                || (before - chi2).abs() < CONVERGED * CONVERGED * chi2;
            (model, before) = (next, chi2);
            if settled {
                break;
            }
        }
        let of_equation = |(index, equation): (usize, &Equation)| {
            let (near, signal) = (self.near(equation), self.signal(equation.field));
            let (residual, lhs) = (near.residual(equation), near.column(&equation.lhs));
            let mut columns: Vec<Vec<f64>> = equation.rhs.iter().map(|(_, term)| near.column(term)).collect();
            // A term's share is of the drift or of the diffusion, whichever it belongs to. Around a level the
            // terms of a drift nearly cancel, whatever the law, so a share above one says nothing against it.
            let share = |(column, (coefficient, _)): (&Vec<f64>, &(f64, Term))| {
                let whole: f64 =
                    lhs.iter().zip(column).filter(|(_, own)| **own != 0.0).map(|(x, _)| x * x).sum();
                (coefficient.abs() * (square(column) / whole).sqrt()).min(1.0)
            };
            let (shares, chi2) = (columns.iter().zip(&equation.rhs).map(share).collect(), square(&residual));
            columns.extend(constant_columns(&near, &equation.rhs));
            let normal = Normal::of(&columns, &residual).chained(&model.slopes(&model.numbers(index)));
            (Fit { chi2, rows: residual.len() as f64, signal, unexplained: chi2 / signal, shares }, normal)
        };
        let (fits, normals): (Vec<Fit>, Vec<Normal>) =
            model.equations().iter().enumerate().map(of_equation).unzip();
        candidate(model, fits, &normals.into_iter().reduce(|sum, next| sum + next)?)
    }
}

impl Scorer for Stochastic {
    fn name(&self) -> &str {
        "stochastic"
    }

    fn score(&self, models: &[Model], _: f64) -> Result<Vec<Option<Candidate>>, ScoreError> {
        Ok(models.par_iter().map(|model| self.fit(model)).collect())
    }

    fn baseline(&self, fields: &[usize]) -> Result<Option<Baseline>, ScoreError> {
        Ok(Some(Baseline {
            rows: fields
                .iter()
                .flat_map(|&field| &self.fields[field])
                .map(|own| own.target.len() as f64)
                .sum(),
            noise_dof: (fields.len() * self.steps) as f64,
            null: fields.iter().map(|&field| self.signal(field)).sum(),
        }))
    }

    /// An equation with no noise says nothing of where its amplitude may lie, so the first start stands in for it.
    fn linearise(&self, model: &Model) -> Result<Vec<Box<dyn Projection + '_>>, ScoreError> {
        let near = |equation: &Equation| match self.near(equation) {
            near if near.amplitudes.is_empty() => {
                self.near(&self.starts(equation.field, &equation.lhs, &[])[0])
            }
            near => near,
        };
        Ok(model.equations().iter().map(|equation| Box::new(near(equation)) as Box<dyn Projection>).collect())
    }

    fn separable(&self) -> bool {
        true
    }

    /// The one amplitude whose square fits best.
    fn starts(&self, field: usize, lhs: &Term, _: &[Term]) -> Vec<Equation> {
        let diffusion = &self.fields[field][1];
        let fitted = |amplitude: Term| {
            let column = diffusion.column(&amplitude.pow(2).expr());
            let scale = (dot(&column, &diffusion.target) / square(&column)).abs();
            let defined = square(&diffusion.column(&amplitude.expr())).is_finite() && scale > 0.0;
            defined.then(|| (scale * scale * square(&column), (scale.sqrt(), amplitude.times(&noise(field)))))
        };
        let best = self.amplitudes(field).into_iter().filter_map(fitted).max_by(|a, b| a.0.total_cmp(&b.0));
        vec![Equation { field, lhs: lhs.clone(), rhs: best.into_iter().map(|(_, term)| term).collect() }]
    }

    fn rough_samples(&self) -> Option<Samples> {
        Some(self.series.excerpt())
    }
}
