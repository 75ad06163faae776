//! Problems with known equations, among them the four of the paper's Table 8.

use epde_core::{
    Equation, Fitness, Symbols, TokenFamily,
    evolution::{Outcome, SearchError, Settings, System, search},
    families,
};
use epde_data::{Dataset, GridRun};
use epde_diff::Chebyshev;

pub struct Case {
    pub symbols: Symbols,
    pub runs: Vec<GridRun>,
    pub families: Vec<Box<dyn TokenFamily>>,
    truth: Vec<Equation>,
}

impl Case {
    /// A case with the paper's families.
    pub fn new(data: &Dataset, truth: &[&str]) -> Self {
        let symbols = Symbols::of(data);
        Self {
            runs: data.runs().iter().map(|run| run.as_grid().unwrap().clone()).collect(),
            families: families::paper(&symbols),
            truth: truth.iter().map(|text| symbols.parse_equation(text).unwrap()).collect(),
            symbols,
        }
    }

    pub fn search(&self, settings: &Settings, fitness: Option<&dyn Fitness>) -> Result<Outcome, SearchError> {
        let families: Vec<_> = self.families.iter().map(Box::as_ref).collect();
        search(&self.symbols, &self.runs, &Chebyshev::default(), &families, fitness, settings, &mut ())
    }

    /// Whether the system has exactly the true terms, with coefficients and constants within 5%.
    pub fn is_truth(&self, system: &System) -> bool {
        let close = |found: f64, wanted: f64| (found / wanted - 1.0).abs() < 0.05;
        system.equations.iter().map(|rated| &rated.equation).zip(&self.truth).all(|(found, truth)| {
            let is_found = |(b, wanted): &(f64, epde_core::Term)| {
                found.rhs.iter().any(|(a, term)| {
                    let constants = term.constants().into_iter().zip(wanted.constants());
                    let same_shape = term.with_constants(&wanted.constants()) == *wanted;
                    same_shape && constants.chain([(*a, *b)]).all(|(a, b)| close(a, b))
                })
            };
            found.lhs == truth.lhs && found.rhs.len() == truth.rhs.len() && truth.rhs.iter().all(is_found)
        })
    }

    /// Over these seeds, how often the truth is among the front's first 20 members, and how often it is
    /// the one recommended.
    pub fn successes(&self, settings: &Settings, seeds: u64) -> (u64, u64) {
        (0..seeds).fold((0, 0), |(listed, recommended), seed| {
            let outcome = self.search(&Settings { seed, ..settings.clone() }, None).unwrap();
            let on_front = outcome.front.iter().take(20).any(|system| self.is_truth(system));
            (listed + u64::from(on_front), recommended + u64::from(self.is_truth(outcome.model())))
        })
    }
}

/// A case's own column of Table 8, and how many of its first times the paper's scripts train on.
pub fn table8(name: &str) -> (Settings, usize) {
    let (population, epochs, max_factors, max_terms, sparsity, times) = match name {
        "burgers" => (8, 65, 2, 5, 1e-9..=1.0, 51),
        "kdv" => (8, 55, 2, 6, 1e-9..=1.0, 200),
        "van-der-pol" => (12, 85, 4, 6, 1e-12..=1e-4, 320),
        "lotka-volterra" => (12, 85, 2, 5, 1e-12..=1e-4, 150),
        _ => panic!("Table 8 has no case {name}"),
    };
    (Settings { population, epochs, max_factors, max_terms, sparsity, ..Settings::default() }, times)
}
