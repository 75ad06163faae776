//! The noise of a map, by maximum likelihood on the residuals of some equations.
//!
//! A map cannot be smoothed, so the equations are at first flexible polynomials. Noise in a measurement reaches two
//! neighbouring residuals, and noise that drives the system only one, which tells them apart.

use epde_core::{Equation, Jet, Term};
use epde_linalg::{Banded, BandedCholesky, Normal, axpy, dot};
use rayon::prelude::*;

use crate::candidate::{independent, square};
use crate::collocation::{Collocation, Effects, Linear, Record};
use crate::expressions::{degree_within, earlier, monomials, products, residual, term};
use crate::series::Series;

/// The highest degree of a flexible polynomial, its most terms, and the fewest rows for each.
const DEGREE: usize = 10;
const MOST_TERMS: usize = 84;
const ROWS_PER_TERM: usize = 5;
/// The updates of the variances in one fit.
const UPDATES: usize = 25;
/// No data are taken to be more precise than this share of their spread.
const PRECISION: f64 = 1e-7;

/// The parts of a field's noise: driving or in the measurement, and proportional to the value or not. Where the data
/// cannot tell two apart, the later one is kept.
pub const PARTS: [(bool, bool); 4] = [(true, true), (false, true), (true, false), (false, false)];

/// The variance of each of the [`PARTS`] of each field's noise, for each unit of the squared value if proportional.
#[derive(Clone)]
pub struct Noise(pub Vec<f64>);

/// The residuals of one equation for each field.
pub struct Residuals {
    equations: Vec<Residual>,
    least: Vec<f64>,
    /// How many numbers were fitted.
    pub parameters: usize,
    rows: usize,
}

struct Residual {
    values: Vec<f64>,
    /// The covariance that each part of the noise would give it at unit variance, by that part's position.
    parts: Vec<(usize, Banded)>,
}

/// What a part of the noise multiplies its variance by, at each of some values.
fn levels(values: impl Iterator<Item = f64>, proportional: bool) -> Vec<f64> {
    values.map(|y| if proportional { y * y } else { 1.0 }).collect()
}

/// A field's value after each row.
fn next(record: &Record, field: usize) -> impl Iterator<Item = f64> {
    record.rows.iter().map(move |(sample, _)| record.variables[field].samples[sample + 1])
}

impl Noise {
    /// A field's variance at some values, driving or in the measurement.
    fn variances(&self, field: usize, driving: bool, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let (additive, proportional) = self.law(field, driving);
        values.map(|y| additive + proportional * y * y).collect()
    }

    /// The additive and the proportional variance.
    pub fn law(&self, field: usize, driving: bool) -> (f64, f64) {
        let own = &self.0[PARTS.len() * field + usize::from(!driving)..];
        (own[2], own[0])
    }

    /// Whether a field has less noise than any data are taken to have.
    pub fn is_absent(&self, series: &Series, field: usize) -> bool {
        let (mean, deviation) = series.moments[field];
        let typical = |driving| self.variances(field, driving, [mean.hypot(deviation)].into_iter())[0];
        typical(true) + typical(false) < least(series, field)
    }

    /// Gives a scorer this noise.
    pub fn apply(&self, series: &Series, Collocation { record, driving, .. }: &mut Collocation) {
        for (field, driving) in driving.iter_mut().enumerate() {
            *driving = self.variances(field, true, next(record, field));
            driving.iter_mut().for_each(|variance| *variance += least(series, field));
            let variable = &mut record.variables[field];
            variable.variances = self.variances(field, false, series.values[field].iter().copied());
            variable.base_variances.clone_from(&variable.variances);
        }
    }
}

fn least(series: &Series, field: usize) -> f64 {
    (PRECISION * series.moments[field].1).powi(2)
}

impl Residuals {
    pub fn of(series: &Series, record: &Record, equations: &[Equation]) -> Self {
        let rows = record.rows.len();
        let count = |equation: &Equation| {
            equation.rhs.iter().map(|(_, term)| 1 + term.constants().len()).sum::<usize>()
        };
        let of_equation = |equation: &Equation| {
            let linear = Linear::new(record, &residual(equation), false);
            let effects: Vec<Effects> = (0..equations.len()).map(|field| linear.effects(field)).collect();
            let bandwidth = effects.iter().map(Effects::bandwidth).max().unwrap_or(0);
            let part = |position: usize| {
                let (field, (driving, proportional)) =
                    (position / PARTS.len(), PARTS[position % PARTS.len()]);
                let mut unit = Banded::zeros(rows, bandwidth);
                if !driving {
                    effects[field].add_covariance(
                        &levels(series.values[field].iter().copied(), proportional),
                        &mut unit,
                    );
                } else if field == equation.field {
                    let levels = levels(next(record, field), proportional);
                    levels.into_iter().enumerate().for_each(|(row, level)| unit.add(row, row, level));
                }
                (0..rows).any(|row| unit.get(row, row) > 0.0).then_some((position, unit))
            };
            let absorbed = (rows as f64 / rows.saturating_sub(count(equation)).max(1) as f64).sqrt();
            Residual {
                values: linear.values.iter().map(|value| value * absorbed).collect(),
                parts: (0..PARTS.len() * equations.len()).filter_map(part).collect(),
            }
        };
        Self {
            equations: equations.par_iter().map(of_equation).collect(),
            least: (0..equations.len()).map(|field| least(series, field)).collect(),
            parameters: equations.iter().map(count).sum(),
            rows,
        }
    }

    /// The polynomials in the present and so many earlier steps whose degrees the Bayesian information criterion
    /// picks. They are fitted by least squares, in the metric of an earlier fit if there is one.
    pub fn flexible(
        series: &Series,
        record: &Record,
        fields: usize,
        depth: usize,
        earlier_fit: Option<(&Self, &Noise)>,
    ) -> Option<Self> {
        let (varying, rows) = (series.varying(), record.rows.len());
        let factors = (0..=depth).flat_map(|back| {
            varying.iter().map(move |&v| term(series.standardised(v, earlier(v, back as f64))))
        });
        let factors: Vec<Term> = factors.collect();
        let highest = degree_within(factors.len(), DEGREE, MOST_TERMS.min(rows / ROWS_PER_TERM));
        let terms = products(&factors, highest);
        let raw: Vec<Vec<f64>> = terms
            .par_iter()
            .map(|term| {
                let read = record.read(&term.expr(), false);
                read.values(&read.expr, rows, |i| &read.readings[i].base)
            })
            .collect();
        let fit = |field: usize| {
            let (mut columns, mut target) = (raw.clone(), Vec::from_iter(next(record, field)));
            if let Some((residuals, noise)) = earlier_fit {
                let factor = residuals.factor(field, noise)?;
                columns.iter_mut().chain([&mut target]).for_each(|column| factor.forward(column));
            }
            let normal = Normal::of(&columns, &target);
            // Earlier steps of exact data repeat the present ones.
            let kept = independent(&normal.curvature).0;
            let of_degree = |degree: usize| {
                let size = monomials(factors.len(), degree).len();
                let own = &kept[..kept.partition_point(|&j| j < size)];
                let (coefficients, _) = normal
                    .chained(&ndarray::Array2::eye(terms.len()).select(ndarray::Axis(1), own))
                    .solve()?;
                let mut left = target.clone();
                own.iter().zip(&coefficients).for_each(|(&j, b)| axpy(-b, &columns[j], &mut left));
                let criterion = rows as f64 * square(&left).max(f64::MIN_POSITIVE).ln()
                    + own.len() as f64 * (rows as f64).ln();
                Some((
                    criterion,
                    Vec::from_iter(coefficients.into_iter().zip(own.iter().map(|&j| terms[j].clone()))),
                ))
            };
            let (_, rhs) = (1..=highest).filter_map(of_degree).min_by(|a, b| a.0.total_cmp(&b.0))?;
            Some(Equation { field, lhs: Jet::along(field, 0, 1).into(), rhs })
        };
        Some(Self::of(series, record, &(0..fields).into_par_iter().map(fit).collect::<Option<Vec<_>>>()?))
    }

    fn factor(&self, field: usize, noise: &Noise) -> Option<BandedCholesky> {
        let parts = &self.equations[field].parts;
        let mut sum = Banded::zeros(self.rows, parts.first()?.1.bandwidth());
        parts.iter().for_each(|(position, unit)| sum.add_scaled(noise.0[*position], unit));
        (0..self.rows).for_each(|row| sum.add(row, row, self.least[field]));
        Collocation::factor(sum)
    }

    /// The noise in which each part gives a field's residual about a quarter of its variance.
    pub fn even_split(&self) -> Noise {
        let of_field = |(field, own): (usize, &Residual)| {
            let variance = square(&own.values).max(self.least[field]) / PARTS.len() as f64;
            let trace = |unit: &Banded| (0..self.rows).map(|row| unit.get(row, row)).sum::<f64>();
            let start = |position| {
                own.parts
                    .iter()
                    .find(|(own, _)| *own == position)
                    .map_or(0.0, |(_, unit)| variance / trace(unit))
            };
            Vec::from_iter((PARTS.len() * field..PARTS.len() * (field + 1)).map(start))
        };
        Noise(self.equations.iter().enumerate().flat_map(of_field).collect())
    }

    /// The most likely noise with the parts that a start has, and twice its negative log-likelihood.
    ///
    /// At the maximum, λᵀUλ = tr(V⁻¹U) for the covariance U of each part, where λ = V⁻¹r. Each update multiplies a
    /// variance by the ratio of the two.
    pub fn likeliest(&self, mut noise: Noise) -> Option<(Noise, f64)> {
        let mut before = f64::INFINITY;
        for _ in 0..UPDATES {
            let (mut deviance, mut sums) = (0.0, vec![(0.0, 0.0); noise.0.len()]);
            for (field, own) in self.equations.iter().enumerate() {
                let (factor, mut multipliers) = (self.factor(field, &noise)?, own.values.clone());
                factor.solve(&mut multipliers);
                deviance += dot(&multipliers, &own.values) + factor.log_det();
                let inverse = factor.inverse_band();
                for (position, unit) in own.parts.iter().filter(|(position, _)| noise.0[*position] > 0.0) {
                    let trace =
                        |i| 2.0 * dot(inverse.row(i), unit.row(i)) - inverse.get(i, i) * unit.get(i, i);
                    sums[*position].0 += dot(&multipliers, &unit.mul_vec(&multipliers));
                    sums[*position].1 += (0..self.rows).map(trace).sum::<f64>();
                }
            }
            for (variance, (seen, expected)) in noise.0.iter_mut().zip(sums).filter(|(_, sums)| sums.1 > 0.0)
            {
                *variance *= seen.max(0.0) / expected;
            }
            if (std::mem::replace(&mut before, deviance) - deviance).abs() < 0.02 {
                break;
            }
        }
        before.is_finite().then_some((noise, before))
    }

    /// The noise without the parts that the Bayesian information criterion finds needless.
    pub fn pruned(&self, start: Noise) -> Option<Noise> {
        let (mut noise, mut deviance) = self.likeliest(start)?;
        for part in 0..PARTS.len() {
            for position in (part..noise.0.len()).step_by(PARTS.len()) {
                // A part that has nearly vanished would take long to grow into the place of another.
                let revived = noise
                    .0
                    .iter()
                    .zip(self.even_split().0)
                    .map(|(&own, even)| if own > 0.0 { own.max(0.1 * even) } else { 0.0 });
                let mut without = Noise(revived.collect());
                without.0[position] = 0.0;
                if let Some(fit) =
                    self.likeliest(without).filter(|fit| fit.1 < deviance + (self.rows as f64).ln())
                {
                    (noise, deviance) = fit;
                }
            }
        }
        Some(noise)
    }
}
