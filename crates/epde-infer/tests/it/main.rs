//! Tests of the default method on problems whose equations are known.

mod conformance;
mod fields;
mod forms;
mod invariance;
mod knowledge;
mod messy;
mod recovery;
mod support;
mod uncertainty;
