//! The beam against exhaustive search, on the whitened columns of real problems.

use epde_core::families::{Functions, Products};
use epde_core::observations::observe;
use epde_core::{Jet, Model, Pool, Reach, Scorer, Summary, Symbols};
use epde_data::NoiseKind;
use epde_diff::Orders;
use epde_linalg::gram;
use epde_weak::Whitened;
use ndarray::{Array1, Array2};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::subsets::{DEPENDENT, Offer, Subsets};

const COLUMNS: usize = 42;
const LONGEST: usize = 5;
/// About what a term costs in χ².
const PRICE: f64 = 12.0;

/// The least residual of any subset of each size, by enumeration with a growing orthogonal basis.
struct Exhaustive {
    gram: Array2<f64>,
    least: [f64; LONGEST + 1],
}

impl Exhaustive {
    fn visit(
        &mut self,
        basis: &mut Vec<Vec<f64>>,
        first: usize,
        correlations: &[f64],
        outside: &[f64],
        residual: f64,
    ) {
        for j in (first..COLUMNS).filter(|&j| outside[j] > DEPENDENT) {
            let left = residual - correlations[j].powi(2) / outside[j];
            self.least[basis.len() + 1] = self.least[basis.len() + 1].min(left);
            if basis.len() + 1 < LONGEST {
                let entry =
                    |k: usize| self.gram[[j, k]] - basis.iter().map(|row| row[j] * row[k]).sum::<f64>();
                let row: Vec<f64> = (0..COLUMNS).map(|k| entry(k) / outside[j].sqrt()).collect();
                let next: Vec<f64> = (0..COLUMNS)
                    .map(|k| correlations[k] - row[k] * correlations[j] / outside[j].sqrt())
                    .collect();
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
    let symbols = Symbols::of(&data);
    let products =
        Products { orders: Orders::along(0, 2).with(1, if symbols.axes.len() > 1 { 4 } else { 0 }) };
    let runs: Vec<_> = data.runs().iter().map(|run| run.as_grid().unwrap().clone()).collect();
    let (runs, _) = observe(&runs, symbols.fields, &[], true).unwrap();
    let scorer = Whitened::new(&runs, products.orders, None, &[]).unwrap();
    let truth = symbols.parse_equation(problem.truth[seed as usize % problem.truth.len()]).unwrap();
    let lead: Jet = truth.lhs.as_jet().unwrap();
    let mut pool = Pool::new(&symbols, &[&products, &Functions], &[], &[])
        .unwrap()
        .terms(lead, Reach::Wide, &Summary::new(&runs))
        .unwrap();
    pool.sort_by(|a, b| a.complexity().total_cmp(&b.complexity()));
    pool.sort_by_key(|term| (truth.rhs.iter().all(|(_, own)| own != term), term.constants().len()));
    let metric = scorer.linearise(&Model::free(vec![truth.clone()])).unwrap().remove(0);
    let (mut design, target) = metric.regression(&truth.lhs, &pool[..COLUMNS]);
    design.normalize();
    (design.matrix(target.len()), target)
}

/// A target made of five of the columns, and noise.
fn planted(unit: &Array2<f64>, seed: u64) -> Vec<f64> {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut weights = Array1::zeros(COLUMNS);
    for column in rand::seq::index::sample(&mut rng, COLUMNS, LONGEST) {
        weights[column] = rng.random_range(100.0..1000.0) * if rng.random() { 1.0 } else { -1.0 };
    }
    unit.dot(&weights).iter().map(|value| value + rng.sample::<f64, _>(StandardNormal)).collect()
}

/// Each seed is tried with the problem's own left-hand side, and with a planted one.
#[test]
fn picks_what_exhaustive_search_picks() {
    let problems = ["hopf", "rayleigh", "lorenz-stenflo", "brusselator", "schnakenberg"];
    let mut matches = [0, 0];
    for (name, seed) in problems.iter().cycle().zip(0..100) {
        let (unit, own) = regression(name, seed);
        for (target, matches) in [own, planted(&unit, seed)].into_iter().zip(&mut matches) {
            let energy = epde_linalg::dot(&target, &target);
            let mut exhaustive = Exhaustive { gram: gram(unit.view()), least: [energy; LONGEST + 1] };
            exhaustive.visit(
                &mut Vec::new(),
                0,
                &unit.t().dot(&ndarray::aview1(&target)).to_vec(),
                &[1.0; COLUMNS],
                energy,
            );

            let offers: Vec<Offer> = (0..COLUMNS).map(|family| Offer { price: PRICE, family }).collect();
            let mut beam = Subsets::new(unit.clone().into(), &target, &offers, 1.0);
            let best = beam.search(0, 8, || false);
            let least = |residual: &dyn Fn(usize) -> f64| {
                (1..=LONGEST).map(|size| residual(size) + PRICE * size as f64).fold(f64::INFINITY, f64::min)
            };
            *matches += usize::from(
                least(&|size| best[size][0].residual) <= least(&|size| exhaustive.least[size]) + 1e-3,
            );
        }
    }
    assert!(matches.iter().all(|&count| count >= 99), "{matches:?} of 100");
}
