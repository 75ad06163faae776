//! Shares [`AxisOperator::apply`] among threads, in pieces that depend on the arrays alone.

use epde_data::arrays::GRAIN;
use ndarray::{ArrayView2, ArrayViewMut2, Axis};
use rayon::prelude::*;

use super::{AxisOperator, kernel};

/// The values in a piece, which stay in the cache.
const PIECE: usize = 2 * GRAIN;
/// A piece holds a multiple of this many lines, which fills the kernel's tiles.
const LINES: usize = 48;

/// Writes the image of `input`, seen as `(outer, inputs, inner)`, to `output`. Neither is empty.
pub(super) fn apply(operator: &AxisOperator, input: &[f64], output: &mut [f64], inner: usize) {
    let (inputs, rows) = (operator.inputs, operator.rows());
    let lines = (PIECE / inputs.max(rows)).max(1).next_multiple_of(LINES);
    if input.len() / inputs < 4 * lines {
        kernel::apply(operator, input, output, inner);
    } else if input.len() > inputs * inner {
        let slabs = lines.div_ceil(inner);
        let pieces =
            input.par_chunks(slabs * inputs * inner).zip(output.par_chunks_mut(slabs * rows * inner));
        pieces.for_each(|(input, output)| kernel::apply(operator, input, output, inner));
    } else {
        let input = ArrayView2::from_shape((inputs, inner), input).expect("one slab");
        let mut output = ArrayViewMut2::from_shape((rows, inner), output).expect("one slab");
        let strips = input.axis_chunks_iter(Axis(1), lines).zip(output.axis_chunks_iter_mut(Axis(1), lines));
        strips.collect::<Vec<_>>().into_par_iter().for_each_init(Strip::default, |strip, (input, output)| {
            strip.apply(operator, input, output);
        });
    }
}

/// Contiguous copies of some columns of a slab, and of their image.
#[derive(Default)]
struct Strip {
    input: Vec<f64>,
    output: Vec<f64>,
}

impl Strip {
    fn apply(&mut self, operator: &AxisOperator, input: ArrayView2<f64>, mut output: ArrayViewMut2<f64>) {
        self.input.clear();
        input.rows().into_iter().filter_map(|row| row.to_slice()).for_each(|row| self.input.extend(row));
        self.output.resize(output.len(), 0.0);
        kernel::apply(operator, &self.input, &mut self.output, input.ncols());
        let image = ArrayView2::from_shape(output.dim(), &self.output).expect("the image's shape");
        output.assign(&image);
    }
}
