//! A library at each grid point, and the noise in its targets.

use std::collections::HashSet;
use std::ops::Range;

use epde_core::{Equation, Expr, Jet, Leaf, Measured, Pool, Reach, Samples, Summary, Tensor, Term, Value};
use epde_data::GridRun;
use epde_data::arrays::{flat, in_pieces};
use epde_diff::{Differentiator, Smoothed};
use epde_linalg::absorb_rows;
use ndarray::{Array1, Array2, ArrayD, Axis, ShapeBuilder, aview1};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand_distr::{Distribution, StandardNormal};

use super::rows::Rows;
use super::settings::Regression;
use crate::error::InferError;

/// The most entries in a library that is held whole, as bagging needs it: 2 GiB.
const MOST_ENTRIES: usize = 1 << 28;
/// The rows that are evaluated at once, so that they stay in the cache.
const BLOCK: usize = 2112;
/// A response to noise is measured on this many samples, which fixes its variance to a few per cent; but
/// on no more perturbations than this.
const RESPONSE_SAMPLES: usize = 20_000;
const MOST_PERTURBATIONS: usize = 32;

/// A row for each grid point at which no sample or derivative is missing.
pub(super) struct Pointwise<'a> {
    runs: &'a [GridRun],
    method: &'a dyn Differentiator,
    jets: Vec<Jet>,
    samples: Vec<Samples>,
    /// A column for each of `terms`. Unless the rows are to be resampled,
    /// a triangle with the same inner products stands for them.
    matrix: Array2<f64>,
    terms: Vec<Term>,
    libraries: Vec<Equation>,
    count: usize,
}

impl<'a> Pointwise<'a> {
    pub fn new(
        runs: &'a [GridRun],
        pool: &Pool,
        method: &'a dyn Differentiator,
        resampled: bool,
    ) -> Result<Self, InferError> {
        let (mut libraries, mut terms) = (Vec::new(), Vec::new());
        for field in 0..pool.symbols.fields {
            let (lhs, lead) = pool.leads(field).swap_remove(0);
            let listed = pool.terms(lead, Reach::Narrow, &Summary::default())?;
            let rhs = pool.knowledge(field).required.iter().cloned().chain(listed).map(|term| (1.0, term));
            libraries.push(Equation { field, lhs, rhs: rhs.collect() });
        }
        let (sides, mut seen) =
            (libraries.iter().flat_map(|library| library.terms().skip(1)), HashSet::new());
        terms.extend(
            sides
                .chain(libraries.iter().map(|library| &library.lhs))
                .filter(|&term| seen.insert(term))
                .cloned(),
        );
        let columns: Vec<Expr> =
            terms.iter().map(|term| Measured::applied(pool.measured, &term.expr())).collect();
        let points: usize = runs.iter().map(|run| run.grid.len()).sum();
        if resampled && points.saturating_mul(columns.len()) > MOST_ENTRIES {
            return Err(InferError::PointwiseTooLarge(MOST_ENTRIES));
        }
        let jets = Expr::Sum(columns.clone()).jets();
        let samples = runs.iter().map(|run| Samples::differentiated(run, &jets, method));
        let samples = samples.collect::<Result<Vec<_>, _>>()?;

        let empty = || Array2::zeros((if resampled { 0 } else { columns.len() }, columns.len()));
        let add = |matrix: &mut Array2<f64>, rows: &Array2<f64>| match resampled {
            true => matrix.append(Axis(0), rows.view()).expect("the same columns"),
            false => absorb_rows(matrix, &[rows.view()], None),
        };
        let (mut matrix, mut count) = (empty(), 0);
        for samples in &samples {
            let piece = |piece: Range<usize>| {
                let (mut matrix, mut count) = (empty(), 0);
                for first in piece.clone().step_by(BLOCK) {
                    let rows = block(samples, &jets, &columns, first..piece.end.min(first + BLOCK));
                    add(&mut matrix, &rows);
                    count += rows.nrows();
                }
                (matrix, count)
            };
            for (rows, more) in in_pieces(samples.grid().len(), piece) {
                add(&mut matrix, &rows);
                count += more;
            }
        }

        if count == 0 {
            Err(InferError::NoRows)
        } else {
            Ok(Self { runs, method, jets, samples, matrix, terms, libraries, count })
        }
    }

    /// The regression of each field.
    pub fn rows(&self, settings: &Regression) -> Result<Vec<Rows>, InferError> {
        let of_field = |library: &Equation| {
            let columns: Vec<usize> =
                library.terms().filter_map(|term| self.terms.iter().position(|own| own == term)).collect();
            let (design, target) =
                (self.matrix.select(Axis(1), &columns[1..]), self.matrix.column(columns[0]).to_vec());
            let lead = library.lhs.as_jet().filter(|lead| settings.needs_noise && self.jets.contains(lead));
            let sigma2 = lead.map(|lead| self.response(lead, settings.sigma, settings.seed)).transpose()?;
            Ok(Rows {
                sigma2: sigma2.unwrap_or(1.0),
                ..Rows::new(library.clone(), design, &target, self.count)
            })
        };
        self.libraries.iter().map(of_field).collect()
    }

    /// The mean square by which a derivative moves when noise is added to its field: noise of this standard
    /// deviation, or else like the field's own.
    fn response(&self, lead: Jet, sigma: Option<f64>, seed: u64) -> Result<f64, InferError> {
        // The seed is turned over so that these draws are not the ones behind an experiment's added noise.
        let mut rng = StdRng::seed_from_u64(!seed);
        let repeats = RESPONSE_SAMPLES.div_ceil(self.count).min(MOST_PERTURBATIONS);
        let mut squares = 0.0;
        for (run, samples) in self.runs.iter().zip(&self.samples) {
            let values = &run.values[lead.variable];
            let kept = complete(samples, &self.jets, 0..values.len());
            let deviations = match sigma {
                Some(sigma) => ArrayD::from_elem(values.shape(), sigma),
                None => {
                    let Smoothed { fit, noise, .. } = Smoothed::new(&run.grid, values.view())?;
                    fit.mapv_into(|value| noise.variance(value).sqrt())
                }
            };
            for _ in 0..repeats {
                let draw =
                    |deviation: f64| deviation * Distribution::<f64>::sample(&StandardNormal, &mut rng);
                let perturbed = deviations.mapv(draw) + values;
                let moved = self.method.fit(&run.grid, perturbed.view())?.derivative(lead.orders)?;
                let shifts = moved - samples.leaf(Leaf::Jet(lead));
                squares +=
                    shifts.iter().zip(&kept).filter(|(_, kept)| **kept).map(|(s, _)| s * s).sum::<f64>();
            }
        }
        Ok(squares / (repeats * self.count) as f64)
    }
}

/// Whether each of some points, by its flat position, has all the jets.
fn complete(samples: &Samples, jets: &[Jet], points: Range<usize>) -> Vec<bool> {
    let mut kept = vec![true; points.len()];
    for values in jets.iter().filter_map(|&jet| samples.get(jet)) {
        kept.iter_mut()
            .zip(&flat(values)[points.clone()])
            .for_each(|(kept, value)| *kept &= value.is_finite());
    }
    kept
}

/// The values of the columns at those of the points that are complete.
fn block(samples: &Samples, jets: &[Jet], columns: &[Expr], points: Range<usize>) -> Array2<f64> {
    let (grid, shape) = (samples.grid(), samples.grid().shape());
    let leaf = |leaf: Leaf| match leaf {
        Leaf::Coordinate(axis) => {
            let stride: usize = shape[axis + 1..].iter().product();
            let along = points.clone().map(|i| grid.coordinates(axis)[i / stride % shape[axis]]);
            Array1::from_iter(along).into_dyn().into()
        }
        Leaf::Jet(jet) if let Some(values) = samples.get(jet) => {
            aview1(&flat(values)[points.clone()]).into_dyn().into()
        }
        _ => Tensor::number(f64::NAN),
    };
    let mut rows = Array2::zeros((points.len(), columns.len()).f());
    rows.columns_mut()
        .into_iter()
        .zip(columns)
        .for_each(|(mut column, expr)| column.assign(&expr.evaluate(&leaf)));
    let kept = complete(samples, jets, points.clone());
    if kept.contains(&false) {
        rows = rows.select(Axis(0), &(0..kept.len()).filter(|&i| kept[i]).collect::<Vec<_>>());
    }
    rows
}
