//! Places where a series breaks off its smooth course: kicks, doses, bounces, a release and bad end readings.
//!
//! Each test compares small fits around one place. A break counts only where it explains the samples far
//! better than every smooth course does.

mod ends;
mod fit;
mod rest;
mod sharp;
mod suspects;

use std::borrow::Cow;
use std::ops::Range;

use epde_data::arrays::flat;

use crate::{Noise, Smoothed};

pub use sharp::Jump;

/// The samples of a series that are present, with their noise.
pub struct Series<'a> {
    times: Cow<'a, [f64]>,
    values: Cow<'a, [f64]>,
    fit: Cow<'a, [f64]>,
    noise: &'a Noise,
    /// The samples for each function of the spline.
    spacing: usize,
}

impl<'a> Series<'a> {
    /// The series that was smoothed at these times.
    pub fn new(times: &'a [f64], smoothed: &'a Smoothed) -> Self {
        Self::part(times, smoothed, 0..times.len())
    }

    /// Those of its samples that lie at these positions.
    pub(crate) fn part(times: &'a [f64], smoothed: &'a Smoothed, range: Range<usize>) -> Self {
        let samples = flat(&smoothed.samples);
        let complete = !samples[range.clone()].iter().any(|y| y.is_nan());
        let present = |all: &'a [f64]| match complete {
            true => Cow::Borrowed(&all[range.clone()]),
            false => range.clone().filter(|&i| !samples[i].is_nan()).map(|i| all[i]).collect(),
        };
        let [values, fit] = [samples, flat(&smoothed.fit)].map(present);
        let spacing = (values.len() * times.len()).div_ceil(range.len() * smoothed.size.max(1));
        Self { times: present(times), values, fit, noise: &smoothed.noise, spacing }
    }

    /// The mean variance of these samples.
    fn variance(&self, samples: Range<usize>) -> f64 {
        self.fit[samples.clone()].iter().map(|&u| self.noise.variance(u)).sum::<f64>() / samples.len() as f64
    }

    /// The series with time running backwards.
    pub fn reversed(mut self) -> Self {
        [&mut self.times, &mut self.values, &mut self.fit].into_iter().for_each(|all| all.to_mut().reverse());
        self.times.to_mut().iter_mut().for_each(|t| *t = -*t);
        self
    }
}
