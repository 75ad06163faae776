//! Choosing among the supports of a sweep by their squared error.

use std::collections::BTreeMap;

use ndarray::{Array1, Axis};
use sindy_lite::{Criterion, Error, Model, Optimizer, Problem, Regression, Ssr, Support};

/// The most terms of a support that is looked into, or judged.
pub(super) const MOST_TERMS: usize = 32;

/// For each size, the best support that removing terms from one of these leads to.
///
/// An optimizer may drop a true term before some idle ones. The idle ones would then pass for part of the
/// law, since no model of the sweep lacks them and still fits.
pub(super) fn best_subsets(regression: &Regression, supports: &[Support]) -> Result<Vec<Support>, Error> {
    let backward =
        Ssr { alpha: 0.0, criteria: Criterion::ModelResidual, normalize_columns: true, ..Ssr::default() };
    let mut best: BTreeMap<usize, (f64, Support)> = BTreeMap::new();
    for support in supports.iter().filter(|support| support.len() <= MOST_TERMS) {
        let columns = regression.library().select(Axis(1), support);
        let part = Problem::new(columns.view(), regression.target().insert_axis(Axis(1)))?;
        let within = part.regression(0)?;
        for subset in backward.sweep(&part, 0)? {
            let error = within.squared_error(within.ridge(&subset, 0.0)?.view());
            if best.get(&subset.len()).is_none_or(|(least, _)| error < *least) {
                best.insert(subset.len(), (error, subset.iter().map(|&j| support[j]).collect()));
            }
        }
    }
    Ok(best.into_values().map(|(_, support)| support).collect())
}

/// Takes from another optimizer's sweep the best support of the size nearest to one.
pub(super) struct OfSize<'a> {
    pub inner: &'a dyn Optimizer,
    pub size: usize,
}

impl Optimizer for OfSize<'_> {
    fn normalize_columns(&self) -> bool {
        self.inner.normalize_columns()
    }

    fn solve(&self, regression: &Regression) -> Result<Model, Error> {
        let mut supports = self.inner.candidates(regression)?;
        supports.retain(|support| !support.is_empty());
        supports.extend(best_subsets(regression, &supports)?);
        supports.push(Vec::new());
        let distance = |support: &Support| support.len().abs_diff(self.size);
        let nearest = supports.iter().map(distance).min();
        let supports = supports.iter().filter(|support| Some(distance(support)) == nearest);
        let fits = supports.map(|support| regression.ridge(support, 0.0)).collect::<Result<Vec<_>, _>>()?;
        let error = |fit: &Array1<f64>| regression.squared_error(fit.view());
        Ok(Model::new(fits.into_iter().min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or_default()))
    }
}
