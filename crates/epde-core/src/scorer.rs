//! The extension point for fitting a structure and saying how well it fits.

use ndarray::Array2;

use crate::{Equation, Fitness, Model, Projection, Samples, Term};

/// Why a scorer cannot work on these data.
pub type ScoreError = Box<dyn std::error::Error + Send + Sync>;

/// Answers how well a structure can fit the data, and with which parameters.
///
/// Only [`name`](Self::name) and [`score`](Self::score) need writing: the weak form then picks the systems that
/// are worth its time. A scorer that is [`separable`](Self::separable) guides the search itself. Its answers must
/// depend on nothing but the questions, whatever their order or the number of threads.
pub trait Scorer: Sync {
    /// The name that results show.
    fn name(&self) -> &str;

    /// Fits each model from its present values and within its bounds. A model that cannot be fitted gets nothing,
    /// and one whose χ² will clearly stay above `bar` may get nothing or a rough fit.
    fn score(&self, models: &[Model], bar: f64) -> Result<Vec<Option<Candidate>>, ScoreError>;

    /// What the χ² of these fields' equations is measured against, if the scorer has a model of the noise.
    fn baseline(&self, _fields: &[usize]) -> Result<Option<Baseline>, ScoreError> {
        Ok(None)
    }

    /// For each equation of a model, columns in which least squares predicts how other right-hand sides would
    /// fit in its place. Nothing if the scorer has no such view there.
    fn linearise(&self, _model: &Model) -> Result<Vec<Box<dyn Projection + '_>>, ScoreError> {
        Ok(Vec::new())
    }

    /// Whether it scores one field's equation without the others. It must then [`linearise`](Self::linearise) too.
    fn separable(&self) -> bool {
        false
    }

    /// Where to linearise before any equation is known: the first place at once, and the others if that leads to no
    /// fit among these terms.
    fn starts(&self, field: usize, lhs: &Term, _terms: &[Term]) -> Vec<Equation> {
        vec![Equation { field, lhs: lhs.clone(), rhs: Vec::new() }]
    }

    /// The variables' values, if they are too rough for a spline. Nothing is smoothed then, and the lists of terms
    /// take their scales from these. The scorer must be [`separable`](Self::separable).
    fn rough_samples(&self) -> Option<Samples> {
        None
    }

    /// The most systems that one search may score, if scoring is costly.
    fn budget(&self) -> Option<usize> {
        None
    }

    /// The fitness, if the score is one of the least-squares fit on columns that no model changes. A proposer that
    /// makes such fits anyway may then score them itself.
    fn fitness(&self) -> Option<(&dyn Fitness, &dyn Projection)> {
        None
    }
}

/// What the χ² of a set of candidates is measured against.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Baseline {
    /// The number of residuals.
    pub rows: f64,
    /// The degrees of freedom of the noise estimate.
    pub noise_dof: f64,
    /// The χ² of doing nothing: of fields that stay constant.
    pub null: f64,
}

/// A fitted model: the equation of one field, or those of several that are fitted together.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// The model, with the fitted values.
    pub model: Model,
    /// How badly each equation fits: χ² per degree of freedom, or else an error in the scorer's own unit.
    pub misfits: Vec<f64>,
    /// The share of the square of each left-hand side that is left, with no regard to noise.
    pub unexplained: Vec<f64>,
    /// The covariance of the parameters that the estimated noise alone would give.
    pub covariance: Option<Array2<f64>>,
    /// χ². Without a model of the noise, the product of the squared errors.
    pub chi2: f64,
    /// The expectation of χ² if the equations hold.
    pub dof: f64,
    /// The χ² that the left-hand sides would leave on their own, under this model's noise.
    pub signal: f64,
    /// The size of each term of the right-hand sides, as a share of its left-hand side.
    pub shares: Vec<f64>,
}

impl Candidate {
    /// The candidate of a scorer with no model of the noise, from each equation's error as a share of what there
    /// was to explain.
    pub fn with_errors(model: Model, errors: Vec<f64>) -> Self {
        let unexplained: Vec<f64> = errors.iter().map(|error| error * error).collect();
        let chi2 = unexplained.iter().product();
        Self {
            model,
            misfits: errors,
            unexplained,
            covariance: None,
            chi2,
            dof: 0.0,
            signal: 1.0,
            shares: Vec::new(),
        }
    }

    /// The equations.
    pub fn equations(&self) -> &[Equation] {
        self.model.equations()
    }

    /// The sum of their complexities.
    pub fn complexity(&self) -> f64 {
        self.equations().iter().map(Equation::complexity).sum()
    }
}
