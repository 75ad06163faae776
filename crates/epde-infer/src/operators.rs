//! Writing out the operators of an estimate term by term.

use epde_core::Term;

use crate::outcome::Estimate;

impl Estimate {
    /// The estimate with each operator multiplied out. Its components share its coefficient.
    pub(crate) fn expanded(self) -> Self {
        let components = |(source, (_, term)): (usize, &(f64, Term))| {
            term.components().into_iter().map(move |(scale, part)| (source, scale, part))
        };
        self.rearranged(self.equation.rhs.iter().enumerate().flat_map(components))
    }

    /// The estimate with other terms. Each names the position of the coefficient that its own is a multiple of, and
    /// that multiple.
    pub(crate) fn rearranged(&self, terms: impl IntoIterator<Item = (usize, f64, Term)>) -> Self {
        let mut new = Self { errors: Vec::new(), constant_errors: Vec::new(), ..self.clone() };
        new.equation.rhs.clear();
        for (source, scale, term) in terms {
            new.equation.rhs.push((scale * self.equation.rhs[source].0, term));
            new.errors.extend(self.errors.get(source).map(|error| scale.abs() * error));
            new.constant_errors.extend(self.constant_errors.get(source).cloned());
        }
        new
    }
}
