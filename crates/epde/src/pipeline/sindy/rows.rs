//! The rows that an optimizer sees, and the noise in their target.

use epde_core::{Equation, Jet, Samples, Term};
use epde_data::GridRun;
use epde_diff::{Differentiator, Smoothed};
use epde_infer::WeakRegression;
use ndarray::{Array2, ArrayD, ShapeBuilder};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand_distr::{Distribution, StandardNormal};

use super::optimizer::Choice;
use crate::Error;

/// The most entries in a pointwise library: 2 GiB.
const MOST_ENTRIES: usize = 1 << 28;
/// A response to noise is measured on this many samples, which fixes its variance to a few per cent; but
/// on no more perturbations than this.
const RESPONSE_SAMPLES: usize = 20_000;
const MOST_PERTURBATIONS: usize = 32;

/// One field's regression.
#[derive(Clone)]
pub(super) struct Rows {
    pub field: usize,
    pub library: Array2<f64>,
    /// One column.
    pub target: Array2<f64>,
    /// The variance of the target's noise.
    pub sigma2: f64,
}

impl From<&WeakRegression> for Rows {
    fn from(WeakRegression { field, design, target }: &WeakRegression) -> Self {
        let target = ndarray::aview1(target).insert_axis(ndarray::Axis(1)).to_owned();
        Self { field: *field, library: design.clone(), target, sigma2: 1.0 }
    }
}

/// A row for each grid point at which no sample or derivative is missing.
pub(super) struct Pointwise<'a> {
    runs: &'a [GridRun],
    method: &'a dyn Differentiator,
    samples: Vec<Samples>,
    /// For each run, whether each point has a row.
    kept: Vec<Vec<bool>>,
    rows: Rows,
}

impl Rows {
    /// The library, which all fields share.
    pub fn pointwise<'a>(
        runs: &'a [GridRun],
        libraries: &[Equation],
        method: &'a dyn Differentiator,
    ) -> Result<Pointwise<'a>, Error> {
        let terms = &libraries[0].rhs;
        if runs.iter().map(|run| run.grid.len()).sum::<usize>().saturating_mul(terms.len()) > MOST_ENTRIES {
            return Err(Error::PointwiseTooLarge(MOST_ENTRIES));
        }
        let jets = crate::pipeline::jets_of(libraries);
        let samples = runs.iter().map(|run| crate::pipeline::differentiated(run, &jets, method));
        let samples = samples.collect::<Result<Vec<_>, _>>()?;
        let complete = |samples: &Samples| {
            let mut kept = vec![true; samples.grid().len()];
            for values in jets.iter().filter_map(|&jet| samples.get(jet)) {
                kept.iter_mut().zip(values).for_each(|(kept, value)| *kept &= value.is_finite());
            }
            kept
        };
        let rows =
            Self { field: 0, library: Array2::zeros((0, 0)), target: Array2::zeros((0, 0)), sigma2: 1.0 };
        let mut pointwise =
            Pointwise { runs, method, kept: samples.iter().map(complete).collect(), samples, rows };
        pointwise.rows.library = pointwise.matrix(terms.iter().map(|(_, term)| term));
        if pointwise.rows.library.is_empty() { Err(Error::NoRows) } else { Ok(pointwise) }
    }
}

impl Pointwise<'_> {
    /// The regression of one field.
    pub fn with_target(&mut self, library: &Equation, choice: &Choice) -> Result<&Rows, Error> {
        self.rows.field = library.field;
        self.rows.target = self.matrix([&library.lhs].into_iter());
        if let Some(lead) = library.lhs.as_jet().filter(|_| choice.needs_noise()) {
            self.rows.sigma2 = self.response(lead, choice.settings.sigma, choice.seed)?;
        }
        Ok(&self.rows)
    }

    fn matrix<'t>(&self, terms: impl ExactSizeIterator<Item = &'t Term>) -> Array2<f64> {
        let shape = (self.kept.iter().flatten().filter(|&&kept| kept).count(), terms.len());
        let mut entries = Vec::with_capacity(shape.0 * shape.1);
        for expr in terms.map(Term::expr) {
            for (samples, kept) in self.samples.iter().zip(&self.kept) {
                entries.extend(
                    samples.values(&expr).iter().zip(kept).filter(|(_, kept)| **kept).map(|(v, _)| v),
                );
            }
        }
        Array2::from_shape_vec(shape.f(), entries).expect("one entry for each row of each term")
    }

    /// The mean square by which a derivative moves when noise is added to its field: noise of this standard
    /// deviation, or else like the field's own.
    fn response(&self, lead: Jet, sigma: Option<f64>, seed: u64) -> Result<f64, Error> {
        // The seed is turned over so that these draws are not the ones behind an experiment's added noise.
        let mut rng = StdRng::seed_from_u64(!seed);
        let repeats = RESPONSE_SAMPLES.div_ceil(self.rows.target.len()).min(MOST_PERTURBATIONS);
        let mut squares = 0.0;
        for ((run, samples), kept) in self.runs.iter().zip(&self.samples).zip(&self.kept) {
            let values = &run.values[lead.variable];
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
                let shifts = moved - samples.leaf(epde_core::Leaf::Jet(lead));
                squares +=
                    shifts.iter().zip(kept).filter(|(_, kept)| **kept).map(|(s, _)| s * s).sum::<f64>();
            }
        }
        Ok(squares / (repeats * self.rows.target.len()) as f64)
    }
}
