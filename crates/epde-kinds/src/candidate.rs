//! From the fit of each equation to a candidate.

use epde_core::{Candidate, Model};
use epde_linalg::{Normal, SmallCholesky};
use ndarray::Array2;

/// A column with less than this share of its square outside the others adds nothing to them.
const DEPENDENT: f64 = 1e-10;

/// How one equation of a model fits.
pub struct Fit {
    pub chi2: f64,
    pub rows: f64,
    pub signal: f64,
    pub unexplained: f64,
    pub shares: Vec<f64>,
}

/// The candidate, given the normal equations of all parameters. Nothing if those are singular.
pub fn candidate(model: Model, fits: Vec<Fit>, normal: &Normal) -> Option<Candidate> {
    let free = model.movable();
    let dof = |fit: &Fit| fit.rows - free.len() as f64 / fits.len() as f64;
    Some(Candidate {
        covariance: Some(normal.covariance_of(&free)?),
        misfits: fits.iter().map(|fit| fit.chi2 / dof(fit).max(1.0)).collect(),
        unexplained: fits.iter().map(|fit| fit.unexplained).collect(),
        chi2: fits.iter().map(|fit| fit.chi2).sum(),
        dof: fits.iter().map(dof).sum(),
        signal: fits.iter().map(|fit| fit.signal).sum(),
        shares: fits.iter().flat_map(|fit| fit.shares.clone()).collect(),
        model,
    })
}

pub fn square(values: &[f64]) -> f64 {
    epde_linalg::dot(values, values)
}

/// The columns that add something to those before them, given their inner products; and the factor of theirs.
pub fn independent(gram: &Array2<f64>) -> (Vec<usize>, SmallCholesky) {
    let (mut kept, mut factor) = (Vec::<usize>::new(), SmallCholesky::default());
    for i in 0..gram.nrows() {
        let before = factor.log_det();
        let pushed = factor.push(|j| gram[[i, kept.get(j).copied().unwrap_or(i)]]).is_ok();
        if pushed && factor.log_det() - before > (DEPENDENT * gram[[i, i]]).ln() {
            kept.push(i);
        }
        factor.truncate(kept.len());
    }
    (kept, factor)
}
