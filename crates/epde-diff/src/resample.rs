//! Moves scattered samples to an even grid by local polynomial fits.

use epde_data::{Grid, GridRun, ScatteredRun};
use ndarray::{Array1, Array2, ArrayD, ArrayView1, Dimension, IxDyn, indices};

use crate::replicates::replicate_means;
use crate::{DiffError, Orders};

/// The degree of the fits for two to four axes. It falls so that the windows stay narrow.
const DEGREES: [usize; 3] = [4, 3, 2];
/// How near a sample must be to a node, in steps, for two to four axes. Were the samples spread at
/// random, a ball of this radius would hold about twelve.
const NEAR: [f64; 3] = [2.0, 1.4, 1.25];
/// The number of samples in a fit for each of its coefficients.
const REDUNDANCY: usize = 3;
/// How far a fit looks for its samples, in multiples of [`NEAR`].
const REACH: f64 = 5.0;
/// The most by which a fit may magnify noise. One that does more is an extrapolation.
const LARGEST_GAIN: f64 = 10.0;
/// The errors are measured at about this many places.
const PROBES: usize = 500;

pub(crate) fn by_local_fits(run: &ScatteredRun) -> Result<GridRun, DiffError> {
    let (count, axes) = run.points.dim();
    if !(1..=Orders::AXES).contains(&axes) {
        return Err(DiffError::Unsuitable(format!("the points have {axes} coordinates; give 1 to 4")));
    }
    if let Some(values) = run.values.iter().find(|values| values.len() != count) {
        return Err(DiffError::ShapeMismatch { grid: vec![count], values: vec![values.len()] });
    }
    if axes == 1 {
        return Ok(replicate_means(run)?);
    }
    let (powers, grid) = (powers(axes, DEGREES[axes - 2]), even_grid(&run.points)?);
    if count < REDUNDANCY * powers.len() {
        return Err(DiffError::TooFewSamples { needed: REDUNDANCY * powers.len(), found: count });
    }
    let places = places(&run.points, &grid);
    let resample = |values: &Array1<f64>| {
        let cloud = Cloud::new(&grid, &places, values.view());
        let at = |node: IxDyn| Vec::from_iter(node.slice().iter().map(|&i| i as f64));
        ArrayD::from_shape_fn(grid.shape(), |node| {
            cloud.fit(&at(node), &powers, None).map_or(f64::NAN, |fit| fit.0)
        })
    };
    let values = run.values.iter().map(resample).collect();
    Ok(GridRun { grid, values })
}

/// The variance that a scattered variable's errors amount to at each node of its grid, were they white. Resampling
/// smooths the noise, so the grid hides it, but takes nothing from long averages. The errors of the fits
/// themselves count too. Nothing unless there are two to four axes, and enough points.
pub fn resampled_variance(run: &ScatteredRun, variable: usize) -> Option<f64> {
    let (axes, values) = (run.points.ncols(), &run.values[variable]);
    let degree = *DEGREES.get(axes.checked_sub(2)?)?;
    let (grid, [full, lower]) =
        (even_grid(&run.points).ok()?, [degree, degree - 1].map(|degree| powers(axes, degree)));
    let places = places(&run.points, &grid);
    let cloud = Cloud::new(&grid, &places, values.view());
    let present: Vec<usize> = (0..values.len()).filter(|&point| !values[point].is_nan()).collect();
    let left_out = present.iter().step_by(present.len() / PROBES + 1).filter_map(|&point| {
        let (value, gain) = cloud.fit(&places.row(point).to_vec(), &full, Some(point))?;
        Some((value - values[point]).powi(2) / (1.0 + gain))
    });
    let disagreements =
        indices(grid.shape()).into_iter().step_by((grid.len() / PROBES) | 1).filter_map(|node| {
            let at = Vec::from_iter(node.slice().iter().map(|&i| i as f64));
            Some((cloud.fit(&at, &full, None)?.0 - cloud.fit(&at, &lower, None)?.0).powi(2))
        });
    let noise = Array1::from_iter(left_out).mean()? * grid.len() as f64 / present.len() as f64;
    Some(noise.max(Array1::from_iter(disagreements).mean()?))
}

/// The powers on each axis of the monomials up to a degree, the constant first.
fn powers(axes: usize, degree: usize) -> Vec<IxDyn> {
    indices(vec![degree + 1; axes])
        .into_iter()
        .filter(|powers| powers.slice().iter().sum::<usize>() <= degree)
        .collect()
}

/// Each point's coordinates, in steps from the grid's first node.
fn places(points: &Array2<f64>, grid: &Grid) -> Array2<f64> {
    Array2::from_shape_fn(points.dim(), |(point, axis)| {
        let nodes = grid.coordinates(axis);
        (points[[point, axis]] - nodes[0]) / (nodes[1] - nodes[0])
    })
}

/// An even grid over the points' bounding box, with about as many nodes as there are points. An axis
/// gets no more nodes than it has distinct coordinates, and leaves the rest to the others.
fn even_grid(points: &Array2<f64>) -> Result<Grid, DiffError> {
    let mut levels: Vec<(usize, Vec<f64>)> =
        points.columns().into_iter().map(|c| c.to_vec()).enumerate().collect();
    for (_, levels) in &mut levels {
        levels.sort_unstable_by(f64::total_cmp);
        levels.dedup();
    }
    levels.sort_by_key(|(_, levels)| levels.len());
    let mut coordinates = vec![Vec::new(); levels.len()];
    let mut budget = points.nrows() as f64;
    for (done, (axis, levels)) in levels.iter().enumerate() {
        let share = budget.powf(1.0 / (coordinates.len() - done) as f64).round() as usize;
        let nodes = share.min(levels.len()).max(2);
        budget /= nodes as f64;
        coordinates[*axis] = Array1::linspace(levels[0], levels[levels.len() - 1], nodes).to_vec();
    }
    Ok(Grid::new(coordinates)?)
}

/// The samples of one variable that are not missing, filed under their nearest nodes.
struct Cloud<'a> {
    /// Each point's coordinates, in steps from the grid's first node.
    places: &'a Array2<f64>,
    values: ArrayView1<'a, f64>,
    cells: ArrayD<Vec<usize>>,
}

impl<'a> Cloud<'a> {
    fn new(grid: &Grid, places: &'a Array2<f64>, values: ArrayView1<'a, f64>) -> Self {
        let mut cells = ArrayD::<Vec<usize>>::default(grid.shape());
        for point in (0..values.len()).filter(|&point| !values[point].is_nan()) {
            let place = places.row(point);
            let node: Vec<_> =
                place.iter().zip(cells.shape()).map(|(p, n)| (p.round() as usize).min(n - 1)).collect();
            cells[node.as_slice()].push(point);
        }
        Self { places, values, cells }
    }

    /// The samples within `radius` steps of a node and their distances, the nearest first.
    fn within(&self, node: &[f64], radius: f64) -> Vec<(f64, usize)> {
        let ring = (radius + 1.0) as usize;
        let nearby = self.cells.slice_each_axis(|along| {
            let centre = node[along.axis.index()].round() as usize;
            (centre.saturating_sub(ring)..along.len.min(centre + ring + 1)).into()
        });
        let distance = |point: usize| {
            self.places.row(point).iter().zip(node).map(|(p, &n)| (p - n).powi(2)).sum::<f64>().sqrt()
        };
        let mut found: Vec<_> = nearby.iter().flatten().map(|&point| (distance(point), point)).collect();
        found.retain(|&(distance, _)| distance <= radius);
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found
    }

    /// The value at a place, from the narrowest window whose samples settle the polynomial, and what it
    /// multiplies the variance of their noise by.
    fn fit(&self, node: &[f64], powers: &[IxDyn], without: Option<usize>) -> Option<(f64, f64)> {
        let near = NEAR[node.len() - 2];
        self.within(node, near).first()?;
        let radii = std::iter::successors(Some(1.5 * near), |radius| Some(1.25 * radius));
        radii.take_while(|&radius| radius <= REACH * near).find_map(|radius| {
            let mut window = self.within(node, radius);
            window.retain(|&(_, point)| Some(point) != without);
            (window.len() >= REDUNDANCY * powers.len()).then_some(())?;
            let weights = self.weights(node, &window, radius, powers)?;
            let value =
                window.iter().zip(&weights).map(|(&(_, point), weight)| weight * self.values[point]).sum();
            Some((value, weights.iter().map(|weight| weight * weight).sum()))
        })
    }

    /// The weights of the window's samples in the fit's value at the node, unless their gain is too large.
    fn weights(
        &self,
        node: &[f64],
        window: &[(f64, usize)],
        radius: f64,
        powers: &[IxDyn],
    ) -> Option<Vec<f64>> {
        let taper: Vec<f64> = window.iter().map(|(distance, _)| 1.05 - (distance / radius).powi(2)).collect();
        let mut columns = Array2::from_shape_fn((powers.len(), window.len()), |(term, sample)| {
            let place = self.places.row(window[sample].1);
            let factor = |axis: usize| ((place[axis] - node[axis]) / radius).powi(powers[term][axis] as i32);
            taper[sample] * (0..node.len()).map(factor).product::<f64>()
        });
        // Only the constant, which comes first, is not zero at the node.
        let mut at_node = Array1::zeros(powers.len());
        at_node[0] = 1.0;
        let weights = crate::local_fit::weights(&mut columns, &mut at_node)?;
        let weights: Vec<f64> = weights.iter().zip(&taper).map(|(weight, taper)| weight * taper).collect();
        (weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt() <= LARGEST_GAIN).then_some(weights)
    }
}
