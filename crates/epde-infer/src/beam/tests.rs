//! The beam against exhaustive search, on the whitened columns of real problems.

use epde_core::{Jet, Symbols};
use epde_data::NoiseKind;
use epde_diff::Orders;
use epde_linalg::gram;
use ndarray::{Array1, Array2};

use super::{Beam, Offer, products, unit_columns};
use crate::observed::observe;
use crate::pool::Reach;
use crate::search::Search;
use crate::Options;

const COLUMNS: usize = 42;
const LONGEST: usize = 5;

/// The least residual of any subset of each size, by enumeration with a growing orthogonal basis.
struct Exhaustive {
    gram: Array2<f64>,
    least: [f64; LONGEST + 1],
}

impl Exhaustive {
    fn visit(&mut self, basis: &mut Vec<Vec<f64>>, first: usize, correlations: &[f64], outside: &[f64], residual: f64) {
        for j in (first..COLUMNS).filter(|&j| outside[j] > super::DEPENDENT) {
            let left = residual - correlations[j].powi(2) / outside[j];
            self.least[basis.len() + 1] = self.least[basis.len() + 1].min(left);
            if basis.len() + 1 < LONGEST {
                let entry = |k: usize| self.gram[[j, k]] - basis.iter().map(|row| row[j] * row[k]).sum::<f64>();
                let row: Vec<f64> = (0..COLUMNS).map(|k| entry(k) / outside[j].sqrt()).collect();
                let next: Vec<f64> = (0..COLUMNS).map(|k| correlations[k] - row[k] * correlations[j] / outside[j].sqrt()).collect();
                let rest: Vec<f64> = (0..COLUMNS).map(|k| outside[k] - row[k] * row[k]).collect();
                basis.push(row);
                self.visit(basis, j + 1, &next, &rest, left);
                basis.pop();
            }
        }
    }
}

/// The first terms of the wide pool that have no inner constants, whitened for the true equation.
fn regression(name: &str, seed: u64) -> (Array2<f64>, Vec<f64>) {
    let problem = epde_catalogue::by_name(name).unwrap();
    let data = problem.dataset().with_noise(NoiseKind::Rms, [0.01, 0.05, 0.2][seed as usize % 3], seed);
    let (symbols, options) = (Symbols::of(&data), Options::default());
    let runs: Vec<_> = data.runs().iter().map(|run| run.as_grid().unwrap().clone()).collect();
    let (runs, _) = observe(&runs, true).unwrap();
    let mut search = Search::new(&symbols, &runs, Orders([2, 4, 0, 0]), &options, &()).unwrap();
    let truth = symbols.parse_equation(problem.truth[seed as usize % problem.truth.len()]).unwrap();
    let lead: Jet = truth.lhs.as_jet().unwrap();
    let mut pool = search.pools.terms(&mut search.library.weak, lead, Reach::Wide);
    pool.sort_by(|a, b| a.complexity().total_cmp(&b.complexity()));
    pool.sort_by_key(|term| (truth.rhs.iter().all(|(_, own)| own != term), term.constants().len()));
    let ids = search.library.intern(&pool[..COLUMNS]).unwrap();
    let (metric, lead) = (search.library.metric(&truth).unwrap().unwrap(), search.library.guess(&truth).unwrap().lead);
    (search.library.design(&metric, &ids), metric.apply(search.library.column(lead)))
}

#[test]
fn matches_exhaustive_search_at_the_true_size() {
    let problems = [("hopf", 4), ("rayleigh", 3), ("lorenz-stenflo", 3), ("brusselator", 3), ("schnakenberg", 4)];
    let (mut at_true_size, mut at_any_size, mut total) = (0, 0, 0);
    for (&(name, size), seed) in problems.iter().cycle().zip(0..100) {
        let (design, target) = regression(name, seed);
        let (unit, energy) = (unit_columns(design.clone()), epde_linalg::dot(&target, &target));
        let mut exhaustive = Exhaustive { gram: gram(unit.view()), least: [energy; LONGEST + 1] };
        exhaustive.visit(&mut Vec::new(), 0, &products(&unit, Array1::from(target.clone()).view()), &[1.0; COLUMNS], energy);

        let offers: Vec<Offer> = (0..COLUMNS).map(|family| Offer { price: 0.0, family }).collect();
        let mut beam = Beam::new(design, &target, &offers, 1.0);
        let best = beam.search(0, 8);
        let matches = |size: usize| best[size][0].residual <= exhaustive.least[size] * (1.0 + 1e-6);
        at_true_size += usize::from(matches(size));
        at_any_size += usize::from((1..=LONGEST).all(matches));
        total += 1;
    }
    println!("{at_true_size} {at_any_size} {total}");
    assert!(at_any_size >= 99, "{at_any_size} of {total}");
}
