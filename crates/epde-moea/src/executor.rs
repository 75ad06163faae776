//! The loop over epochs, and why it ends.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Instant,
};

use crate::{Individual, Problem, Settings, SettingsError, solver::Solver};

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopReason {
    /// It ran all its epochs.
    Completed,
    /// It reached its time limit.
    TimeLimit,
    /// Its observer asked it to stop.
    Interrupted,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The epochs finished. Making the first population is epoch zero.
    pub epoch: usize,
    /// The epochs asked for.
    pub epochs: usize,
    /// The solutions evaluated.
    pub evaluations: usize,
}

/// Watches a search, and may stop it. `()` does neither, and `&AtomicBool` is a stop flag.
pub trait Observer {
    /// Called after each epoch.
    fn epoch_finished(&mut self, _progress: &Progress) {}

    /// Asked before each step but the first.
    fn should_stop(&self) -> bool {
        false
    }
}

impl Observer for () {}

impl Observer for &AtomicBool {
    fn should_stop(&self) -> bool {
        self.load(Ordering::Relaxed)
    }
}

/// The end of a search.
#[derive(Clone, Debug, PartialEq)]
pub struct Report<G> {
    /// The last population, best level first. It is never empty.
    pub population: Vec<Individual<G>>,
    /// The solutions evaluated.
    pub evaluations: usize,
    /// The epochs finished.
    pub epochs: usize,
    /// Why the search ended.
    pub stop: StopReason,
    front_size: usize,
}

impl<G> Report<G> {
    /// The members that no other dominates; in the single-objective mode, the best.
    pub fn front(&self) -> &[Individual<G>] {
        &self.population[..self.front_size]
    }
}

/// Minimises the problem's objectives. Unless it is stopped early, the result depends on nothing but
/// the problem and the settings.
pub fn optimize<P: Problem>(
    problem: &mut P,
    settings: &Settings,
    observer: &mut dyn Observer,
) -> Result<Report<P::Genome>, SettingsError> {
    settings.validate()?;
    SettingsError::check(problem.objectives() > 0, "objectives", 0, "at least 1")?;
    let start = Instant::now();
    let mut solver = Solver::new(problem, settings);
    let mut epochs = 0;
    let stop = 'search: {
        for epoch in 0..=settings.epochs {
            for subproblem in 0..settings.population {
                let started = solver.evaluations > 0;
                if started && observer.should_stop() {
                    break 'search StopReason::Interrupted;
                }
                if started && settings.time_limit.is_some_and(|limit| start.elapsed() >= limit) {
                    break 'search StopReason::TimeLimit;
                }
                solver.step(epoch, subproblem);
            }
            epochs = epoch;
            observer.epoch_finished(&Progress {
                epoch,
                epochs: settings.epochs,
                evaluations: solver.evaluations,
            });
        }
        StopReason::Completed
    };
    let evaluations = solver.evaluations;
    let (population, front_size) = solver.finish();
    Ok(Report { population, evaluations, epochs, stop, front_size })
}
