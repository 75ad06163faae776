//! How an expression's values move with the noise of the samples.

use std::sync::Arc;

use epde_core::{Expr, Jet, Leaf};
use epde_linalg::Banded;

use super::record::{Reading, Record, Variable};

/// An expression at each row, to first order around the base.
pub struct Linear {
    /// Its values for the samples, less the bias that the noise of the base gives a curved function.
    pub values: Vec<f64>,
    /// The variance that products of the noise of the base and of the samples add.
    pub second_order: Vec<f64>,
    /// Each reading, and the derivative by it.
    slopes: Vec<(Arc<Reading>, Vec<f64>)>,
}

impl Linear {
    pub fn new(record: &Record, expr: &Expr, midway: bool) -> Self {
        let (read, rows) = (record.read(expr, midway), record.rows.len());
        let at_base = |expr: &Expr| read.values(expr, rows, |i| &read.readings[i].base);
        let (mut values, mut second_order, mut slopes) = (at_base(&read.expr), vec![0.0; rows], Vec::new());
        for (position, reading) in read.readings.iter().enumerate() {
            let by = Leaf::Jet(Jet::of(position));
            let partial = read.expr.partial(by);
            let (slope, curvature) = (at_base(&partial), partial.partial(by));
            (0..rows).for_each(|row| values[row] += slope[row] * reading.excess[row]);
            if !curvature.is_zero() {
                let Variable { variances, base_variances, .. } = &record.variables[reading.variable];
                for (row, curvature) in at_base(&curvature).into_iter().enumerate() {
                    let (start, weights) = reading.row(row);
                    let middle = start + weights.len() / 2;
                    if base_variances[middle] > 0.0 {
                        let bias = curvature * base_variances[middle] / 2.0;
                        values[row] -= bias;
                        second_order[row] += bias * curvature * variances[middle];
                    }
                }
            }
            slopes.push((reading.clone(), slope));
        }
        Self { values, second_order, slopes }
    }

    /// For each sample of a variable, the rows that it moves and by how much, in the order of the rows.
    pub fn effects(&self, variable: usize) -> Effects {
        let mut entries: Vec<(usize, usize, f64)> = Vec::new();
        for (reading, slope) in self.slopes.iter().filter(|(reading, _)| reading.variable == variable) {
            for (row, slope) in slope.iter().enumerate() {
                let (start, weights) = reading.row(row);
                entries
                    .extend(weights.iter().enumerate().map(|(j, weight)| (start + j, row, weight * slope)));
            }
        }
        entries.sort_by_key(|&(sample, row, _)| (sample, row));
        entries.dedup_by(|next, kept| {
            let same = (next.0, next.1) == (kept.0, kept.1);
            kept.2 += if same { next.2 } else { 0.0 };
            same
        });
        Effects(entries)
    }
}

/// The Jacobian of some rows by one variable's samples: the sample, the row and the derivative of each entry.
pub struct Effects(Vec<(usize, usize, f64)>);

impl Effects {
    fn by_sample(&self) -> impl Iterator<Item = &[(usize, usize, f64)]> {
        self.0.chunk_by(|a, b| a.0 == b.0)
    }

    /// The farthest apart that two rows are which share a sample.
    pub fn bandwidth(&self) -> usize {
        self.by_sample().map(|entries| entries[entries.len() - 1].1 - entries[0].1).max().unwrap_or(0)
    }

    /// Adds `JΣJᵀ`, for independent samples with these variances.
    pub fn add_covariance(&self, variances: &[f64], sum: &mut Banded) {
        for entries in self.by_sample().filter(|entries| variances[entries[0].0] > 0.0) {
            for (i, &(sample, row, a)) in entries.iter().enumerate() {
                entries[..=i]
                    .iter()
                    .for_each(|&(_, other, b)| sum.add(row, other, a * b * variances[sample]));
            }
        }
    }

    /// Subtracts `ΣJᵀλ` from the samples, which moves them the least way onto the equation.
    pub fn correct(&self, variances: &[f64], multipliers: &[f64], samples: &mut [f64]) {
        for &(sample, row, slope) in self.0.iter().filter(|entry| variances[entry.0] > 0.0) {
            samples[sample] -= variances[sample] * slope * multipliers[row];
        }
    }
}
