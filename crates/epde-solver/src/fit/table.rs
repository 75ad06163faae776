//! The unknown parameters of a fit: one for each of the model's, or one for each run.

use std::ops::RangeInclusive;

use epde_core::Parameter;

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// For each unknown, the model's slot, and its run unless all share it.
    pub entries: Vec<(usize, Option<usize>)>,
    pub bounds: Vec<RangeInclusive<f64>>,
    /// For each slot, its first unknown.
    firsts: Vec<usize>,
}

impl Table {
    pub fn new(parameters: &[Parameter], runs: usize) -> Self {
        let mut table = Self::default();
        for (slot, parameter) in parameters.iter().enumerate() {
            table.firsts.push(table.entries.len());
            let copies = 0..if parameter.per_run { runs } else { 1 };
            table.entries.extend(copies.map(|run| (slot, parameter.per_run.then_some(run))));
            table.bounds.resize(table.entries.len(), parameter.bounds.clone());
        }
        table
    }

    /// The unknown that each slot is in a run.
    pub fn of_run(&self, run: usize) -> Vec<usize> {
        self.firsts.iter().map(|&first| first + self.entries[first].1.map_or(0, |_| run)).collect()
    }

    /// The value of each slot in a run.
    pub fn values(&self, unknowns: &[f64], run: usize) -> Vec<f64> {
        self.of_run(run).into_iter().map(|unknown| unknowns[unknown]).collect()
    }
}
