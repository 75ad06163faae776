//! The answer does not depend on units, on the order of axes or columns, or on the threads.

use epde_core::{Symbols, Term};
use epde_data::{Dataset, Grid, GridRun, Run};

use crate::support::{assert_model, changed, discover, noisy, normals, runs};

/// What a term is multiplied by when fields and axes are.
fn scale_of(term: &Term, fields: &[f64], axes: &[f64]) -> f64 {
    let of = |jet: epde_core::Jet| {
        fields[jet.variable]
            / axes.iter().enumerate().map(|(a, s)| s.powi(jet.orders[a].into())).product::<f64>()
    };
    term.factors().iter().map(|factor| of(factor.token.as_jet().unwrap()).powi(factor.power)).product()
}

#[test]
fn units_rescale_the_coefficients_and_change_nothing_else() {
    for (seed, name) in (0..).zip(["van-der-pol", "brusselator", "rossler", "burgers", "kpz", "telegraph"]) {
        let (data, mut normal) = (noisy(name, 0.03, seed), normals(seed));
        let mut units = |count: usize| (0..count).map(|_| 10f64.powf(4.0 * normal())).collect::<Vec<f64>>();
        let (mut fields, axes) = (units(data.field_count()), units(data.axes().len()));
        // Its equations share a rate, which is one number only while the two species have one unit.
        if name == "brusselator" {
            fields[1] = fields[0];
        }
        let scaled = changed(&data, |run| {
            run.values.iter_mut().zip(&fields).for_each(|(values, unit)| *values *= *unit);
            let coordinates = axes
                .iter()
                .enumerate()
                .map(|(a, unit)| run.grid.coordinates(a).iter().map(|x| x * unit).collect());
            run.grid = Grid::new(coordinates.collect()).unwrap();
        });
        let (plain, other, symbols) = (discover(&data), discover(&scaled), Symbols::of(&data));
        let expected = plain.model.unwrap().equations.into_iter().map(|estimate| {
            let mut equation = estimate.equation;
            let lhs = scale_of(&equation.lhs, &fields, &axes);
            equation.rhs.iter_mut().for_each(|(b, term)| *b *= lhs / scale_of(term, &fields, &axes));
            symbols.equation_text(&equation)
        });
        let expected: Vec<String> = expected.collect();
        assert_model(&scaled, &other, &expected.iter().map(String::as_str).collect::<Vec<_>>(), 1e-5);
        assert_eq!(plain.verdict, other.verdict, "{name}");
    }
}

#[test]
fn the_order_of_columns_and_axes_does_not_matter() {
    for (seed, name) in (0..).zip(["competition", "shimizu-morioka", "schnakenberg", "membrane-2d"]) {
        let data = noisy(name, 0.02, seed);
        let reverse = |run: GridRun| {
            let grid = Grid::new(
                (0..run.grid.ndim()).rev().map(|axis| run.grid.coordinates(axis).to_vec()).collect(),
            );
            Run::Grid(GridRun {
                grid: grid.unwrap(),
                values: run.values.into_iter().rev().map(|v| v.reversed_axes()).collect(),
            })
        };
        let (axes, variables) = (data.axes().iter().rev().copied(), data.variables().iter().rev().cloned());
        let reversed =
            Dataset::new(axes.collect(), variables.collect(), runs(&data).into_iter().map(reverse).collect())
                .unwrap();
        let (plain, other, symbols) = (discover(&data), discover(&reversed), Symbols::of(&data));
        let texts: Vec<String> =
            plain.model.unwrap().equations.iter().map(|e| symbols.equation_text(&e.equation)).collect();
        assert_model(&reversed, &other, &texts.iter().rev().map(String::as_str).collect::<Vec<_>>(), 1e-5);
        assert_eq!(plain.verdict, other.verdict, "{name}");
    }
}

#[test]
fn threads_change_no_bit() {
    for name in ["forced-oscillator", "allen-cahn"] {
        let data = noisy(name, 0.05, 0);
        let on = |threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| discover(&data))
        };
        assert_eq!(on(1), on(5), "{name}");
    }
}
