//! The scorer of the paper: least squares at each sample, judged by a [`Fitness`].

use epde_linalg::{axpy, dot};
use rayon::prelude::*;

use crate::{Candidate, Equation, Fitness, Fitted, Jet, Model, Projection, ScoreError, Scorer, Weighted};

/// Fits models to pointwise derivatives, under the paper's weight. It has no model of the noise.
pub struct Pointwise<'a> {
    /// The derivatives and the weight.
    pub samples: &'a Weighted,
    /// The measure of a fitted system.
    pub fitness: &'a dyn Fitness,
    /// The position of the time axis, if there is one.
    pub time: Option<usize>,
}

impl Pointwise<'_> {
    /// See [`Fitted::discrepancy`].
    fn discrepancy(&self, equation: &Equation) -> f64 {
        let lead: Option<Jet> = equation.lhs.leading_derivative(equation.field, self.time);
        let mut left = self.samples.column(&equation.lhs);
        let (whole, mut residual) = (dot(&left, &left), left.clone());
        for (coefficient, term) in &equation.rhs {
            let column = self.samples.column(term);
            axpy(-coefficient, &column, &mut residual);
            if lead.is_some_and(|lead| term.holds(lead)) {
                axpy(-coefficient, &column, &mut left);
            }
        }
        (dot(&residual, &residual) / dot(&left, &left).min(whole)).sqrt()
    }

    fn fit(&self, model: &Model) -> Result<Option<Candidate>, ScoreError> {
        let projections = vec![self.samples as &dyn Projection; model.equations().len()];
        let Some((model, _)) = model.least_squares(&projections) else { return Ok(None) };
        let fitted = |equation: &Equation| Fitted {
            equation: equation.clone(),
            discrepancy: self.discrepancy(equation),
        };
        let system: Vec<Fitted> = model.equations().iter().map(fitted).collect();
        let errors = crate::fitness::errors(self.fitness, &system)?;
        let unexplained = system.iter().map(|fitted| fitted.discrepancy.powi(2)).collect();
        let is_valid = errors.iter().all(|error| (0.0..f64::INFINITY).contains(error));
        Ok(is_valid.then(|| Candidate { unexplained, ..Candidate::with_errors(model, errors) }))
    }
}

impl Scorer for Pointwise<'_> {
    fn name(&self) -> &str {
        self.fitness.name()
    }

    fn score(&self, models: &[Model], _: f64) -> Result<Vec<Option<Candidate>>, ScoreError> {
        models.par_iter().map(|model| self.fit(model)).collect()
    }

    fn linearise(&self, model: &Model) -> Result<Vec<Box<dyn Projection + '_>>, ScoreError> {
        Ok(model.equations().iter().map(|_| Box::new(self.samples as &dyn Projection) as _).collect())
    }

    fn separable(&self) -> bool {
        self.fitness.separable() && self.budget().is_none()
    }

    fn budget(&self) -> Option<usize> {
        self.fitness.budget()
    }

    fn fitness(&self) -> Option<(&dyn Fitness, &dyn Projection)> {
        Some((self.fitness, self.samples))
    }
}
