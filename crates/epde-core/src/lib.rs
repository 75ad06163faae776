//! What every method shares: models and their notation, the pool of terms, the observations, the column cache and
//! the [`Scorer`]. Also the paper's evolutionary search over them.

pub mod calculus;
mod columns;
mod compare;
mod design;
mod equation;
pub mod evolution;
mod expr;
pub mod families;
mod fitness;
mod memo;
mod model;
mod notation;
pub mod observations;
mod pointwise;
mod pool;
mod projection;
mod regression;
mod samples;
mod scorer;
mod shared;
mod symbols;
mod term;
mod value;
mod weighted;

pub use columns::{CacheCounts, Columns, TermId};
pub use design::Design;
pub use equation::Equation;
pub use expr::{Expr, Jet, Leaf, Real};
pub use fitness::{BadFitness, Discrepancy, Fitness, Fitted};
pub use memo::Memo;
pub use model::{Model, Parameter, UNBOUNDED};
pub use notation::{ParseError, Place, Problem as ParseProblem, number_text};
pub use pointwise::Pointwise;
pub use pool::{
    Hole, Knowledge, Limits, Measured, Member, Pool, PoolError, Reach, Scope, Sign, Summary, TokenFamily,
};
pub use projection::{Prediction, Projection, Sketch};
pub use regression::constant_columns;
pub use samples::{Samples, SharedSamples};
pub use scorer::{Baseline, Candidate, ScoreError, Scorer};
pub use shared::{Part, shared_parts};
pub use symbols::Symbols;
pub use term::{Factor, Term, Token};
pub use value::{Function, Operator, Tensor, Value};
pub use weighted::Weighted;
