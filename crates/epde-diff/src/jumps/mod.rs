//! Places where a series breaks off its smooth course: kicks, doses, bounces, a release and bad end readings.
//!
//! Each test compares small fits around one place. A break counts only where it explains the samples far
//! better than every smooth course does.

mod fit;
mod rest;
mod sharp;

use crate::Noise;

pub use sharp::Jump;

/// The samples of a series that are present, with their noise.
pub struct Series<'a> {
    times: Vec<f64>,
    values: Vec<f64>,
    fit: Vec<f64>,
    noise: &'a Noise,
    /// The samples for each function of the spline.
    spacing: usize,
}

impl<'a> Series<'a> {
    /// The series that was smoothed at these times.
    pub fn new(times: &[f64], smoothed: &'a crate::Smoothed) -> Self {
        let present = |all: &mut dyn Iterator<Item = &f64>| -> Vec<f64> {
            all.zip(&smoothed.samples).filter(|(_, y)| !y.is_nan()).map(|(&value, _)| value).collect()
        };
        let times = present(&mut times.iter());
        Self {
            spacing: times.len().div_ceil(smoothed.size.max(1)),
            times,
            values: present(&mut smoothed.samples.iter()),
            fit: present(&mut smoothed.fit.iter()),
            noise: &smoothed.noise,
        }
    }

    /// The mean variance of these samples.
    fn variance(&self, samples: std::ops::Range<usize>) -> f64 {
        self.fit[samples.clone()].iter().map(|&u| self.noise.variance(u)).sum::<f64>() / samples.len() as f64
    }

    /// The series with time running backwards.
    pub fn reversed(mut self) -> Self {
        [&mut self.times, &mut self.values, &mut self.fit].into_iter().for_each(|all| all.reverse());
        self.times.iter_mut().for_each(|t| *t = -*t);
        self
    }
}
