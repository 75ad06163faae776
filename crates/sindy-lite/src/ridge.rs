//! A ridge regression from which features can be removed.

use epde_linalg::{absorb_rows, norm, svd, triangular_inverse};
use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::triangle::Triangle;
use crate::{Error, Regression};

/// The least ridge on dependent columns, as a fraction of their norms. It makes them share their coefficient.
const DEPENDENT_RIDGE: f64 = 1e-10;

/// The minimum of `‖y − Θw‖² + alpha · ‖w‖²` over a shrinking support, held as the QR factor of `[Θ; √alpha·I]`.
///
/// Zero columns are never in the support. Arrays here follow the support's order unless they say otherwise.
#[derive(Clone)]
pub(crate) struct Ridge<'a> {
    regression: &'a Regression,
    alpha: f64,
    support: Vec<usize>,
    /// The least ridge as a fraction of each column's norm; zero unless the columns are dependent.
    floor: f64,
    pub(crate) triangle: Triangle,
}

impl<'a> Ridge<'a> {
    /// Fits the features for which `chosen` holds.
    pub(crate) fn new(
        regression: &'a Regression,
        alpha: f64,
        chosen: impl Fn(usize) -> bool,
    ) -> Result<Self, Error> {
        let support: Vec<_> =
            (0..regression.features()).filter(|&j| chosen(j) && regression.norms[j] > 0.0).collect();
        let (k, norms) = (support.len(), regression.norms.select(Axis(0), &support));
        let mut factor = triangulate(Array2::from_shape_fn((regression.target.len(), k + 1), |(i, p)| {
            if p < k { regression.library[[i, support[p]]] } else { regression.target[i] }
        }));
        let floor = drop_rounding(&mut factor, &norms, regression.resolution)?;
        if alpha > 0.0 || floor > 0.0 {
            let mut penalty = Array2::zeros((k, k + 1));
            penalty.diag_mut().assign(&norms.mapv(|norm| alpha.sqrt().max(floor * norm)));
            absorb_rows(&mut factor, &[penalty.view()], None);
        }
        Ok(Self { regression, alpha, support, floor, triangle: Triangle::new(factor.view()) })
    }

    /// The features in the fit, ascending.
    pub(crate) fn support(&self) -> &[usize] {
        &self.support
    }

    /// Whether the columns in the fit are linearly dependent.
    pub(crate) fn is_singular(&self) -> bool {
        self.floor > 0.0
    }

    /// The penalty on each squared coefficient.
    pub(crate) fn penalties(&self) -> Array1<f64> {
        self.support
            .iter()
            .map(|&j| self.alpha.max((self.floor * self.regression.norms[j]).powi(2)))
            .collect()
    }

    /// The solution, with an entry for every feature of the library.
    pub(crate) fn coefficients(&self) -> Array1<f64> {
        self.scatter(&self.triangle.solution())
    }

    /// Spreads values over the whole library, with zeros off the support.
    pub(crate) fn scatter(&self, values: &Array1<f64>) -> Array1<f64> {
        let mut all = Array1::zeros(self.regression.features());
        self.support.iter().zip(values).for_each(|(&j, &value)| all[j] = value);
        all
    }

    /// Removes the features for which `keep` fails, in `O(k²)` each.
    pub(crate) fn retain(&mut self, keep: impl Fn(usize) -> bool) -> Result<(), Error> {
        if self.is_singular() {
            // The rank may change, and with it what counts as rounding.
            *self = Self::new(self.regression, self.alpha, |j| {
                keep(j) && self.support.binary_search(&j).is_ok()
            })?;
        }
        for position in (0..self.support.len()).rev() {
            if !keep(self.support[position]) {
                self.support.remove(position);
                self.triangle.remove(position);
            }
        }
        Ok(())
    }

    /// The feature whose entry of `costs` is least, with that cost; `None` once a single feature is left.
    pub(crate) fn cheapest(&self, costs: Array1<f64>) -> Option<(usize, f64)> {
        let least = self.support.iter().copied().zip(costs).min_by(|a, b| a.1.total_cmp(&b.1));
        least.filter(|_| self.support.len() > 1)
    }
}

/// The square triangular factor of `matrix`. Leading rows that are triangular already cost nothing.
fn triangulate(matrix: Array2<f64>) -> Array2<f64> {
    let size = matrix.ncols();
    let ready = (0..size).take_while(|&i| matrix.row(i).iter().take(i).all(|&value| value == 0.0)).count();
    let (top, rest) = matrix.view().split_at(Axis(0), ready);
    let mut triangle = Array2::zeros((size, size));
    triangle.slice_axis_mut(Axis(0), (..ready).into()).assign(&top);
    absorb_rows(&mut triangle, &[rest], None);
    triangle
}

/// Zeroes the directions of `[R c]` in which the columns are dependent but for rounding, which a small ridge would
/// otherwise fit with huge coefficients. Returns the least ridge that the columns then need.
fn drop_rounding(factor: &mut Array2<f64>, norms: &Array1<f64>, resolution: f64) -> Result<f64, Error> {
    let k = norms.len();
    let (top, mut bottom) = factor.view_mut().split_at(Axis(0), k);
    let (mut r, mut c) = top.split_at(Axis(1), k);
    let unit = &r / norms;
    if frobenius(triangular_inverse(unit.view()).view()) * resolution < 1.0 {
        return Ok(0.0);
    }
    let parts = svd(unit.view())?;
    let rank = parts.s.iter().take_while(|&&value| value > resolution).count();
    if rank == k {
        return Ok(0.0);
    }
    let kept = parts.s.mapv(|value| if value > resolution { value } else { 0.0 });
    r.assign(&((parts.v * kept).reversed_axes() * norms));
    let rotated = parts.u.t().dot(&c);
    c.assign(&rotated);
    let mut unexplained = c.slice_axis_mut(Axis(0), (rank..).into());
    bottom[[0, k]] = bottom[[0, k]].hypot(frobenius(unexplained.view()));
    unexplained.fill(0.0);
    *factor = triangulate(std::mem::take(factor));
    Ok((1e-3 * parts.s[rank - 1]).clamp(64.0 * f64::EPSILON, DEPENDENT_RIDGE))
}

fn frobenius(a: ArrayView2<f64>) -> f64 {
    norm(a.map_axis(Axis(1), norm).view())
}
