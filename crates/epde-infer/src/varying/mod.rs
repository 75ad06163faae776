//! Coefficients and sources that vary with no formula: `D(x)`, `s(x, y)`, `a(t)`. `docs/fields.md` describes them.
//!
//! Each is a series of sines whose roughness has a Gaussian prior, which makes it a smoothing spline. The weak form is
//! linear in the series, so the data's evidence sets the smoothness, compares structures and gives a band.

mod basis;
mod choice;
mod evidence;
mod fit;
mod given;
mod search;

use epde_core::{Expr, Factor, Term, Token};
use epde_diff::Orders;

pub use self::given::judge_functions;
pub use self::search::offer;

/// A number or a function that an equation is linear in.
#[derive(Clone, Debug, PartialEq)]
struct Unknown {
    /// The axes that it varies along; none for a number.
    axes: Vec<usize>,
    /// What it adds to the right-hand side: multiples of its derivatives, each times a term.
    parts: Vec<(f64, Orders, Term)>,
}

impl Unknown {
    /// The coefficient of a term.
    fn of(term: &Term, axes: &[usize]) -> Self {
        Self { axes: axes.to_vec(), parts: vec![(1.0, Orders::NONE, term.clone())] }
    }

    /// Its terms, if it has this formula.
    fn terms(&self, formula: &Expr) -> impl Iterator<Item = (f64, Term)> {
        self.parts.iter().map(move |(scale, orders, term)| match formula.derivative(*orders) {
            Expr::Number(value) => (scale * value.0, term.clone()),
            other => (*scale, term.times(&Term::new([Factor { token: Token::new(other, &[]), power: 1 }]))),
        })
    }
}
