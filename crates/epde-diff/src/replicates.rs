//! Several readings at one time.

use epde_data::{DataError, Grid, GridRun, ScatteredRun};
use ndarray::Array1;

/// The rows of a series that share a time, in order of time.
pub fn replicates(run: &ScatteredRun) -> Vec<Vec<usize>> {
    let time = |row: usize| run.points[[row, 0]];
    let mut rows: Vec<usize> = (0..run.points.nrows()).collect();
    rows.sort_by(|&a, &b| time(a).total_cmp(&time(b)));
    rows.chunk_by(|&a, &b| time(a) == time(b)).map(Vec::from).collect()
}

/// A series on its distinct times, with the mean of the readings at each.
pub(crate) fn replicate_means(run: &ScatteredRun) -> Result<GridRun, DataError> {
    let groups = replicates(run);
    let means = |values: &Array1<f64>| {
        let mean = |group: &Vec<usize>| {
            let present = group.iter().map(|&row| values[row]).filter(|y| !y.is_nan());
            present.clone().sum::<f64>() / present.count() as f64
        };
        Array1::from_iter(groups.iter().map(mean)).into_dyn()
    };
    let grid = Grid::new(vec![groups.iter().map(|group| run.points[[group[0], 0]]).collect()])?;
    Ok(GridRun { grid, values: run.values.iter().map(means).collect() })
}
