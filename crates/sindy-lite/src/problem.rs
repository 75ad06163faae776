//! A library and its targets, compressed to a square matrix with the same inner products.

use epde_linalg::{norm, streamed_factor, symmetric_eigen};
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

use crate::Regression;
use crate::error::{Error, check_count, check_finite, non_negative, require};

/// The most features and targets, together, that a problem may have.
pub const MAX_COLUMNS: usize = 4096;

/// Samples of a library and its targets, one sample a row.
#[derive(Debug, Clone, Copy)]
pub struct Samples<'a> {
    /// The candidate features, one a column.
    pub library: ArrayView2<'a, f64>,
    /// What to explain, one target a column.
    pub targets: ArrayView2<'a, f64>,
    /// Each sample's factor in the sum of squared errors. `None` is all ones.
    pub weights: Option<ArrayView1<'a, f64>>,
}

/// Everything that the optimizers need from the samples. Its size does not depend on their number, so build it
/// once and fit it many times.
#[derive(Debug, Clone)]
pub struct Problem {
    /// `R` with `RᵀR = [Θ Y]ᵀ W [Θ Y]`.
    pub(crate) factor: Array2<f64>,
    features: usize,
    pub(crate) samples: usize,
    total_weight: f64,
    /// The smallest singular value of unit columns that is more than rounding.
    resolution: f64,
}

impl Problem {
    /// Compresses unweighted samples. See [`from_samples`](Self::from_samples).
    pub fn new(library: ArrayView2<f64>, targets: ArrayView2<f64>) -> Result<Self, Error> {
        Self::from_samples(Samples { library: library.view(), targets: targets.view(), weights: None })
    }

    /// Compresses the samples by QR in one pass, which keeps the accuracy of an ill-conditioned library.
    ///
    /// # Errors
    /// If an array is empty, not finite or of the wrong length, a weight is negative, a nonzero column's norm is
    /// outside 1e-100 to 1e100, or there are more than [`MAX_COLUMNS`] columns.
    pub fn from_samples(data: Samples) -> Result<Self, Error> {
        let (samples, total_weight) = data.check()?;
        let factor = streamed_factor(&[data.library, data.targets], data.weights);
        data.check_columns(&factor)?;
        let resolution = qr_resolution(factor.ncols(), samples);
        Ok(Self { factor, features: data.library.ncols(), samples, total_weight, resolution })
    }

    /// Starts from rows that have the same inner products as so many samples, such as their QR factor.
    ///
    /// # Errors
    /// As [`from_samples`](Self::from_samples).
    pub fn from_compressed(
        library: ArrayView2<f64>,
        targets: ArrayView2<f64>,
        samples: usize,
    ) -> Result<Self, Error> {
        check_sizes(samples, library.ncols(), targets.ncols())?;
        let rows = Self::new(library, targets)?;
        let resolution = qr_resolution(rows.factor.ncols(), samples);
        Ok(Self { samples, total_weight: samples as f64, resolution, ..rows })
    }

    /// Starts from `[Θ Y]ᵀ[Θ Y]`, whose first `features` columns are the library's and the rest the targets'.
    ///
    /// A Gram matrix has lost half the digits: columns within about 1e-7 of dependence count as dependent.
    ///
    /// # Errors
    /// If the matrix is not finite, symmetric and positive semidefinite, or leaves no feature or no target.
    pub fn from_gram(gram: ArrayView2<f64>, features: usize, samples: usize) -> Result<Self, Error> {
        let size = gram.nrows();
        check_count("columns of the Gram matrix", size, gram.ncols())?;
        check_sizes(samples, features, size.saturating_sub(features))?;
        check_finite("Gram matrix", gram)?;
        let norms = gram.diag().mapv(f64::sqrt);
        let divisors = norms.mapv(|norm| if norm > 0.0 { norm } else { 1.0 });
        let unit = Array2::from_shape_fn(gram.dim(), |(i, j)| gram[[i, j]] / divisors[i] / divisors[j]);
        let (values, vectors) = symmetric_eigen(unit.view())?;
        let slack = f64::EPSILON.sqrt();
        if values[0] < -slack
            || norms.sum().is_nan()
            || (&unit - &unit.t()).iter().any(|gap| gap.abs() > slack)
        {
            return Err(Error::NotGram);
        }
        let noise = (4.0 * size as f64 * f64::EPSILON).max(-2.0 * values[0]);
        let roots = values.mapv(|value| if value > noise { value.sqrt() } else { 0.0 });
        let factor = (vectors * roots).reversed_axes() * &norms;
        if let Some(column) = norms.iter().position(|&norm| norm > 0.0 && !in_range(norm)) {
            return Err(Error::Scale { what: "Gram matrix", column });
        }
        Ok(Self { factor, features, samples, total_weight: samples as f64, resolution: noise.sqrt() })
    }

    /// The number of columns in the library.
    pub fn features(&self) -> usize {
        self.features
    }

    /// The number of targets.
    pub fn targets(&self) -> usize {
        self.factor.ncols() - self.features
    }

    /// The regression of one target on the library.
    ///
    /// # Errors
    /// If there is no such target.
    pub fn regression(&self, target: usize) -> Result<Regression, Error> {
        require("target", target as f64, target < self.targets(), "less than the number of targets")?;
        let library = self.factor.slice_axis(Axis(1), (..self.features).into()).to_owned();
        Ok(Regression {
            norms: library.map_axis(Axis(0), norm),
            library,
            target: self.factor.column(self.features + target).to_owned(),
            index: target,
            targets: self.targets(),
            samples: self.samples,
            total_weight: self.total_weight,
            resolution: self.resolution,
        })
    }
}

impl Samples<'_> {
    /// Checks the shapes and the weights. Returns the number of samples with any weight, and their total weight.
    pub(crate) fn check(&self) -> Result<(usize, f64), Error> {
        let rows = self.library.nrows();
        check_count("rows of the targets", rows, self.targets.nrows())?;
        check_sizes(rows, self.library.ncols(), self.targets.ncols())?;
        let Some(weights) = self.weights else { return Ok((rows, rows as f64)) };
        check_count("sample weights", rows, weights.len())?;
        weights.iter().try_for_each(|&weight| non_negative("sample_weight", weight))?;
        match weights.iter().filter(|&&weight| weight > 0.0).count() {
            0 => Err(Error::Empty("samples with a weight above zero")),
            count => Ok((count, weights.sum())),
        }
    }

    /// Looks at the samples again only for a column that the factor shows to be out of range.
    fn check_columns(&self, factor: &Array2<f64>) -> Result<(), Error> {
        let mut norms = factor.columns().into_iter().map(norm);
        for (what, part) in [("library", self.library), ("targets", self.targets)] {
            for (column, norm) in (0..part.ncols()).zip(&mut norms) {
                if !norm.is_finite() {
                    check_finite(what, part)?;
                }
                let counts =
                    |(row, &value): (usize, &f64)| value != 0.0 && self.weights.is_none_or(|w| w[row] > 0.0);
                if !in_range(norm) && part.column(column).iter().enumerate().any(counts) {
                    return Err(Error::Scale { what, column });
                }
            }
        }
        Ok(())
    }
}

fn qr_resolution(columns: usize, samples: usize) -> f64 {
    16.0 * f64::EPSILON * (columns as f64 + (samples as f64).sqrt())
}

fn in_range(norm: f64) -> bool {
    (1e-100..=1e100).contains(&norm)
}

fn check_sizes(samples: usize, features: usize, targets: usize) -> Result<(), Error> {
    let counts = [("samples", samples), ("features", features), ("targets", targets)];
    match counts.into_iter().find(|&(_, count)| count == 0) {
        Some((what, _)) => Err(Error::Empty(what)),
        None if features + targets > MAX_COLUMNS => Err(Error::TooManyColumns(features + targets)),
        None => Ok(()),
    }
}
