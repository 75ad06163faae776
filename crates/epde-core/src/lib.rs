//! Tokens, terms and equations, and the evolutionary search over them.

mod columns;
mod equation;
pub mod evolution;
mod expr;
pub mod families;
mod family;
mod fitness;
mod model;
mod notation;
pub mod observations;
mod projection;
mod samples;
mod symbols;
mod term;
mod value;
mod weighted;

pub use columns::{CacheCounts, Columns, TermId};
pub use equation::Equation;
pub use expr::{Expr, Jet, Leaf, Real};
pub use family::{Member, TokenFamily};
pub use fitness::{Discrepancy, Fitness, Fitted};
pub use model::{Model, Parameter, UNBOUNDED};
pub use notation::{ParseError, Place, Problem as ParseProblem, number_text};
pub use projection::Projection;
pub use samples::Samples;
pub use symbols::Symbols;
pub use term::{Factor, Term, Token};
pub use value::{Function, Operator, Tensor, Value};
pub use weighted::Weighted;
