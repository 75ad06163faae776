//! Stopping, seeds and modes.

use std::{sync::atomic::AtomicBool, time::Duration};

use epde_moea::{Observer, Progress, Report, Settings, StopReason, optimize};

use crate::real::{Real, zdt1};

fn small() -> Settings {
    Settings { population: 10, epochs: 20, ..Settings::default() }
}

fn run(settings: Settings, observer: &mut dyn Observer) -> Report<Vec<f64>> {
    optimize(&mut Real { variables: 4, function: zdt1 }, &settings, observer).unwrap()
}

struct StopAfter(usize, Vec<usize>);

impl Observer for StopAfter {
    fn epoch_finished(&mut self, progress: &Progress) {
        self.1.push(progress.evaluations);
    }

    fn should_stop(&self) -> bool {
        self.1.len() > self.0
    }
}

#[test]
fn the_seed_decides_the_result() {
    let report = run(small(), &mut ());
    assert_eq!(
        (report.stop, report.epochs, report.evaluations),
        (StopReason::Completed, 20, 10 + 20 * 10 * 2)
    );
    assert_eq!(report, run(small(), &mut ()));
    assert_ne!(report, run(Settings { seed: 1, ..small() }, &mut ()));
}

#[test]
fn a_stopped_search_is_the_start_of_a_full_one() {
    let mut observer = StopAfter(2, Vec::new());
    let stopped = run(small(), &mut observer);
    assert_eq!((stopped.stop, observer.1), (StopReason::Interrupted, vec![10, 30, 50]));
    assert_eq!(stopped.population, run(Settings { epochs: 2, ..small() }, &mut ()).population);
}

#[test]
fn a_flag_or_a_time_limit_leaves_one_solution_at_least() {
    let late = run(Settings { time_limit: Some(Duration::ZERO), ..small() }, &mut ());
    assert_eq!((late.stop, late.front().len()), (StopReason::TimeLimit, 1));
    assert_eq!(run(small(), &mut &AtomicBool::new(true)).stop, StopReason::Interrupted);
}

#[test]
fn the_single_objective_mode_ignores_the_other_objectives() {
    let function = |x: &[f64]| vec![x.iter().map(|x| (x - 0.3).powi(2)).sum(), -x[0]];
    let settings = Settings { single_objective: true, epochs: 100, ..small() };
    let report = optimize(&mut Real { variables: 4, function }, &settings, &mut ()).unwrap();
    assert!(report.population.iter().all(|member| member.objectives[0] < 1e-3));
}

#[test]
fn bad_settings_are_named() {
    assert_eq!(Settings { population: 1, ..small() }.validate().unwrap_err().name, "population");
    assert_eq!(Settings { local_mating: f64::NAN, ..small() }.validate().unwrap_err().name, "local_mating");
}
