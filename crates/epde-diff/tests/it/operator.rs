//! The SIMD kernels against the definition of the map.

use epde_diff::{AxisOperator, finite_difference_operator};
use ndarray::{ArrayD, Axis};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::support::{even, noise};

/// Shapes that between them take every path of the kernel, with and without a partial tile.
const SHAPES: [&[usize]; 11] = [
    &[9],
    &[301],
    &[2, 90],
    &[13, 77],
    &[64, 8],
    &[40, 3],
    &[50, 163],
    &[2, 60, 190],
    &[5, 33, 7],
    &[7, 11, 70],
    &[3, 9, 2, 17],
];

/// Rows of random spans, which may be empty, disjoint or out of order.
fn scattered_rows(inputs: usize, rng: &mut StdRng) -> AxisOperator {
    let rows = (0..rng.random_range(1..40)).map(|_| {
        let start = rng.random_range(0..inputs);
        (start, (0..rng.random_range(0..=inputs - start)).map(|_| rng.random_range(-1.0..1.0)).collect())
    });
    AxisOperator::from_rows(inputs, rows)
}

/// One stencil at every `stride`th input, with another in a stretch near the start.
fn repeated_rows(inputs: usize, stride: usize) -> AxisOperator {
    let weights = |start| if (5..8).contains(&start) { vec![0.5, 2.0] } else { vec![1.0, -3.0] };
    AxisOperator::from_rows(inputs, (0..inputs - 1).step_by(stride).map(|start| (start, weights(start))))
}

fn by_definition(operator: &AxisOperator, values: &ArrayD<f64>, axis: usize) -> ArrayD<f64> {
    let mut shape = values.shape().to_vec();
    shape[axis] = operator.rows();
    let mut result = ArrayD::zeros(shape);
    for (i, mut output) in result.axis_iter_mut(Axis(axis)).enumerate() {
        let (start, weights) = operator.row(i);
        for (j, &weight) in (start..).zip(weights) {
            output.scaled_add(weight, &values.index_axis(Axis(axis), j));
        }
    }
    result
}

#[test]
fn applies_its_rows_and_spreads_nan_no_further() {
    let mut rng = StdRng::seed_from_u64(1);
    for shape in SHAPES {
        let mut values = noise(shape, 2);
        values.as_slice_mut().unwrap()[shape.iter().product::<usize>() * 2 / 3] = f64::NAN;
        for (axis, &inputs) in shape.iter().enumerate() {
            let mut operators: Vec<_> = (0..5).map(|_| scattered_rows(inputs, &mut rng)).collect();
            operators.extend([repeated_rows(inputs, 1), repeated_rows(inputs, 2)]);
            operators.extend(finite_difference_operator(&even(inputs), 1, 6));
            operators.extend(finite_difference_operator(&even(inputs), 0, 1));
            operators
                .push(AxisOperator::from_rows(inputs, (0..inputs / 2).map(|i| (i, even(inputs / 2 + 1)))));
            for operator in operators {
                let (found, expected) =
                    (operator.apply(values.view(), axis), by_definition(&operator, &values, axis));
                assert_eq!(found.shape(), expected.shape());
                let agree = |(a, b): (&f64, &f64)| (a - b).abs() < 1e-10 || (a.is_nan() && b.is_nan());
                assert!(found.iter().zip(&expected).all(agree), "{shape:?}, axis {axis}");
            }
        }
    }
}

#[test]
fn the_transpose_is_the_adjoint() {
    let mut rng = StdRng::seed_from_u64(3);
    for seed in 0..20 {
        let operator = scattered_rows(23, &mut rng);
        let (x, y) = (noise(&[23], seed), noise(&[operator.rows()], seed + 100));
        let forward = (operator.apply(x.view(), 0) * &y).sum();
        let backward = (operator.transpose().apply(y.view(), 0) * &x).sum();
        assert!((forward - backward).abs() < 1e-12);
    }
}

#[test]
fn empty_arrays_keep_their_other_axes() {
    assert_eq!(repeated_rows(4, 1).apply(noise(&[0, 4], 0).view(), 1).shape(), [0, 3]);
    assert_eq!(AxisOperator::from_rows(4, []).apply(noise(&[4, 2], 0).view(), 0).shape(), [0, 2]);
}

#[test]
fn arrays_that_threads_share_give_the_same_as_their_lines() {
    let operator = AxisOperator::averaging(70, (0..23).map(|i| 3 * i..3 * i + 2), 1);
    for (shape, axis) in [([70, 90, 67], 0), ([90, 70, 67], 1), ([90, 67, 70], 2)] {
        let values = crate::support::noise(&shape, 0);
        let image = operator.apply(values.view(), axis);
        for (line, found) in
            values.lanes(ndarray::Axis(axis)).into_iter().zip(image.lanes(ndarray::Axis(axis)))
        {
            for (i, found) in found.iter().enumerate() {
                let mean = line.slice(ndarray::s![(3 * i).saturating_sub(1)..3 * i + 3]).mean().unwrap();
                assert!((found - mean).abs() < 1e-14);
            }
        }
    }
}
