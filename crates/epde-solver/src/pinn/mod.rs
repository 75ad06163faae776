//! Solving equations with physics-informed neural networks, as in Eq. 9 to 11 of the EPDE paper.
//!
//! [`Pinn::new`] fits a network to each variable of the data. [`Pinn::solve`] takes initial and boundary
//! conditions from those networks, and nothing from the interior. `docs/networks.md` describes the method.

mod balance;
mod conditions;
mod domain;
mod effort;
mod solve;

use epde_core::{Equation, Fitness, Fitted, Symbols};
use epde_data::{Axis, GridRun};
use epde_diff::{Ann, DiffError};
use epde_nn::Network;
use ndarray::ArrayD;

use self::balance::Balance;
use self::domain::Domain;
use self::effort::Effort;

/// However many runs share the solves, a search may ask for this many systems.
const FEWEST_SOLVES: usize = 8;
/// A solution is far from the data at this many times its residual.
const FAR: f64 = 100.0;

/// Why equations have no solution to compare with the data.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Unsolved {
    /// The equations do not belong to the data.
    #[error("give one equation for each field, in their order, on the data's own axes and variables")]
    Mismatch,
    /// No conditions settle a solution that depends continuously on them.
    #[error("the problem is ill-posed: {0}")]
    IllPosed(&'static str),
    /// Training ended with too large a residual.
    #[error("the network did not converge: its relative residual stayed at {0:.1e}")]
    NotConverged(f64),
}

/// A solver for equations on the domain of some data, and the [`Fitness`] of the paper's Eq. 9.
pub struct Pinn<S = fn() -> bool> {
    stopped: S,
    symbols: Symbols,
    domains: Vec<Domain>,
}

/// The solution of a system on one run.
#[derive(Clone, Debug)]
pub struct Solution {
    /// One for each field.
    pub networks: Vec<Network>,
    /// The largest relative residual of an equation or a condition, at points that training never saw.
    pub residual: f64,
}

impl Solution {
    /// The values of a field on a grid.
    pub fn field(&self, field: usize, grid: &epde_data::Grid) -> ArrayD<f64> {
        let values = self.networks[field].derivatives(Ann::nodes(grid).view(), &[[0; 4]]);
        values.into_shape_with_order(grid.shape()).expect("one value for each node")
    }
}

impl Pinn {
    /// Fits networks to the runs, which have the axes and variables of `symbols`.
    ///
    /// # Errors
    /// If a run does not match `symbols`, or has too few samples.
    pub fn new(symbols: &Symbols, runs: &[GridRun]) -> Result<Self, DiffError> {
        Self::until(symbols, runs, || false)
    }
}

impl<S: Fn() -> bool + Sync> Pinn<S> {
    /// As [`new`](Pinn::new), but all training ends once `stopped` says so.
    pub fn until(symbols: &Symbols, runs: &[GridRun], stopped: S) -> Result<Self, DiffError> {
        let fits = |run: &GridRun| {
            run.grid.ndim() == symbols.axes.len() && run.values.len() == symbols.variables.len()
        };
        if runs.is_empty()
            || !runs.iter().all(fits)
            || !(1..=symbols.variables.len()).contains(&symbols.fields)
        {
            return Err(DiffError::Unsuitable("the PINN needs runs with every axis and variable".into()));
        }
        // A single axis counts as time, whatever its name.
        let time =
            if symbols.axes.len() == 1 { Some(0) } else { symbols.axes.iter().position(|&a| a == Axis::T) };
        let domains = runs.iter().map(|run| Domain::new(run, symbols.fields, time, &stopped));
        Ok(Self { symbols: symbols.clone(), domains: domains.collect::<Result<_, _>>()?, stopped })
    }

    /// Solves one equation for each field, on each run.
    pub fn solve(&self, equations: &[Equation]) -> Result<Vec<Solution>, Unsolved> {
        self.solve_until(equations, |_, _| false)
    }

    fn solve_until(
        &self,
        equations: &[Equation],
        will_do: fn(&Domain, &Solution) -> bool,
    ) -> Result<Vec<Solution>, Unsolved> {
        if !equations.iter().map(|equation| equation.field).eq(0..self.symbols.fields) {
            return Err(Unsolved::Mismatch);
        }
        let balances = equations.iter().map(|equation| Balance::new(equation, &self.symbols));
        let balances = balances.collect::<Result<Vec<_>, _>>()?;
        self.domains.iter().map(|domain| solve::solve(domain, &balances, will_do, &self.stopped)).collect()
    }

    /// For each field, the distance from the solutions of [`solve`](Self::solve) to the data, relative to
    /// the data's standard deviation. Runs count alike.
    pub fn distances(&self, solutions: &[Solution]) -> Vec<f64> {
        let distance = |field: usize| {
            let runs = self.domains.iter().zip(solutions);
            let squares: f64 = runs.map(|(domain, solution)| domain.misfit(field, &solution.networks)).sum();
            (squares / self.domains.len() as f64).sqrt()
        };
        (0..self.symbols.fields).map(distance).collect()
    }
}

/// Whether a more accurate solution could hardly change its distance from the data.
fn is_far_from_data(domain: &Domain, Solution { networks, residual }: &Solution) -> bool {
    (0..networks.len()).all(|field| domain.misfit(field, networks).sqrt() > FAR * residual)
}

impl<S: Fn() -> bool + Send + Sync> Fitness for Pinn<S> {
    fn name(&self) -> &str {
        "pinn"
    }

    fn score(&self, system: &[Fitted]) -> Vec<f64> {
        let equations: Vec<_> = system.iter().map(|fitted| fitted.equation.clone()).collect();
        let errors =
            self.solve_until(&equations, is_far_from_data).map(|solutions| self.distances(&solutions));
        let texts =
            || equations.iter().map(|equation| self.symbols.equation_text(equation)).collect::<Vec<_>>();
        tracing::debug!(equations = ?texts(), ?errors, "a system was solved");
        errors.unwrap_or_else(|_| vec![f64::INFINITY; system.len()])
    }

    fn budget(&self) -> Option<usize> {
        let solves = Effort::of(self.symbols.axes.len()).solves;
        Some((solves / self.domains.len()).max(FEWEST_SOLVES))
    }
}
