//! Tests of the default method on problems whose equations are known.

mod conformance;
mod forms;
mod fields;
mod invariance;
mod knowledge;
mod messy;
mod recovery;
mod support;
mod uncertainty;
