//! Whitened columns, in panels that threads can share.

use epde_data::arrays::GRAIN;
use epde_linalg::{BandedCholesky, axpy};
use ndarray::{Array1, Array2, ArrayView1, Axis};
use rayon::prelude::*;

/// The fewest and the most columns in a panel, unless the columns are too short to share.
const WIDTHS: (usize, usize) = (8, 64);
/// The panels that long columns are cut into, if the widths allow it.
const PANELS: usize = 4;

/// Columns of one length. Each panel is row-major, and all but the last are equally wide.
pub struct Design {
    panels: Vec<Array2<f64>>,
}

impl From<Array2<f64>> for Design {
    fn from(matrix: Array2<f64>) -> Self {
        Self { panels: vec![epde_data::arrays::standard(matrix)] }
    }
}

impl Design {
    /// These columns, in the metric of a covariance with this factor.
    pub fn whitened(columns: &[&[f64]], factor: &BandedCholesky) -> Self {
        let width = match columns.len() * factor.size() {
            size if size < 2 * GRAIN => columns.len().max(1),
            _ => (columns.len() / PANELS).next_multiple_of(WIDTHS.0).clamp(WIDTHS.0, WIDTHS.1),
        };
        let panel = |columns: &[&[f64]]| {
            let mut values = vec![0.0; factor.size() * columns.len()];
            for (i, row) in values.chunks_exact_mut(columns.len()).enumerate() {
                row.iter_mut().zip(columns).for_each(|(entry, column)| *entry = column[i]);
            }
            factor.forward_rows(&mut values, columns.len());
            Array2::from_shape_vec((factor.size(), columns.len()), values).expect("a row of each column")
        };
        Self { panels: columns.par_chunks(width).map(panel).collect() }
    }

    /// The columns, which have so many rows, as one matrix.
    pub fn matrix(&self, rows: usize) -> Array2<f64> {
        let panels: Vec<_> = self.panels.iter().map(|panel| panel.view()).collect();
        ndarray::concatenate(Axis(1), &panels)
            .map_or_else(|_| Array2::zeros((rows, 0)), epde_data::arrays::standard)
    }

    /// One column.
    pub fn column(&self, j: usize) -> ArrayView1<'_, f64> {
        let width = self.panels[0].ncols();
        self.panels[j / width].column(j % width)
    }

    /// Scales each column to unit length. One that is not finite becomes zero.
    pub fn normalize(&mut self) {
        self.panels.par_iter_mut().for_each(|panel| {
            let mut energies = Array1::<f64>::zeros(panel.ncols());
            panel
                .rows()
                .into_iter()
                .for_each(|row| energies.zip_mut_with(&row, |energy, x| *energy += x * x));
            let scales = energies.mapv(|energy| if energy.is_normal() { energy.sqrt().recip() } else { 0.0 });
            panel.zip_mut_with(&scales, |x, &scale| *x = if scale == 0.0 { 0.0 } else { *x * scale });
        });
    }

    /// The inner product of each column with a vector.
    pub fn products(&self, vector: ArrayView1<f64>) -> Vec<f64> {
        let vector = vector.to_vec();
        let of_panel = |panel: &Array2<f64>| {
            let mut sums = vec![0.0; panel.ncols()];
            let rows = panel.as_slice().expect("a panel is row-major").chunks_exact(sums.len().max(1));
            rows.zip(&vector).for_each(|(row, &weight)| axpy(weight, row, &mut sums));
            sums
        };
        self.panels.par_iter().map(of_panel).collect::<Vec<_>>().concat()
    }
}
