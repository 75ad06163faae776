//! Tokens, terms and equations, and the evolutionary search over them.

mod equation;
mod expr;
mod family;
mod notation;
mod projection;
mod samples;
mod symbols;
mod term;
mod value;

pub use equation::Equation;
pub use expr::{Expr, Jet, Leaf, Real};
pub use family::{Member, TokenFamily};
pub use notation::{ParseError, Place, Problem as ParseProblem, number_text};
pub use projection::Projection;
pub use samples::Samples;
pub use symbols::Symbols;
pub use term::{Factor, Term, Token};
pub use value::{Function, Tensor, Value};
