//! Tests of the crate's public interface.

mod benchmarks;
mod executor;
mod real;
mod structures;
