//! Ensembles of fits to resampled rows and columns.

use ndarray::{Array1, Array2, Array3, ArrayView1, Axis};
use rand::rngs::StdRng;
use rand::seq::index;
use rand::{RngExt, SeedableRng};

use crate::error::{check_iterations, require};
use crate::{Error, Optimizer, Problem, Samples};

/// Fits any optimizer to many resamplings of the data, as PySINDy's `EnsembleOptimizer` does.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Bagging {
    /// The number of fits.
    pub n_models: usize,
    /// The samples drawn for each, at most as many as there are. By default all, or 60% without replacement.
    pub n_subset: Option<usize>,
    /// Whether a sample may be drawn more than once.
    pub replace: bool,
    /// The features hidden from each fit, chosen at random.
    pub n_candidates_to_drop: usize,
    /// The seed of the draws.
    pub seed: u64,
}

/// The fits of [`Bagging`]. Matrices have a row for each target and a column for each feature.
#[derive(Debug, Clone, PartialEq)]
pub struct Ensemble {
    /// The median of each coefficient.
    pub coefficients: Array2<f64>,
    /// The fraction of the fits in which each coefficient is nonzero.
    pub inclusion: Array2<f64>,
    /// The coefficients of every fit, along the first axis.
    pub members: Array3<f64>,
}

impl Default for Bagging {
    fn default() -> Self {
        Self { n_models: 20, n_subset: None, replace: true, n_candidates_to_drop: 0, seed: 0 }
    }
}

impl Bagging {
    /// Fits the ensemble. Samples of zero weight are never drawn.
    ///
    /// # Errors
    /// If a parameter is out of range for these samples, or as [`Problem::from_samples`] and [`Optimizer::fit`].
    pub fn fit(&self, optimizer: &dyn Optimizer, data: Samples) -> Result<Ensemble, Error> {
        data.check()?;
        let (rows, features) = data.library.dim();
        let weight = |row: usize| data.weights.map_or(1.0, |weights| weights[row]);
        let pool: Vec<usize> = (0..rows).filter(|&row| weight(row) > 0.0).collect();
        let draws =
            self.n_subset.unwrap_or(if self.replace { pool.len() } else { (pool.len() * 3 / 5).max(1) });
        let hidden = self.n_candidates_to_drop;
        check_iterations("n_models", self.n_models)?;
        require(
            "n_subset",
            draws as f64,
            (1..=pool.len()).contains(&draws),
            "from 1 to the number of samples",
        )?;
        require(
            "n_candidates_to_drop",
            hidden as f64,
            hidden < features,
            "less than the number of features",
        )?;

        let mut rng = StdRng::seed_from_u64(self.seed);
        let mut members = Array3::zeros((0, data.targets.ncols(), features));
        for _ in 0..self.n_models {
            // A sample drawn twice is a sample of twice the weight.
            let mut weights = Array1::zeros(rows);
            for drawn in self.draw(&mut rng, pool.len(), draws) {
                weights[pool[drawn]] += weight(pool[drawn]);
            }
            let (library, targets) = (data.library.view(), data.targets.view());
            let mut problem =
                Problem::from_samples(Samples { library, targets, weights: Some(weights.view()) })?;
            problem.samples = draws;
            for feature in index::sample(&mut rng, features, hidden) {
                problem.factor.column_mut(feature).fill(0.0);
            }
            let coefficients = optimizer.fit(&problem)?.coefficients();
            members.push(Axis(0), coefficients.view()).expect("every fit has the same shape");
        }
        let share = |lane: ArrayView1<f64>| {
            lane.iter().filter(|&&value| value != 0.0).count() as f64 / lane.len() as f64
        };
        let (coefficients, inclusion) = (members.map_axis(Axis(0), median), members.map_axis(Axis(0), share));
        Ok(Ensemble { coefficients, inclusion, members })
    }

    fn draw(&self, rng: &mut StdRng, pool: usize, draws: usize) -> Vec<usize> {
        if self.replace {
            (0..draws).map(|_| rng.random_range(0..pool)).collect()
        } else {
            index::sample(rng, pool, draws).into_vec()
        }
    }
}

fn median(values: ArrayView1<f64>) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}
