//! What the tests of the readers share.

use std::path::{Path, PathBuf};

use epde_data::Dataset;
use epde_io::{ReadError, Selection, split_list};

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

pub fn select(axes: &str, fields: &str) -> Selection {
    Selection {
        axes: split_list(axes),
        fields: split_list(fields),
        base: fixture(""),
        ..Selection::default()
    }
}

pub fn names(data: &Dataset) -> Vec<&str> {
    data.variables().iter().map(|v| &*v.name).collect()
}

pub fn coordinates(data: &Dataset, run: usize, axis: usize) -> &[f64] {
    data.runs()[run].as_grid().unwrap().grid.coordinates(axis)
}

pub fn values(data: &Dataset, run: usize, variable: usize) -> Vec<f64> {
    data.runs()[run].values(variable).iter().copied().collect()
}

#[track_caller]
pub fn assert_refused(result: Result<Dataset, ReadError>, cause: &str) {
    let message = result.expect_err(cause).to_string();
    assert!(message.contains(cause), "expected `{cause}` in: {message}");
}
