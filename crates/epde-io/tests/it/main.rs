//! Tests of the readers.

mod arrays;
mod common;
mod damage;
mod described;
mod formulas;
mod large;
mod series;
mod tables;
