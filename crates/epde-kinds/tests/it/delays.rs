use epde_infer::conformance::{check_scorer, problem};
use epde_infer::{Options, Scoring, infer, judge};
use epde_kinds::KindError;
use epde_kinds::delay::{Search, proposed};

use crate::{METHOD, measured, solved, symbols, times};

fn logistic() -> Vec<epde_data::GridRun> {
    let times = times(400, 0.08);
    measured(&times, &solved("u_t = u - u*u(t - 1.7)", 0.2, &times).fields[0], 0.01)
}

#[test]
fn the_method_of_steps_gives_its_polynomials() {
    let path = &solved("u_t = -u(t - 1)", 1.0, &times(4, 1.0)).fields[0];
    assert!(
        path.iter().zip([1.0, 0.0, -0.5, -1.0 / 6.0]).all(|(u, exact)| (u - exact).abs() < 1e-6),
        "{path:?}"
    );
}

#[test]
fn the_scorer_conforms() {
    let (symbols, runs) = problem();
    check_scorer(&proposed(&symbols, &runs, &[], &Options::default()).unwrap().0);
}

#[test]
fn a_search_fits_a_delay_between_samples() {
    let (symbols, runs, options) = (&symbols(), &logistic(), &Options::default());
    let plain = infer(symbols, runs, METHOD, options, &()).unwrap();
    let inference = Search { symbols, runs, method: METHOD, options, monitor: &() }.with_delays(plain);
    let found = &inference.model.unwrap().equations[0];
    let delays: Vec<f64> = found.equation.terms().flat_map(|term| term.constants()).collect();
    let errors = found.constant_errors.concat();
    assert_eq!((found.equation.rhs.len(), delays.len()), (2, 1));
    assert!((delays[0] - 1.7).abs() < 4.0 * errors[0] && errors[0] < 0.01, "{delays:?} ± {errors:?}");
}

#[test]
fn a_proposed_delay_needs_no_start_and_must_fit_in_the_record() {
    let (symbols, runs, options) = (&symbols(), &logistic(), &Options::default());
    let model = symbols.parse_model("u_t = r*u*(1 - u(t - d)/K)").unwrap();
    let (scorer, models, _) = proposed(symbols, runs, &[(&model, &[None; 3])], options).unwrap();
    let inference = judge(symbols, runs, &models, Scoring::Own(&scorer), options, &()).unwrap();
    let values = inference.model.unwrap().equations[0].named.as_ref().unwrap().0.values();
    assert!(values.iter().zip([1.0, 1.7, 1.0]).all(|(own, truth)| (own - truth).abs() < 0.02), "{values:?}");

    let model = symbols.parse_model("u_t = a*u(t - 50)").unwrap();
    let refusal = proposed(symbols, runs, &[(&model, &[None])], options).err();
    assert!(matches!(refusal, Some(KindError::DelayTooLong { delay: 50.0, .. })));
}
