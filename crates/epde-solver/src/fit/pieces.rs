//! The readings of a fit, in pieces that are each solved from one first state.

use std::ops::Range;

/// One measured value.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    /// Its position among the times of its piece; in a field, among the points of its grid.
    pub sample: usize,
    pub field: usize,
    pub value: f64,
    /// The variance of its own error bar, if it has one.
    pub bar: Option<f64>,
}

/// A run, or a stretch of a chaotic one.
#[derive(Clone, Debug)]
pub struct Piece {
    pub run: usize,
    /// On the run's clock, which starts at zero.
    pub times: Vec<f64>,
    /// In the order of their samples.
    pub readings: Vec<Reading>,
    /// The states whose first value is unknown.
    pub free: Vec<usize>,
}

impl Piece {
    /// The stretch at these positions of its times. A later one knows nothing of its first `states`.
    pub fn part(&self, samples: Range<usize>, states: usize) -> Self {
        let before = |end: usize| self.readings.partition_point(|reading| reading.sample < end);
        let moved = |reading: &Reading| Reading { sample: reading.sample - samples.start, ..*reading };
        Self {
            run: self.run,
            readings: self.readings[before(samples.start)..before(samples.end)].iter().map(moved).collect(),
            free: if samples.start == 0 { self.free.clone() } else { (0..states).collect() },
            times: self.times[samples].to_vec(),
        }
    }

    /// With one in so many readings of each field, and only the times that are then needed.
    pub fn thinned(&self, stride: usize, fields: usize) -> Self {
        let (mut seen, mut times, mut readings) = (vec![0; fields], vec![self.times[0]], Vec::new());
        for reading in &self.readings {
            if seen[reading.field] % stride == 0 {
                let time = self.times[reading.sample];
                times.extend((times[times.len() - 1] < time).then_some(time));
                readings.push(Reading { sample: times.len() - 1, ..*reading });
            }
            seen[reading.field] += 1;
        }
        Self { times, readings, run: self.run, free: self.free.clone() }
    }

    /// The time and the value of each reading of a field of a series.
    pub fn series(&self, field: usize) -> Vec<(f64, f64)> {
        let own = self.readings.iter().filter(|reading| reading.field == field);
        own.map(|reading| (self.times[reading.sample], reading.value)).collect()
    }

    pub fn span(&self) -> Range<f64> {
        self.times[0]..self.times[self.times.len() - 1]
    }
}

/// What a model makes of a piece.
#[derive(Clone, Debug, Default)]
pub struct Prediction {
    /// One for each reading.
    pub values: Vec<f64>,
    /// For each reading, a row of its slopes by the free first states and then by the parameters.
    pub slopes: Vec<f64>,
    /// The states at each time of a series.
    pub states: Vec<f64>,
    /// The samples at which a chaotic solution has forgotten its first state.
    pub cuts: Vec<usize>,
    /// The evaluations of the rates that it took.
    pub work: f64,
}

impl Prediction {
    /// From a column of slopes for each parameter.
    pub fn of_columns(values: Vec<f64>, columns: &[Vec<f64>]) -> Self {
        let slopes =
            (0..values.len()).flat_map(|row| columns.iter().map(move |column| column[row])).collect();
        Self { values, slopes, ..Self::default() }
    }

    /// The slopes of a reading.
    pub fn row(&self, reading: usize) -> &[f64] {
        let width = self.slopes.len() / self.values.len();
        &self.slopes[reading * width..][..width]
    }
}
