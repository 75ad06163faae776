//! Tests of the readers.

mod arrays;
mod common;
mod damage;
mod tables;
