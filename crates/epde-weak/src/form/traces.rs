//! The expected inner products of the noise in two columns.

use std::collections::BTreeMap;

use epde_data::arrays::flat;
use epde_diff::Orders;
use epde_linalg::{Banded, dot};
use ndarray::ArrayD;

use super::response::Response;
use super::run::WeakRun;

/// tr(M·V) for a fixed matrix M and the covariance V of any two columns. Carrying M back to the
/// blocks once makes each trace a sum over blocks, with no V to build.
pub struct Traces<'a> {
    runs: Vec<RunTraces<'a>>,
}

struct RunTraces<'a> {
    run: &'a WeakRun<'a>,
    entries: ArrayD<f64>,
    on_blocks: BTreeMap<(Orders, Orders), ArrayD<f64>>,
}

impl<'a> Traces<'a> {
    pub(super) fn new(runs: &'a [WeakRun<'a>], matrix: &Banded) -> Self {
        let mut offset = 0;
        let of_run = |run: &'a WeakRun<'a>| {
            offset += run.len();
            RunTraces {
                run,
                entries: run.pair_entries(matrix, offset - run.len()),
                on_blocks: BTreeMap::new(),
            }
        };
        Self { runs: runs.iter().map(of_run).collect() }
    }

    pub fn of(&mut self, left: &Response, right: &Response) -> f64 {
        let (mut sum, mut weighted) = (0.0, Vec::new());
        for ((traces, left), right) in self.runs.iter_mut().zip(&left.0).zip(&right.0) {
            for (a, b, orders) in super::response::correlated(left, right) {
                let weights = traces
                    .on_blocks
                    .entry(orders)
                    .or_insert_with(|| traces.run.on_blocks(&traces.entries, orders));
                weighted.clear();
                weighted.extend(flat(a).iter().zip(flat(b)).map(|(a, b)| a * b));
                sum += dot(&weighted, flat(weights));
            }
        }
        sum
    }
}
