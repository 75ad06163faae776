//! What stands between a term's values and its column.

use crate::Term;

/// A linear map from the values of a term, over all runs, to the column that regression sees. The
/// paper's weight g(x) is the diagonal case, and the weak form is another.
pub trait Projection: Sync {
    /// The length of every column.
    fn rows(&self) -> usize;

    /// The column of a term. It may hold non-finite values where the term is undefined.
    fn column(&self, term: &Term) -> Vec<f64>;

    /// Into how many parts the rows fall, if a column can be computed a part at a time.
    fn parts(&self) -> usize {
        1
    }

    /// One part of a column.
    fn part(&self, term: &Term, _index: usize) -> Vec<f64> {
        self.column(term)
    }
}
