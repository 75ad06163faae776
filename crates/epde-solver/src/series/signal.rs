//! An input of a series between the times of its samples.

use std::ops::Range;

use epde_diff::is_held;

/// The samples that one interpolating polynomial passes through.
const NODES: usize = 6;

/// The samples whose polynomial stands for the interval that ends at the sample `next`.
pub fn nodes(next: usize, samples: usize) -> Range<usize> {
    let count = NODES.min(samples);
    let first = next.saturating_sub(count / 2).min(samples - count);
    first..first + count
}

/// An input that is held from each sample to the next, or else passes smoothly through them.
#[derive(Clone, Debug)]
pub struct Signal {
    /// On the solution's clock. A held input keeps only its changes.
    times: Vec<f64>,
    values: Vec<f64>,
    held: bool,
}

/// A signal up to its next sample, in Newton's form.
#[derive(Clone, Copy, Default)]
pub struct Polynomial {
    pub end: f64,
    count: usize,
    nodes: [f64; NODES],
    differences: [f64; NODES],
}

impl Signal {
    /// From samples that are NaN where missing. Nothing if all are.
    pub fn new(times: &[f64], values: impl IntoIterator<Item = f64>, origin: f64) -> Option<Self> {
        let times = times.iter().map(|time| time - origin);
        let mut samples: Vec<(f64, f64)> = times.zip(values).filter(|(_, value)| !value.is_nan()).collect();
        samples.dedup_by_key(|(time, _)| *time);
        let held = is_held(&samples.iter().map(|(_, value)| *value).collect::<Vec<_>>());
        if held {
            samples.dedup_by_key(|(_, value)| *value);
        }
        let (times, values): (Vec<_>, _) = samples.into_iter().unzip();
        (!times.is_empty()).then_some(Self { times, values, held })
    }

    /// The signal with one mean for the samples within each span of about this length, unless it is held.
    pub fn coarsened(&self, length: f64) -> Self {
        let interval = (self.times[self.times.len() - 1] - self.times[0]) / self.times.len() as f64;
        let block = if self.held { 1 } else { ((length / interval) as usize).max(1) };
        let means =
            |all: &[f64]| all.chunks(block).map(|own| own.iter().sum::<f64>() / own.len() as f64).collect();
        Self { times: means(&self.times), values: means(&self.values), held: self.held }
    }

    /// The root mean square of its samples.
    pub fn size(&self) -> f64 {
        (epde_linalg::dot(&self.values, &self.values) / self.values.len() as f64).sqrt()
    }

    /// How often a solution has to stop for it within some time.
    pub fn stops(&self, span: &Range<f64>) -> usize {
        let before = |end: f64| self.times.partition_point(|&time| time < end);
        before(span.end) - before(span.start)
    }

    /// The signal from a time on. Before the first sample and after the last, it rests.
    pub fn after(&self, time: f64) -> Polynomial {
        let next = self.times.partition_point(|&sample| sample <= time);
        let outside = next == 0 || next == self.times.len();
        let range =
            if self.held || outside { next.max(1) - 1..next.max(1) } else { nodes(next, self.times.len()) };
        let end = self.times.get(next).copied().unwrap_or(f64::INFINITY);
        let mut polynomial = Polynomial { end, count: range.len(), ..Polynomial::default() };
        let Polynomial { count, nodes, differences, .. } = &mut polynomial;
        nodes[..*count].copy_from_slice(&self.times[range.clone()]);
        differences[..*count].copy_from_slice(&self.values[range]);
        for order in 1..*count {
            for i in (order..*count).rev() {
                differences[i] = (differences[i] - differences[i - 1]) / (nodes[i] - nodes[i - order]);
            }
        }
        polynomial
    }
}

impl Polynomial {
    /// The value and the slope.
    pub fn at(&self, time: f64) -> [f64; 2] {
        let terms = self.nodes[..self.count].iter().zip(&self.differences[..self.count]).rev();
        terms.fold([0.0; 2], |[value, slope], (node, difference)| {
            [value * (time - node) + difference, slope * (time - node) + value]
        })
    }
}
