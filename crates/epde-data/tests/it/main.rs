//! Tests of the dataset, and with the feature `files` of the readers.

#[cfg(feature = "files")]
mod arrays;
#[cfg(feature = "files")]
mod common;
#[cfg(feature = "files")]
mod damage;
mod dataset;
#[cfg(feature = "files")]
mod tables;
