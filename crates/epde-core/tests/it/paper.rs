//! The four experiments of the paper's Table 8.

use epde_core::{
    Discrepancy, Fitness, Fitted,
    evolution::{Settings, System},
};
use epde_data::Axis;

use crate::cases::{Case, table8};

fn case(name: &str) -> (Case, Settings) {
    let (problem, (settings, times)) = (epde_catalogue::by_name(name).unwrap(), table8(name));
    (Case::new(&problem.dataset().window(Axis::T, 0..times).unwrap(), problem.truth), settings)
}

fn check(name: &str) {
    let (case, settings) = case(name);
    let (listed, recommended) = case.successes(&settings, 20);
    assert!(listed >= 19 && recommended >= 19, "on the front {listed}, recommended {recommended}");
}

#[test]
fn burgers() {
    check("burgers");
}

#[test]
fn kdv() {
    check("kdv");
}

#[test]
fn van_der_pol() {
    check("van-der-pol");
}

#[test]
fn lotka_volterra() {
    check("lotka-volterra");
}

#[test]
fn neither_threads_nor_memory_change_the_result() {
    let (case, settings) = case("kdv");
    let on = |threads, memory_budget| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            case.search(&Settings { epochs: 4, memory_budget, ..settings.clone() }, None).unwrap()
        })
    };
    let (single, starved) = (on(1, 1 << 30), on(2, 0));
    assert_eq!(single, on(2, 1 << 30));
    assert_eq!(single, on(8, 1 << 30));
    assert_eq!(single.front, starved.front);
    assert_eq!(single.cache.columns, single.cache.terms);
    assert!(starved.cache.columns > single.cache.columns);
}

#[test]
fn the_front_is_sorted_and_undominated_and_the_budget_is_kept() {
    let (case, settings) = case("van-der-pol");
    let outcome = case.search(&settings, None).unwrap();
    assert_eq!(outcome.evaluations, 12 + 85 * 12 * 2);
    assert!(outcome.front.len() > 2 && outcome.model().explained() > 0.999_999);
    for pair in outcome.front.windows(2) {
        let [simpler, better] = [&pair[0].equations[0], &pair[1].equations[0]];
        assert!(simpler.complexity < better.complexity && simpler.quality > better.quality);
    }
}

/// The discrepancy, without the promise that it is separable.
struct Coupled;

impl Fitness for Coupled {
    fn name(&self) -> &str {
        "coupled"
    }

    fn score(&self, system: &[Fitted]) -> Vec<f64> {
        assert_eq!(system.len(), 2);
        Discrepancy.score(system)
    }
}

#[test]
fn a_fitness_that_is_not_separable_judges_whole_systems() {
    let (case, settings) = case("lotka-volterra");
    let outcome = case.search(&settings, Some(&Coupled)).unwrap();
    let objectives =
        |system: &System| system.equations.iter().flat_map(|e| [e.quality, e.complexity]).collect();
    let front: Vec<Vec<f64>> = outcome.front.iter().map(objectives).collect();
    assert!(front.iter().all(|a| a.len() == 4 && front.iter().all(|b| !epde_moea::dominates(a, b))));
    assert!(outcome.front.is_sorted_by_key(System::complexity));
    assert!(outcome.model().explained() > 0.999);
}
