//! The cache, and the paper's weight.

use std::sync::atomic::{AtomicUsize, Ordering};

use epde_core::{Columns, Jet, Projection, Samples, Symbols, Term, Weighted};
use epde_data::{Axis, Grid, GridRun};
use epde_diff::Chebyshev;
use ndarray::{Array2, array};

/// Projects `u^n` to `[1, 2^n]`, and counts its calls.
#[derive(Default)]
struct Powers(AtomicUsize);

impl Projection for Powers {
    fn rows(&self) -> usize {
        2
    }

    fn column(&self, term: &Term) -> Vec<f64> {
        self.0.fetch_add(1, Ordering::Relaxed);
        [1.0, 2.0].map(|u| term.expr().evaluate(&|_| u)).into()
    }
}

#[test]
fn work_is_done_once_and_eviction_changes_no_value() {
    for (budget, calls) in [(1000, 3), (0, 4)] {
        let projection = Powers::default();
        let columns = Columns::new(&projection as &dyn Projection, budget);
        let terms = [1, 2, 3].map(|n| Term::from(Jet::of(0)).pow(n));
        let [a, b, c] = terms.each_ref();
        assert_eq!(columns.gram(&[a, b]), array![[5.0, 9.0], [9.0, 17.0]]);
        assert_eq!(columns.gram(&[c, b]), array![[65.0, 33.0], [33.0, 17.0]]);
        assert_eq!(columns.gram(&[b, a]), array![[17.0, 9.0], [9.0, 5.0]]);
        assert_eq!(
            columns.of(&[a, c, a]),
            [[1.0, 2.0], [1.0, 8.0], [1.0, 2.0]].map(|column| column.to_vec().into())
        );
        assert_eq!((projection.0.load(Ordering::Relaxed), columns.counts().products), (calls, 5));
    }
}

#[test]
fn the_weight_is_a_product_of_parabolas_and_skips_gaps() {
    let axis = |n: u8| (0..n).map(f64::from).collect();
    let mut u = Array2::from_elem((9, 13), 3.0);
    u[[4, 3]] = f64::NAN;
    let run = GridRun { grid: Grid::new(vec![axis(9), axis(13)]).unwrap(), values: vec![u.into_dyn()] };
    let weighted = Weighted::new(&[run.clone(), run], &[Jet::of(0)], &Chebyshev::default(), 2, &[]).unwrap();
    assert_eq!((weighted.rows(), weighted.rows_used()), (2 * 5 * 9, 2 * (5 * 9 - 1)));

    let points = (2..7).flat_map(|t| (2..11).map(move |x| (f64::from(t), f64::from(x))));
    for (value, (t, x)) in weighted.column(&Jet::of(0).into()).into_iter().zip(points.cycle()) {
        let g = (1.0 - ((t - 4.0) / 3.0).powi(2)) * (1.0 - ((x - 6.0) / 5.0).powi(2));
        let expected = if (t, x) == (4.0, 3.0) { 0.0 } else { 3.0 * g.sqrt() };
        assert!((value - expected).abs() < 1e-14, "{value} at t = {t}, x = {x}");
    }
}

#[test]
fn long_columns_give_their_inner_products_without_being_stored() {
    let axis = |n: u32| (0..n).map(f64::from).collect();
    let u = Array2::from_shape_fn((301, 500), |(i, j)| (0.01 * (i * j) as f64).sin());
    let run = GridRun { grid: Grid::new(vec![axis(301), axis(500)]).unwrap(), values: vec![u.into_dyn()] };
    let weighted = Weighted::new(&[run.clone(), run], &[Jet::of(0)], &Chebyshev::default(), 2, &[]).unwrap();
    let symbols = Symbols { axes: vec![Axis::T, Axis::X], variables: vec!["u".into()], fields: 1 };
    let terms = ["1", "t*u", "x*u^2"].map(|text| symbols.parse_term(text).unwrap());
    let columns = Columns::new(&weighted as &dyn Projection, usize::MAX);
    let whole = terms.each_ref().map(|term| ndarray::Array1::from(weighted.column(term)));
    for ((i, j), product) in columns.gram(&terms.each_ref()).indexed_iter() {
        let scale = (whole[i].dot(&whole[i]) * whole[j].dot(&whole[j])).sqrt();
        assert!((product - whole[i].dot(&whole[j])).abs() < 1e-12 * scale);
    }
    assert_eq!(columns.counts().columns, 0);
}

#[test]
fn too_many_derivatives_are_refused_before_any_is_taken() {
    let grid = Grid::new(vec![(0..20_000).map(f64::from).collect(); 2]).unwrap();
    let jets = [1, 2, 3].map(|order| Jet::along(0, 0, order));
    let refusal = Samples::new(grid).fill(&jets, |_| unreachable!());
    assert!(refusal.unwrap_err().to_string().contains("past the limit"));
}
