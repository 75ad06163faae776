//! Keeping the work in proportion to the signal, and not to the number of samples.

use std::ops::Range;

use epde_data::Grid;
use epde_data::arrays::{GRAIN, flat, flat_mut};
use epde_diff::{AxisOperator, Noise, Orders, Smoothed, along_axes};
use ndarray::{ArrayD, Axis, Slice, Zip};
use rayon::prelude::*;

use super::error::ObserveError;
use super::observed::Observed;

/// Samples are not merged below this many points in a run, where the work is small anyway.
const ENOUGH_POINTS: [usize; 2] = [400, 150_000];
/// The points that remain for each spline function that the signal needs, in a series and in a field.
const POINTS_PER_FUNCTION: [f64; 2] = [6.0, 2.0];
/// The most points that the wide search reads, in series and in fields.
const EXCERPT_POINTS: [usize; 2] = [6_000, 400_000];
/// An excerpt is made of about this many stretches, each at least this long on the first axis.
const STRETCHES: usize = 3;
const SHORTEST_STRETCH: usize = 30;
/// A series of more samples than the first number is worked on in stretches of about the second. They share their
/// test functions, and fit in the cache.
const LONG: usize = 1 << 17;
const IN_CACHE: usize = 1 << 14;

fn kind(grid: &Grid) -> usize {
    usize::from(grid.ndim() > 1)
}

/// Merges neighbouring samples where they far outnumber what the signal needs. A merged sample is the
/// spline at the group's middle plus the group's mean residual, so it keeps all that the group says.
pub fn merged(grid: Grid, variables: Vec<Smoothed>) -> Result<(Grid, Vec<Smoothed>), ObserveError> {
    let shape = grid.shape();
    let needed = |axis: usize| {
        let resolution =
            variables.iter().map(|field| field.resolution[axis]).fold(SHORTEST_STRETCH / 2, usize::max);
        POINTS_PER_FUNCTION[kind(&grid)] * resolution as f64
    };
    let mut sizes = vec![1; shape.len()];
    loop {
        let points: usize = shape.iter().zip(&sizes).map(|(n, size)| n / size).product();
        let spare = |axis: &usize| (shape[*axis] / (sizes[*axis] + 1)) as f64 / needed(*axis);
        let roomiest = (0..shape.len()).max_by(|a, b| spare(a).total_cmp(&spare(b))).unwrap_or(0);
        if spare(&roomiest) < 1.0
            || points * sizes[roomiest] / (sizes[roomiest] + 1) < ENOUGH_POINTS[kind(&grid)]
        {
            break;
        }
        sizes[roomiest] += 1;
    }
    if sizes.iter().all(|&size| size == 1) {
        return Ok((grid, variables));
    }
    let groups = |axis: usize| {
        let size = sizes[axis];
        (0..shape[axis] / size).map(move |group| group * size..(group + 1) * size)
    };
    let middle = |axis: usize, group: Range<usize>| {
        grid.coordinates(axis)[group].iter().sum::<f64>() / sizes[axis] as f64
    };
    let coarse = Grid::new(
        (0..shape.len()).map(|axis| groups(axis).map(|group| middle(axis, group)).collect()).collect(),
    )?;
    let points: Vec<&[f64]> = (0..shape.len()).map(|axis| coarse.coordinates(axis)).collect();
    let means: Vec<_> =
        (0..shape.len()).map(|axis| AxisOperator::averaging(shape[axis], groups(axis), 0)).collect();
    let merge = |mut field: Smoothed| {
        let (given, pairs) =
            (field.weights.take(), flat_mut(&mut field.fit).par_iter_mut().zip(flat_mut(&mut field.samples)));
        pairs.enumerate().with_min_len(GRAIN).for_each(|(i, (u, y))| {
            let weight = given.as_ref().map_or(1.0, |weights| flat(weights)[i]);
            (*u, *y) = if y.is_nan() { (0.0, 0.0) } else { (weight * (*y - *u), weight) };
        });
        let [residuals, present] =
            [&field.fit, &field.samples].map(|values| along_axes(values.view(), means.iter().enumerate()));
        let fit = field.surface.evaluate(&points, Orders::NONE);
        let samples = Zip::from(&fit)
            .and(&residuals)
            .and(&present)
            .map_collect(|u, residual, present| u + residual / present);
        let (filled, count) =
            present.iter().filter(|&&p| p > 0.0).fold((0.0, 0.0), |(sum, n), p| (sum + p.recip(), n + 1.0));
        let noise = averaged(&field.noise, &sizes, filled / count);
        let weights = given.map(|_| present.mapv_into(|p| if p > 0.0 { p * filled / count } else { 1.0 }));
        Smoothed { fit, samples, weights, noise, ..field }
    };
    let variables = variables.into_par_iter().map(merge).collect();
    Ok((coarse, variables))
}

/// The noise of means over groups of these sizes, which gaps raise by a factor.
fn averaged(noise: &Noise, sizes: &[usize], gaps: f64) -> Noise {
    let (mut factor, mut correlation, mut inflations) = (gaps, Vec::new(), Vec::new());
    for (&inflation, &size) in noise.inflations.iter().zip(sizes) {
        // First-order autoregressive noise of the same inflation stands in for any other.
        let (n, rho) = (size as f64, (inflation - 1.0) / (inflation + 1.0));
        let kept =
            (1.0 + 2.0 * (1..size).map(|lag| (1.0 - lag as f64 / n) * rho.powi(lag as i32)).sum::<f64>()) / n;
        // The means get the correlation that leaves long averages as noisy as they were.
        let inflation = if rho == 0.0 { 1.0 } else { inflation / (n * kept) };
        correlation.push((inflation - 1.0) / (inflation + 1.0));
        inflations.push(inflation);
        factor *= kept;
    }
    Noise { correlation, inflations, ..noise.scaled(factor) }
}

/// A run whole, or a very long series in stretches of equal length.
pub fn divided(grid: Grid, variables: Vec<Smoothed>) -> Result<Vec<Observed>, ObserveError> {
    let (n, count) = (grid.len(), grid.len() / IN_CACHE);
    if grid.ndim() > 1 || n <= LONG {
        return Ok(vec![Observed::of(grid, variables)]);
    }
    let ranges: Vec<Range<usize>> = (0..count).map(|i| i * n / count..(i + 1) * n / count).collect();
    // Each variable is dropped before the next is copied.
    let mut parts = vec![Vec::new(); count];
    for field in variables {
        parts.par_iter_mut().zip(&ranges).for_each(|(own, range)| own.push(cropped(&field, range.clone())));
    }
    let stretch = |(own, range): (Vec<Smoothed>, Range<usize>)| {
        Ok(Observed::of(grid.with_axis(0, &grid.coordinates(0)[range])?, own))
    };
    parts.into_par_iter().zip(ranges).map(stretch).collect()
}

/// Stretches along the first axis, spread over all runs, if the runs are too large for the wide search.
pub fn excerpt(runs: &[Observed]) -> Result<Option<Vec<Observed>>, ObserveError> {
    let budget = EXCERPT_POINTS[kind(runs[0].grid())];
    let total: usize = runs.iter().map(|run| run.grid().len()).sum();
    if 2 * total <= 3 * budget {
        return Ok(None);
    }
    let mut stretches = Vec::new();
    for run in runs {
        let n = run.grid().coordinates(0).len();
        let count = (run.grid().len() * STRETCHES / budget).clamp(1, (n / SHORTEST_STRETCH).max(1));
        stretches.extend((0..count).map(|i| (run, i * n / count..(i + 1) * n / count)));
    }
    if stretches.len() == 1 {
        return Ok(None);
    }
    let picked = stretches.into_iter().step_by(total.div_ceil(budget));
    picked.map(|(run, range)| stretch(run, range)).collect::<Result<_, _>>().map(Some)
}

fn stretch(run: &Observed, range: Range<usize>) -> Result<Observed, ObserveError> {
    let variables = run.variables.iter().map(|field| cropped(field, range.clone())).collect();
    Ok(Observed::of(run.grid().with_axis(0, &run.grid().coordinates(0)[range])?, variables))
}

/// A variable at some positions of the first axis.
fn cropped(field: &Smoothed, range: Range<usize>) -> Smoothed {
    let share = |count: usize| (count * range.len()).div_ceil(field.fit.len_of(Axis(0)));
    let crop = |all: &ArrayD<f64>| all.slice_axis(Axis(0), Slice::from(range.clone())).to_owned();
    Smoothed {
        surface: field.surface.clone(),
        fit: crop(&field.fit),
        samples: crop(&field.samples),
        weights: field.weights.as_ref().map(crop),
        noise: field.noise.clone(),
        resolution: [&[share(field.resolution[0])], &field.resolution[1..]].concat(),
        size: share(field.size),
        outliers: 0,
        declared: field.declared,
    }
}
