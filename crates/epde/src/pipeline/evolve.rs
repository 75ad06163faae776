//! Runs the paper's evolutionary search, and gives its front a verdict.

use epde_core::evolution::{self, Progress, StopReason, System};
use epde_core::families::{Derivatives, Inputs};
use epde_core::{Discrepancy, Fitness, Symbols, TokenFamily};
use epde_data::GridRun;
use epde_diff::Differentiator;
use epde_infer::{Estimate, Inference, Model, Monitor, Verdict};

use super::control::Control;
use super::integrator::Integrator;
use crate::Error;
use crate::config::FitnessName;
use crate::outcome::{Points, Solves};

/// The least share of each left-hand side that a model must explain. The second difference of pure
/// noise shares two thirds of its square with that noise, so this must be well above two thirds.
pub(super) const LEAST_EXPLAINED: f64 = 0.8;

/// What the evolutionary search takes besides the common settings.
pub(super) struct Evolver<'a> {
    pub settings: evolution::Settings,
    pub derivatives: Derivatives,
    pub built_in: FitnessName,
    /// The caller's own fitness, which takes the place of the built-in one.
    pub outside: Option<&'a dyn Fitness>,
}

impl Evolver<'_> {
    pub fn fitness_name(&self) -> &str {
        self.outside.map_or(self.built_in.name(), Fitness::name)
    }

    pub fn run(
        &self,
        symbols: &Symbols,
        runs: &[GridRun],
        differentiator: &dyn Differentiator,
        families: &[&dyn TokenFamily],
        mut control: &Control,
    ) -> Result<(Inference, (Points, Option<Solves>)), Error> {
        let built_in: Box<dyn Fitness> = match self.built_in {
            FitnessName::Pinn if self.outside.is_none() => {
                control.stage("fitting networks");
                pinn(symbols, runs)?
            }
            FitnessName::Integrator if self.outside.is_none() => Box::new(Integrator::new(symbols, runs)?),
            _ => Box::new(Discrepancy),
        };
        control.stage("evolving");
        let families = [&[&self.derivatives as &dyn TokenFamily], families, &[&Inputs]].concat();
        let fitness = Some(self.outside.unwrap_or(built_in.as_ref()));
        let found = evolution::search(
            symbols,
            runs,
            differentiator,
            &families,
            fitness,
            &self.settings,
            &mut control,
        )?;
        let explains = found.model().explained() >= LEAST_EXPLAINED;
        let inference = Inference {
            verdict: if explains { Verdict::Approximate } else { Verdict::None },
            model: explains.then(|| model(found.model())),
            front: found.front.iter().map(model).collect(),
            rivals: Vec::new(),
            noise: Vec::new(),
            candidates: found.evaluations as u64,
            interrupted: found.stop != StopReason::Completed,
        };
        let solves = found.solves.map(|evolution::Solves { tried, failed }| Solves { tried, failed });
        Ok((inference, (Points { used: found.rows_used, dropped: found.rows_dropped }, solves)))
    }
}

#[cfg(feature = "neural")]
fn pinn(symbols: &Symbols, runs: &[GridRun]) -> Result<Box<dyn Fitness>, Error> {
    Ok(Box::new(epde_solver::pinn::Pinn::new(symbols, runs)?))
}

#[cfg(not(feature = "neural"))]
fn pinn(_: &Symbols, _: &[GridRun]) -> Result<Box<dyn Fitness>, Error> {
    Err(Error::setting("search.fitness", "`pinn`", "another, since this build lacks the feature `neural`"))
}

/// The regression's own standard errors are left out: they ignore the noise in the derivatives.
fn model(system: &System) -> Model {
    let estimates = system.equations.iter().map(|rated| Estimate {
        equation: rated.equation.clone(),
        errors: Vec::new(),
        constant_errors: Vec::new(),
        misfit: rated.quality,
    });
    Model { equations: estimates.collect() }
}

impl evolution::Observer for &Control<'_> {
    fn epoch_finished(&mut self, progress: &Progress) {
        self.observer.progress(progress.epoch, progress.epochs);
    }

    fn should_stop(&self) -> bool {
        Monitor::should_stop(*self)
    }
}
