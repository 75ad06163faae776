//! Tests of the crate's public interface.

mod calculus;
mod cases;
mod columns;
mod families;
mod model;
mod notation;
mod paper;
mod search;
