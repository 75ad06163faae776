//! The weak columns in the metric of one equation: that in which its residual is white.

use epde_core::{Design, Equation, Expr, Prediction, Projection, Sketch, Term};
use epde_linalg::BandedCholesky;

use crate::form::Thinned;
use crate::library::{Library, weights};
use crate::noise_gram;

pub struct Metric<'a> {
    pub library: &'a Library<'a>,
    /// The Cholesky factor of the residual's covariance.
    pub factor: BandedCholesky,
    /// Whether the noise in the columns is strong enough to distort their ranking.
    pub noisy: bool,
}

impl<'a> Metric<'a> {
    pub fn of(library: &'a Library<'a>, equation: &Equation) -> Option<Self> {
        Some(Self {
            library,
            factor: library.parts(&[equation])[0].factor(&weights(equation))?,
            noisy: false,
        })
    }

    pub fn apply(&self, column: &[f64]) -> Vec<f64> {
        let mut column = column.to_vec();
        self.factor.forward(&mut column);
        column
    }
}

impl Projection for Metric<'_> {
    fn rows(&self) -> usize {
        self.factor.size()
    }

    fn column(&self, term: &Term) -> Vec<f64> {
        self.apply(&self.library.columns.of(&[term])[0])
    }

    fn slope(&self, expr: &Expr) -> Vec<f64> {
        self.apply(&self.library.form().slope(expr))
    }

    fn prepare(&self, terms: &[&Term]) {
        self.library.columns.of(terms);
    }

    fn regression(&self, lhs: &Term, terms: &[Term]) -> (Design, Vec<f64>) {
        let columns = self.library.columns.of(&Vec::from_iter(terms));
        (
            Design::whitened(&columns.iter().map(|column| &column[..]).collect::<Vec<_>>(), &self.factor),
            self.column(lhs),
        )
    }

    fn errors_in_variables(&self, lhs: &Term, sides: &[&[Term]]) -> Vec<Prediction> {
        if self.noisy { noise_gram::predict(self.library, &self.factor, lhs, sides) } else { Vec::new() }
    }

    fn sketch(&self) -> Option<Box<dyn Sketch + '_>> {
        Some(Box::new(Thinned::new(self.library.form(), &self.factor)))
    }
}
