//! What stands between a term's values and its column.

use ndarray::Array2;

use crate::{Design, Expr, Leaf, Term, Token};

/// A linear map from the values of a term, over all runs, to the column that regression sees. The
/// paper's weight g(x) is the diagonal case, and the weak form is another.
///
/// Only [`rows`](Self::rows) and [`column`](Self::column) need writing. The rest make it quicker or sharper.
pub trait Projection: Sync {
    /// The length of every column.
    fn rows(&self) -> usize;

    /// The column of a term. It may hold non-finite values where the term is undefined.
    fn column(&self, term: &Term) -> Vec<f64>;

    /// The column of a term's derivative by one of its constants. It only steers a fit, so it may be rough.
    fn slope(&self, expr: &Expr) -> Vec<f64> {
        self.column(&Token::new(expr.clone(), &[]).into())
    }

    /// About the samples that one column takes to compute.
    fn work(&self) -> usize {
        self.rows()
    }

    /// Does the work that the columns of these terms share.
    fn prepare(&self, _terms: &[&Term]) {}

    /// Into how many parts the rows fall, if a column can be computed a part at a time.
    fn parts(&self) -> usize {
        1
    }

    /// One part of a column.
    fn part(&self, term: &Term, _index: usize) -> Vec<f64> {
        self.column(term)
    }

    /// The columns of many terms and of a left-hand side, or any with the same inner products.
    fn regression(&self, lhs: &Term, terms: &[Term]) -> (Design, Vec<f64>) {
        let columns: Vec<Vec<f64>> = terms.iter().map(|term| self.column(term)).collect();
        (Array2::from_shape_fn((self.rows(), terms.len()), |(i, j)| columns[j][i]).into(), self.column(lhs))
    }

    /// How much of every squared residual is no lack of fit.
    fn offset(&self) -> f64 {
        0.0
    }

    /// Fits of these right-hand sides that allow for the noise in their columns, if that noise is strong enough
    /// to mislead least squares. Those that fail are left out.
    fn errors_in_variables(&self, _lhs: &Term, _sides: &[&[Term]]) -> Vec<Prediction> {
        Vec::new()
    }

    /// Nearly the same columns at a fraction of the cost, for a proposer that tries thousands of new terms.
    fn sketch(&self) -> Option<Box<dyn Sketch + '_>> {
        None
    }
}

/// A projection that reads a term's smooth values at a few points only.
pub trait Sketch: Sync {
    /// The number of points.
    fn points(&self) -> usize;

    /// The values of a coordinate, a variable or a derivative at the points.
    fn values(&self, leaf: Leaf) -> Vec<f64>;

    /// The column of a term with these values at the points.
    fn column(&self, values: &[f64]) -> Vec<f64>;
}

/// What a projection predicts for a right-hand side.
#[derive(Clone, Debug)]
pub struct Prediction {
    /// The terms, with their coefficients.
    pub rhs: Vec<(f64, Term)>,
    /// The χ² of the equation.
    pub chi2: f64,
    /// The χ² of its left-hand side alone, under the same noise.
    pub signal: f64,
}

impl Projection for &dyn Projection {
    fn rows(&self) -> usize {
        (**self).rows()
    }

    fn column(&self, term: &Term) -> Vec<f64> {
        (**self).column(term)
    }

    fn work(&self) -> usize {
        (**self).work()
    }

    fn parts(&self) -> usize {
        (**self).parts()
    }

    fn part(&self, term: &Term, index: usize) -> Vec<f64> {
        (**self).part(term, index)
    }

    fn regression(&self, lhs: &Term, terms: &[Term]) -> (Design, Vec<f64>) {
        (**self).regression(lhs, terms)
    }
}
