//! Records as a laboratory makes them, from laws whose solutions are known in closed form.

use epde::core::observations::Cause;
use epde::data::{Grid, GridRun, NoiseKind, Run, ScatteredRun, Variable};
use epde::diff::{Derivatives, DiffError, Orders};
use epde::{Axis, Dataset, Differentiator, Discovery, Outcome, Verdict};
use ndarray::{Array1, ArrayD, ArrayViewD, Axis as Along};

use crate::{coefficient, oscillator};

const STEP: f64 = 0.04;

/// A field u and these inputs, as functions of time, with noise of this deviation on the field.
fn record(
    samples: u32,
    sigma: f64,
    u: &dyn Fn(f64) -> f64,
    inputs: &[(&str, &dyn Fn(f64) -> f64)],
) -> Dataset {
    let t = Array1::from_iter((0..samples).map(|i| STEP * f64::from(i)));
    let values =
        [u].into_iter().chain(inputs.iter().map(|input| input.1)).map(|f| t.mapv(f).into_dyn()).collect();
    let variables =
        [Variable::field("u")].into_iter().chain(inputs.iter().map(|input| Variable::input(input.0)));
    let run = Run::Grid(GridRun { grid: Grid::new(vec![t.to_vec()]).unwrap(), values });
    Dataset::new(vec![Axis::T], variables.collect(), vec![run]).unwrap().with_noise(
        NoiseKind::Absolute,
        sigma,
        3,
    )
}

fn changed(data: &Dataset, change: impl Fn(GridRun) -> Vec<Run>) -> Dataset {
    let runs = change(data.runs()[0].as_grid().unwrap().clone());
    Dataset::new(data.axes().to_vec(), data.variables().to_vec(), runs).unwrap()
}

/// The sum of the responses to events of these times and sizes.
fn responses(events: &[(f64, f64)], response: impl Fn(f64) -> f64) -> impl Fn(f64) -> f64 {
    move |t| events.iter().filter(|(at, _)| t > at - 1e-9).map(|(at, size)| size * response(t - at)).sum()
}

/// The response of u_tt = -0.4*u_t - 4.04*u to a blow.
fn ringing(t: f64) -> f64 {
    (-0.2 * t).exp() * (2.0 * t).sin()
}

/// Asserts that discovery gives these terms alone, with their coefficients, and explains the data down to their noise.
#[track_caller]
fn finds(data: &Dataset, terms: &[(&str, f64)], tolerance: f64) -> Outcome {
    let outcome = Discovery::new(data).run().unwrap();
    let model = outcome.model.as_ref().expect("a model");
    let close =
        |&(term, value): &(&str, f64)| (coefficient(&outcome, term).value / value - 1.0).abs() < tolerance;
    assert!(
        model.equations[0].terms.len() == terms.len() && terms.iter().all(close),
        "{}",
        model.equations[0].text
    );
    assert!(matches!(outcome.verdict, Verdict::Found | Verdict::Ambiguous), "{:?}", model.misfit);
    outcome
}

const RINGING: [(&str, f64); 2] = [("u", -4.04), ("u_t", -0.4)];

#[test]
fn a_held_input_is_exact() {
    let steps = [(2.0, 1.0), (5.0, -2.5), (9.0, 0.7), (9.2, 3.0), (14.0, -1.6)];
    let (u, f) = (responses(&steps, |t| 3.0 * (1.0 - (-0.5 * t).exp())), responses(&steps, |_| 1.0));
    for (sigma, tolerance) in [(0.0, 1e-5), (0.03, 0.01)] {
        let outcome = finds(&record(500, sigma, &u, &[("f", &f)]), &[("u", -0.5), ("f", 1.5)], tolerance);
        assert_eq!((outcome.data.variables[1].steps, outcome.data.cuts.len()), (Some(5), 0));
    }
}

#[test]
fn kicks_and_doses_are_cut_at() {
    let events = [(0.0, 1.0), (7.01, 1.5), (13.5, 0.8)];
    let struck = finds(&record(500, 0.01, &responses(&events, ringing), &[]), &RINGING, 0.02);
    let dosed =
        finds(&record(500, 0.01, &responses(&events, |t| (-0.3 * t).exp()), &[]), &[("u", -0.3)], 0.02);
    for outcome in [struck, dosed] {
        assert_eq!(outcome.data.cuts.len(), 2);
        for (cut, (time, _)) in outcome.data.cuts.iter().zip(&events[1..]) {
            assert!(cut.cause == Cause::Jump && (cut.time - time).abs() < 2.0 * STEP, "{cut:?}");
        }
        assert!(epde::text::outcome(&outcome).contains("jumps"));
    }
}

#[test]
fn a_saturating_input_is_found_across_its_steps() {
    let level = |i: u32| 3.0 * (2.4 * f64::from(i)).sin();
    let steps = |passed: &dyn Fn(f64) -> f64| -> Vec<(f64, f64)> {
        (1..30).map(|i| (1.2 * f64::from(i), passed(level(i)) - passed(level(i - 1)))).collect()
    };
    let (asked, passed) = (steps(&|f| f), steps(&|f| f.min(1.2)));
    let (u, f) = (responses(&passed, |t| 1.0 - (-2.0 * t).exp()), responses(&asked, |_| 1.0));
    let model = Discovery::new(&record(900, 0.01, &u, &[("f", &f)])).run().unwrap().model.expect("a model");
    let law = &model.equations[0];
    assert!(law.terms.len() == 2 && law.text.contains("min(f, "), "{}", law.text);
}

#[test]
fn the_few_samples_after_a_last_kick_are_left_out() {
    let data = record(500, 0.003, &responses(&[(0.0, 1.0), (19.77, 1.5)], ringing), &[]);
    finds(&data, &RINGING, 0.01);
}

#[test]
fn an_approximate_law_is_checked_between_the_cuts() {
    let doses = responses(&[(0.0, 1.0), (7.01, 1.5), (13.5, 0.8)], |t| (-0.3 * t).exp());
    let data = record(500, 0.01, &doses, &[]);
    // A noise that is stated too small leaves the true law in doubt.
    let outcome = Discovery::new(&data).sigma("0.003").run().unwrap();
    assert_eq!((outcome.verdict, outcome.data.cuts.len()), (Verdict::Approximate, 2));
    let error = outcome.model.unwrap().prediction.unwrap().fields[0].error.unwrap();
    assert!(error < 0.03, "{error}");
}

#[test]
fn a_still_start_is_left_out_and_a_slow_one_kept() {
    let released = |t: f64| {
        if t < 3.0 { 1.0 } else { (-0.2 * (t - 3.0)).exp() * (2.0 * t - 6.0).cos() + 0.1 * ringing(t - 3.0) }
    };
    let cuts = finds(&record(500, 0.005, &released, &[]), &RINGING, 0.02).data.cuts;
    assert!(cuts.len() == 1 && (cuts[0].time - 3.1).abs() < 0.15, "{cuts:?}");
    let logistic = record(500, 0.001, &|t| 1.0 / (1.0 + (10.0 - t).exp()), &[]);
    assert!(finds(&logistic, &[("u", 1.0), ("u^2", -1.0)], 0.01).data.cuts.is_empty());
}

#[test]
fn bad_end_readings_and_a_stub_are_left_out() {
    let data = changed(&oscillator(0.01), |mut run| {
        let stub = run.cropped(0, 100..106).unwrap();
        (run.values[0][[0]], run.values[0][[399]]) = (0.0, 0.5);
        vec![Run::Grid(run), Run::Grid(stub)]
    });
    let outcome = finds(&data, &RINGING, 0.01);
    assert_eq!((outcome.data.variables[0].outliers, outcome.data.short_runs), (2, vec![2]));
}

#[test]
fn clipped_readings_are_set_aside_as_inspect_says() {
    let dataset = changed(&oscillator(0.01), |mut run| {
        run.values[0].mapv_inplace(|u| u.max(-0.45));
        vec![Run::Grid(run)]
    });
    let outcome = finds(&dataset, &RINGING, 0.01);
    assert!(outcome.data.variables[0].clipped > 20);
    assert_eq!(
        epde::inspect(&epde::data::files::Loaded { dataset, notes: Vec::new() }).unwrap(),
        outcome.data
    );
}

#[test]
fn replicates_are_weighed_by_their_number() {
    let t =
        Array1::from_iter((0..150).flat_map(|i| vec![0.1 * f64::from(i); if i % 2 == 0 { 5 } else { 1 }]));
    let run = Run::Scattered(ScatteredRun { values: vec![t.mapv(ringing)], points: t.insert_axis(Along(1)) });
    let data = Dataset::new(vec![Axis::T], vec![Variable::field("u")], vec![run]).unwrap();
    let outcome = finds(&data.with_noise(NoiseKind::Absolute, 0.01, 0), &RINGING, 0.02);
    let sigma = outcome.data.variables[0].noise.as_ref().and_then(|noise| noise.sigma).unwrap();
    assert!((sigma / 0.01 - 1.0).abs() < 0.2, "{sigma}");
}

#[test]
fn a_declared_noise_replaces_the_estimate() {
    let data = record(400, 0.01, &ringing, &[("bars", &|_| 0.01)]);
    let misfit = |sigma: &str| {
        Discovery::new(&data).sigma(sigma).run().map(|outcome| outcome.model.unwrap().misfit.unwrap())
    };
    let right = misfit("0.01").unwrap();
    assert!((misfit("u=0.02").unwrap() / right - 0.25).abs() < 0.01);
    assert!((misfit("bars").unwrap() / right - 1.0).abs() < 0.01);
    for wrong in ["-1", "w=0.1", "counts", "u=other", "5 %%"] {
        assert!(misfit(wrong).unwrap_err().to_string().contains("observations.sigma"), "{wrong}");
    }
}

#[test]
fn a_differentiator_of_the_wrong_shape_is_refused() {
    struct Short;
    impl Derivatives for Short {
        fn derivative(&self, _: Orders) -> Result<ArrayD<f64>, DiffError> {
            Ok(ArrayD::zeros(vec![3]))
        }
    }
    impl Differentiator for Short {
        fn name(&self) -> &str {
            "short"
        }

        fn fit<'a>(
            &self,
            _: &'a Grid,
            _: ArrayViewD<'a, f64>,
        ) -> Result<Box<dyn Derivatives + 'a>, DiffError> {
            Ok(Box::new(Short))
        }
    }
    let error = Discovery::new(&oscillator(0.0)).differentiator(Short).run().unwrap_err().to_string();
    assert!(error.contains("`short`") && error.contains("shape [3]"), "{error}");
}
