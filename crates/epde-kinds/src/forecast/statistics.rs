//! The check of a stochastic forecast, whose paths cannot follow the data: their statistics should.

use super::Spread;

/// How the paths of one field compare with its samples at the same times.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistics {
    /// The share of the samples that lie in the band.
    pub in_band: f64,
    /// The largest difference between the two cumulative distributions: the distance of Kolmogorov and Smirnov.
    pub distance: f64,
    /// The time in which the autocorrelation falls to 1/e, in the data and in the paths, if it does.
    pub correlation_times: [Option<f64>; 2],
}

impl Statistics {
    /// From the samples at the first of a forecast's times. Nothing if there are none past the start.
    pub fn of(spread: &Spread, samples: &[f64], times: &[f64]) -> Option<Self> {
        let count = samples.len().min(spread.band[0].len());
        let (samples, paths) = (&samples[..count], spread.paths.each_ref().map(|path| &path[..count]));
        let present: Vec<usize> = (1..count).filter(|&i| samples[i].is_finite()).collect();
        let step = (times[*present.last()?] - times[0]) / *present.last()? as f64;
        let inside =
            present.iter().filter(|&&i| (spread.band[0][i]..=spread.band[1][i]).contains(&samples[i]));
        let sorted = |paths: &[&[f64]]| {
            let mut all: Vec<f64> = paths.iter().flat_map(|path| present.iter().map(|&i| path[i])).collect();
            all.sort_unstable_by(f64::total_cmp);
            all
        };
        let (own, other) = (sorted(&[samples]), sorted(&paths));
        let below = |all: &[f64], y: f64| all.partition_point(|&x| x <= y) as f64 / all.len() as f64;
        Some(Self {
            in_band: inside.count() as f64 / present.len() as f64,
            distance: own.iter().map(|&y| (below(&own, y) - below(&other, y)).abs()).fold(0.0, f64::max),
            correlation_times: [&[samples][..], &paths].map(|paths| Some(step * correlation_lag(paths)?)),
        })
    }
}

/// The lag at which the autocorrelation of some paths falls to 1/e. The lags that are tried grow by a quarter.
fn correlation_lag(paths: &[&[f64]]) -> Option<f64> {
    let mean = |values: &mut dyn Iterator<Item = f64>| {
        let (sum, count) =
            values.filter(|x| x.is_finite()).fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
        sum / count
    };
    let centre = mean(&mut paths.iter().flat_map(|path| path.iter().copied()));
    let covariance = |lag: usize| {
        mean(
            &mut paths
                .iter()
                .flat_map(|path| path.iter().zip(&path[lag..]).map(|(a, b)| (a - centre) * (b - centre))),
        )
    };
    let (mut lag, mut value) = (0, covariance(0));
    let bar = value / std::f64::consts::E;
    while lag < paths[0].len() / 2 {
        let next = lag + 1 + lag / 4;
        let lower = covariance(next);
        if lower < bar {
            return Some(lag as f64 + (next - lag) as f64 * (value - bar) / (value - lower));
        }
        (lag, value) = (next, lower);
    }
    None
}
