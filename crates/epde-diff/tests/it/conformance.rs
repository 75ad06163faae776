//! What every differentiator must do. A back end joins the suite with one line at the top.

use epde_diff::{Chebyshev, DiffError, Differentiator, FiniteDifference, Orders, Spectral, Spline};
use ndarray::ArrayD;

use crate::support::{derive, error, even, grid, sample, uneven, wave, wave_error};

/// Runs every check on a back end. `degree` is that of the polynomials which it differentiates exactly,
/// and `rate` gives, for the order of a derivative, the power of the step at which its error falls.
/// A back end that is trained has neither a step nor exact cases, and claims a relative L2 `error` instead.
macro_rules! conforms {
    ($name:ident, $method:expr, degree: $degree:expr, rate: $rate:expr) => {
        conforms!(@all $name, Claims { method: &$method, degree: $degree, rate: $rate, least_error: 0.0, error };
            converges_at_its_rate);
    };
    ($name:ident, $method:expr, error: $error:expr) => {
        conforms!(@all $name, Claims { method: &$method, degree: 2, rate: |_| 0, least_error: $error, error: crate::ann::distance };);
    };
    (@all $name:ident, $claims:expr; $($check:ident)?) => {
        conforms!(@tests $name, $claims; $($check,)? is_exact_on_polynomials, takes_mixed_derivatives, ignores_units,
            ignores_memory_layout, keeps_missing_samples_local, refuses_too_few_samples, refuses_other_shapes);
    };
    (@tests $name:ident, $claims:expr; $($check:ident),*) => {
        mod $name {
            use super::*;
            $(#[test] fn $check() { super::$check($claims) })*
        }
    };
}

conforms!(differences, FiniteDifference::default(), degree: 4, rate: |_| 4);
conforms!(differences_3, FiniteDifference { accuracy: 3 }, degree: 3, rate: |_| 3);
conforms!(differences_6, FiniteDifference { accuracy: 6 }, degree: 6, rate: |_| 6);
conforms!(chebyshev, Chebyshev::default(), degree: 6, rate: |order| 7 - order);
conforms!(chebyshev_even_window, Chebyshev { window: 12, degree: 7, ..Chebyshev::default() }, degree: 7, rate: |order| 8 - order);
conforms!(spectral, Spectral::default(), degree: 6, rate: |order| 7 - order);
// The spline stops growing once it fits to seven digits, which the finer grid of the check reaches.
conforms!(spline, Spline, degree: 7, rate: |_| 2);
#[cfg(feature = "neural")]
conforms!(ann, epde_diff::Ann { max_width: 12, ..Default::default() }, error: 0.1);

struct Claims<'a> {
    method: &'a dyn Differentiator,
    degree: i32,
    rate: fn(i32) -> i32,
    /// No check asks for a smaller error than this.
    least_error: f64,
    error: fn(&ArrayD<f64>, &ArrayD<f64>) -> f64,
}

fn is_exact_on_polynomials(Claims { method, degree, least_error, error, .. }: Claims) {
    for grid in [grid([even(25)]), grid([uneven(25)])] {
        let exact = |order: i32| {
            let factor: i32 = (degree - order + 1..=degree).product();
            sample(&grid, |x| f64::from(factor) * (x[0] - 0.3).powi(degree - order))
        };
        for order in 0..=degree.min(4) {
            let found = derive(method, &grid, &exact(0), Orders::along(0, order as u8));
            let error = error(&found, &exact(order));
            assert!(error < least_error.max(1e-7), "order {order}: error {error:e}");
        }
    }
}

fn converges_at_its_rate(Claims { method, rate, .. }: Claims) {
    for spacing in [even, uneven] {
        for order in 1..=3 {
            let error = |count| wave_error(method, &grid([spacing(count)]), &[14.0], Orders::along(0, order));
            let observed = (error(41) / error(161)).log2() / 2.0;
            assert!(observed > f64::from(rate(order.into())) - 0.6, "order {order}: rate {observed}");
        }
    }
}

fn takes_mixed_derivatives(Claims { method, least_error, error, .. }: Claims) {
    let grid = grid([even(17), uneven(14), even(13), uneven(19)]);
    let k = [1.1, -0.7, 0.9, 1.3];
    let values = wave(&grid, &k, Orders::NONE);
    let derivatives = method.fit(&grid, values.view()).unwrap();
    for orders in [[1, 1, 0, 0], [0, 2, 0, 1], [1, 0, 2, 0], [1, 1, 1, 1]].map(Orders) {
        let error = error(&derivatives.derivative(orders).unwrap(), &wave(&grid, &k, orders));
        assert!(error < least_error.max(2e-3), "{orders:?}: error {error:e}");
    }
}

fn ignores_units(Claims { method, least_error, .. }: Claims) {
    let (plain, orders) = (grid([uneven(40)]), Orders::along(0, 2));
    let values = wave(&plain, &[9.0], Orders::NONE);
    let expected = derive(method, &plain, &values, orders);
    for (length, size) in [(1e-9, 1e6), (1e7, 1e-12)] {
        let scaled = grid([uneven(40).iter().map(|x| (x + 5.0) * length).collect()]);
        let found = derive(method, &scaled, &(&values * size), orders) * (length * length / size);
        assert!(error(&found, &expected) < least_error.max(1e-6), "lengths of {length}");
    }
}

fn ignores_memory_layout(Claims { method, .. }: Claims) {
    let grid = grid([even(20), even(31)]);
    let values = wave(&grid, &[2.0, 3.0], Orders::NONE);
    let by_column = values.t().as_standard_layout().into_owned().reversed_axes();
    for orders in [Orders::NONE, Orders([1, 2, 0, 0])] {
        let found = derive(method, &grid, &by_column, orders);
        assert!(found.is_standard_layout());
        assert!(error(&found, &derive(method, &grid, &values, orders)) < 1e-9);
    }
}

fn keeps_missing_samples_local(Claims { method, least_error, .. }: Claims) {
    let (grid, k, orders) = (grid([even(60), even(50)]), [2.0, 3.0], Orders([1, 1, 0, 0]));
    let mut values = wave(&grid, &k, Orders::NONE);
    values[[30, 20]] = f64::NAN;
    let errors = derive(method, &grid, &values, orders) - wave(&grid, &k, orders);
    for (index, error) in errors.indexed_iter() {
        let near = index[0].abs_diff(30) <= 12 && index[1].abs_diff(20) <= 12;
        assert!(
            error.abs() < (least_error * k[0] * k[1]).max(1e-2) || (near && error.is_nan()),
            "{index:?}: error {error}"
        );
    }
}

fn refuses_too_few_samples(Claims { method, .. }: Claims) {
    for count in 0..=3 {
        let grid = grid([even(4)[..count].to_vec()]);
        let values = wave(&grid, &[1.0], Orders::NONE);
        let result = method.fit(&grid, values.view()).and_then(|fit| fit.derivative(Orders::along(0, 3)));
        assert!(
            matches!(result, Err(DiffError::TooFewSamples { found, .. }) if found == count),
            "{result:?}"
        );
    }
}

fn refuses_other_shapes(Claims { method, .. }: Claims) {
    let (grid, longer) = (grid([even(30)]), grid([even(31)]));
    let values = wave(&grid, &[1.0], Orders::NONE);
    assert!(matches!(method.fit(&longer, values.view()), Err(DiffError::ShapeMismatch { .. })));
    let result = method.fit(&grid, values.view()).unwrap().derivative(Orders::along(1, 1));
    assert!(matches!(result, Err(DiffError::NoSuchAxis { axis: 1, axes: 1 })));
}
