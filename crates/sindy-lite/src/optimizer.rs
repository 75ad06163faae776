//! The trait behind which every method stands.

use ndarray::Array1;

use crate::error::check_count;
use crate::{Error, Fit, Model, Problem, Regression, Support};

/// A sparse regression method. Implement [`solve`](Self::solve); call [`fit`](Self::fit) or [`sweep`](Self::sweep).
///
/// ```
/// use sindy_lite::{Error, Model, Optimizer, Problem, Regression};
///
/// /// Keeps the one feature that explains the most.
/// struct BestSingle;
///
/// impl Optimizer for BestSingle {
///     fn solve(&self, regression: &Regression) -> Result<Model, Error> {
///         let mut best = regression.ridge(&[], 0.0)?;
///         for feature in 0..regression.features() {
///             let other = regression.ridge(&[feature], 0.0)?;
///             if regression.squared_error(other.view()) < regression.squared_error(best.view()) {
///                 best = other;
///             }
///         }
///         Ok(Model::new(best))
///     }
/// }
///
/// let library = ndarray::array![[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]];
/// let problem = Problem::new(library.view(), ndarray::array![[0.1], [3.0], [5.9]].view())?;
/// assert_eq!(BestSingle.fit(&problem)?.models[0].support(), [1]);
/// # Ok::<(), Error>(())
/// ```
pub trait Optimizer {
    /// Fits one target. The columns are already normalised if [`normalize_columns`](Self::normalize_columns) says so.
    fn solve(&self, regression: &Regression) -> Result<Model, Error>;

    /// Refuses invalid parameters. It runs before every fit and sweep.
    fn validate(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Whether the method works on columns of unit norm. Results are always in the original units.
    fn normalize_columns(&self) -> bool {
        false
    }

    /// Whether the chosen support is refitted by plain least squares.
    fn unbias(&self) -> bool {
        false
    }

    /// The supports that the method finds as its sparsity varies, in any order. By default, those of one fit.
    fn candidates(&self, regression: &Regression) -> Result<Vec<Support>, Error> {
        let model = self.solve(regression)?;
        Ok([model.path(), vec![model.support()]].concat())
    }

    /// Fits every target, each on its own.
    fn fit(&self, problem: &Problem) -> Result<Fit, Error> {
        let models = (0..problem.targets()).map(|target| self.fit_target(problem, target));
        Ok(Fit { models: models.collect::<Result<_, _>>()? })
    }

    /// Fits one target.
    fn fit_target(&self, problem: &Problem, target: usize) -> Result<Model, Error> {
        let (regression, scales) = prepare(self, problem, target)?;
        let mut model = self.solve(&regression)?;
        if self.unbias() {
            model.coefficients = regression.ridge(&model.support(), 0.0)?;
        }
        for coefficients in model.history.iter_mut().chain([&mut model.coefficients]) {
            check_count("coefficients", scales.len(), coefficients.len())?;
            *coefficients /= &scales;
            if !coefficients.iter().all(|value| value.is_finite()) {
                return Err(Error::Overflow);
            }
        }
        Ok(model)
    }

    /// The distinct, nonempty supports of one target over all levels of sparsity, smallest first. The method's own
    /// threshold, penalty or stopping rule is ignored, so that the caller can select among them.
    fn sweep(&self, problem: &Problem, target: usize) -> Result<Vec<Support>, Error> {
        let mut supports = self.candidates(&prepare(self, problem, target)?.0)?;
        supports.retain(|support| !support.is_empty());
        supports.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        supports.dedup();
        Ok(supports)
    }
}

/// The regression that the optimizer works on, and what its columns were divided by.
fn prepare(
    optimizer: &(impl Optimizer + ?Sized),
    problem: &Problem,
    target: usize,
) -> Result<(Regression, Array1<f64>), Error> {
    optimizer.validate()?;
    let mut regression = problem.regression(target)?;
    let scales =
        if optimizer.normalize_columns() { regression.normalize() } else { Array1::ones(problem.features()) };
    Ok((regression, scales))
}

/// Writes the two accessors for a type with fields of the same names.
macro_rules! options_from_fields {
    () => {
        fn normalize_columns(&self) -> bool {
            self.normalize_columns
        }

        fn unbias(&self) -> bool {
            self.unbias
        }
    };
}
pub(crate) use options_from_fields;

/// The supports of `fit(threshold)` as the threshold climbs from zero until nothing is left.
///
/// `reach(threshold, smallest)` is the threshold that would have removed the smallest coefficient in a fit's
/// history. No lower one changes that fit's support, so the climb skips ahead to just past it.
pub(crate) fn climb(
    fit: impl Fn(f64) -> Result<Model, Error>,
    reach: impl Fn(f64, f64) -> f64,
) -> Result<Vec<Support>, Error> {
    let (mut supports, mut threshold) = (Vec::new(), 0.0_f64);
    while threshold.is_finite() {
        let model = fit(threshold)?;
        let support = model.support();
        if support.is_empty() {
            break;
        }
        supports.push(support);
        let magnitudes = model.history[1..].iter().flatten().map(|value| value.abs());
        let smallest = magnitudes.filter(|&value| value > 0.0).fold(f64::INFINITY, f64::min);
        threshold = 1.02 * reach(threshold, smallest).max(threshold).max(f64::MIN_POSITIVE);
    }
    Ok(supports)
}
