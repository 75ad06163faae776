//! The ZDT and DTLZ problems, against their known fronts.

use std::f64::consts::{FRAC_PI_2, PI};

use epde_moea::{Settings, dominates, optimize, simplex_weights};

use crate::real::{Real, zdt, zdt1};

fn front(
    variables: usize,
    population: usize,
    epochs: usize,
    function: impl Fn(&[f64]) -> Vec<f64>,
) -> Vec<Vec<f64>> {
    let settings = Settings { population, epochs, neighbours: 10, ..Settings::default() };
    let report = optimize(&mut Real { variables, function }, &settings, &mut ()).unwrap();
    report.front().iter().map(|member| member.objectives.clone()).collect()
}

/// The inverted generational distance: the mean distance from a true point to the nearest one found.
fn assert_igd(found: &[Vec<f64>], truth: &[Vec<f64>], most: f64) {
    let distance = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(x, y)| (x - y).powi(2)).sum::<f64>().sqrt();
    let nearest = |point: &Vec<f64>| found.iter().map(|f| distance(f, point)).fold(f64::INFINITY, f64::min);
    let igd = truth.iter().map(nearest).sum::<f64>() / truth.len() as f64;
    assert!(igd < most, "the IGD of {found:.2?} is {igd}");
}

fn check_zdt(function: impl Fn(&[f64]) -> Vec<f64>, most: f64) {
    let curve: Vec<_> = (0..=200).map(|i| function(&[f64::from(i) / 200.0, 0.0])).collect();
    let truth: Vec<_> = curve.iter().filter(|p| !curve.iter().any(|q| dominates(q, p))).cloned().collect();
    assert_igd(&front(10, 50, 200, function), &truth, most);
}

#[test]
fn zdt1_is_convex() {
    check_zdt(zdt1, 0.015);
}

#[test]
fn zdt2_is_concave() {
    check_zdt(|x| zdt(x, |f, g| 1.0 - (f / g).powi(2)), 0.015);
}

#[test]
fn zdt3_is_disconnected() {
    check_zdt(|x| zdt(x, |f, g| 1.0 - (f / g).sqrt() - f / g * (10.0 * PI * f).sin()), 0.04);
}

/// Objective `i` is the product of `kept` over the first positions, and `turned` of the next.
fn dtlz(position: &[f64], radius: f64, kept: fn(f64) -> f64, turned: fn(f64) -> f64) -> Vec<f64> {
    let objective = |i: usize| {
        radius
            * position[..i].iter().map(|&x| kept(x)).product::<f64>()
            * position.get(i).map_or(1.0, |&x| turned(x))
    };
    (0..=position.len()).map(objective).collect()
}

#[test]
fn dtlz1_has_many_local_fronts() {
    let function = |x: &[f64]| {
        let g: f64 = x[2..].iter().map(|x| 1.0 + (x - 0.5).powi(2) - (20.0 * PI * (x - 0.5)).cos()).sum();
        dtlz(&x[..2], 1.0 + 100.0 * g, |x| x, |x| 1.0 - x)
    };
    assert_igd(&front(7, 45, 1200, function), &simplex_weights(3, 45), 0.02);
}

#[test]
fn dtlz2_is_a_sphere_in_three_and_five_objectives() {
    for (objectives, population) in [(3, 45), (5, 70), (4, 12)] {
        let function = |x: &[f64]| {
            let (position, rest) = x.split_at(objectives - 1);
            let radius = 1.0 + rest.iter().map(|x| (x - 0.5).powi(2)).sum::<f64>();
            dtlz(position, radius, |x| (x * FRAC_PI_2).cos(), |x| (x * FRAC_PI_2).sin())
        };
        let on_sphere =
            |w: &Vec<f64>| w.iter().map(|x| x / w.iter().map(|y| y * y).sum::<f64>().sqrt()).collect();
        let truth: Vec<_> = simplex_weights(objectives, population).iter().map(on_sphere).collect();
        assert_igd(&front(objectives + 6, population, 300, function), &truth, 0.05);
    }
}

#[test]
fn units_do_not_matter() {
    let rescale = |f: Vec<f64>| vec![f[0] / 1024.0, f[1] * 4096.0];
    let plain: Vec<_> = front(5, 20, 30, zdt1).into_iter().map(rescale).collect();
    assert_eq!(plain, front(5, 20, 30, |x| rescale(zdt1(x))));
}
