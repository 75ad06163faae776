//! The frequencies at which a forcing may act: those that stand out in the data.

use std::f64::consts::PI;

use ndarray::{Axis, aview1};

use crate::{Jet, Samples};

const PEAKS: usize = 3;
/// The spectrum is summed over this many lines of a field, and takes this many points of a line.
const LINES: usize = 8;
const POINTS: usize = 1024;

/// The angular frequencies of the highest peaks of a derivative along an axis.
pub fn peaks(run: &Samples, jet: Jet, axis: usize) -> Vec<f64> {
    let Some(values) = run.get(jet) else { return Vec::new() };
    let all = run.grid().coordinates(axis);
    let points = &all[..all.len().min(POINTS)];
    let (start, length) = (points[0], points[points.len() - 1] - points[0]);
    // Steps of an eighth of a turn over the line, from half a turn up to six points a turn.
    let step = PI / (4.0 * length);
    let mut power = vec![0.0_f64; (4 * points.len() / 3).max(8)];
    let (sines, cosines): (Vec<f64>, Vec<f64>) =
        points.iter().map(|x| (step * (x - start)).sin_cos()).unzip();
    let stride = (values.len() / all.len()).div_ceil(LINES);
    for line in values.lanes(Axis(axis)).into_iter().skip(stride / 2).step_by(stride) {
        let mean = line.iter().take(points.len()).sum::<f64>() / points.len() as f64;
        // Each point's phasor turns by its own angle from one frequency to the next.
        let tapered =
            points.iter().zip(line).map(|(x, value)| (value - mean) * (PI * (x - start) / length).sin());
        let (mut real, mut imaginary): (Vec<f64>, Vec<f64>) = (tapered.collect(), vec![0.0; points.len()]);
        for power in &mut power {
            *power += aview1(&real).sum().powi(2) + aview1(&imaginary).sum().powi(2);
            for ((re, im), (sin, cos)) in real.iter_mut().zip(&mut imaginary).zip(sines.iter().zip(&cosines))
            {
                (*re, *im) = (*re * cos - *im * sin, *re * sin + *im * cos);
            }
        }
    }
    let mut peaks: Vec<usize> =
        (4..power.len() - 1).filter(|&k| power[k] > power[k - 1].max(power[k + 1])).collect();
    peaks.sort_by(|&a, &b| power[b].total_cmp(&power[a]));
    let summit = |k: usize| {
        k as f64 + (power[k + 1] - power[k - 1]) / (2.0 * (2.0 * power[k] - power[k - 1] - power[k + 1]))
    };
    peaks.into_iter().take(PEAKS).map(|k| step * summit(k)).collect()
}
