//! The search on problems with closed-form solutions, and on bad input.

use std::sync::atomic::{AtomicUsize, Ordering};

use epde_core::{
    Fitness, Fitted, Symbols,
    evolution::Settings,
    families::{Custom, Derivatives, InverseCoordinates, NonAutonomous, Trigonometric},
};
use epde_data::Dataset;
use epde_diff::Orders;

use crate::cases::Case;

/// A series from t = 1 in steps of 0.02, searched with its first derivative alone.
fn series(samples: u16, u: impl Fn(f64) -> f64, truth: &str) -> Case {
    let t: Vec<f64> = (0..samples).map(|i| 1.0 + 0.02 * f64::from(i)).collect();
    let values = t.iter().map(|&t| u(t)).collect();
    let mut case = Case::new(&Dataset::series(t, [("u", values)]).unwrap(), &[truth]);
    case.families = vec![Box::new(Derivatives { orders: Orders::along(0, 1), mixed: false })];
    case
}

fn logistic() -> Case {
    series(300, |t| 1.0 / (1.0 + (8.0 - 2.0 * t).exp()), "u_t = 2*u - 2*u^2")
}

fn small() -> Settings {
    Settings { max_factors: 2, max_terms: 4, ..Settings::default() }
}

fn assert_found(case: &Case, settings: &Settings, fitness: Option<&dyn Fitness>) {
    let outcome = case.search(settings, fitness).unwrap();
    let text = case.symbols.equation_text(&outcome.model().equations[0].equation);
    assert!(case.is_truth(outcome.model()), "{text}");
}

#[test]
fn a_bias_is_kept_where_the_law_has_one() {
    assert_found(&series(300, |t| 0.01 + (3.0 - t).exp(), "u_t = 0.01 - u"), &small(), None);
}

#[test]
fn a_frequency_evolves() {
    let mut case = series(
        300,
        |t| (2.37 * t).sin() + 20.0 * (-t).exp() - 2.37 * (2.37 * t).cos(),
        "u_t = -u + 6.617*sin(2.37*t)",
    );
    case.families.push(Box::new(Trigonometric::default()));
    assert_found(&case, &Settings { max_factors: 1, max_terms: 3, ..small() }, None);
}

#[test]
fn a_token_that_is_not_autonomous_never_stands_alone() {
    let mut case = series(300, f64::ln, "u_t = 1/t");
    let settings = Settings { max_factors: 1, max_terms: 2, ..small() };
    case.families.push(Box::new(NonAutonomous(InverseCoordinates)));
    assert_eq!(case.successes(&settings, 1), (0, 0));
    case.families.push(Box::new(InverseCoordinates));
    assert_found(&case, &settings, None);
}

#[test]
fn runs_add_up_and_gaps_are_skipped() {
    let mut case = logistic();
    case.runs.extend(series(100, |t| 1.0 / (1.0 - (1.0 - 2.0 * t).exp()), "u_t = u").runs);
    case.runs[0].values[0][150] = f64::NAN;
    assert_found(&case, &small(), None);
    let outcome = case.search(&small(), None).unwrap();
    assert_eq!((outcome.rows_used, outcome.rows_dropped), (400 - 49, 4 * 10 + 9));
}

#[test]
fn nearly_equal_frequencies_make_no_law() {
    let mut case = series(300, |t| (t * t).sin() + (7.3 * t).cos().powi(3) * t, "u_t = u");
    case.families.push(Box::new(NonAutonomous(Trigonometric::default())));
    for seed in 0..5 {
        let outcome = case.search(&Settings { seed, ..small() }, None).unwrap();
        assert!(outcome.front.iter().all(|system| system.equations[0].quality > 0.1));
    }
}

#[test]
fn a_common_factor_is_cancelled() {
    let mut case = series(300, |t| (-t).exp(), "u_t = -u");
    let members = ["t*u", "t*u_t"].map(|text| case.symbols.parse_member(text, &[]).unwrap()).into();
    case.families = vec![Box::new(Custom { name: "scaled".into(), members })];
    assert_found(&case, &Settings { max_factors: 1, max_terms: 2, ..small() }, None);
}

#[test]
fn a_large_sparsity_constant_leaves_no_term() {
    let outcome = logistic().search(&Settings { sparsity: 1.0..=1.0, ..small() }, None).unwrap();
    let mut terms = outcome.front.iter().flat_map(|system| &system.equations[0].equation.rhs);
    assert!(terms.all(|(_, term)| term.factors().is_empty()));
}

#[test]
fn a_coefficient_and_its_error_match_the_formulas_of_a_line_through_the_origin() {
    let (u, u_t) =
        (|t: f64| (-t).exp() * (20.0 + (9.0 * t).sin()), |t: f64| 9.0 * (-t).exp() * (9.0 * t).cos());
    let settings = Settings { max_factors: 1, max_terms: 2, ..small() };
    let outcome = series(200, u, "u_t = -u").search(&settings, None).unwrap();
    let rated = &outcome.model().equations[0];

    let points = (10..190).map(|i| (1.0 - ((f64::from(i) - 99.5) / 90.5).powi(2), 1.0 + 0.02 * f64::from(i)));
    let sum =
        |f: &dyn Fn(f64, f64) -> f64| points.clone().map(|(g, t)| g * f(u(t), u_t(t) - u(t))).sum::<f64>();
    let slope = sum(&|x, y| x * y) / sum(&|x, _| x * x);
    let residual = sum(&|x, y| (y - slope * x).powi(2));
    let error = (residual / 179.0 / sum(&|x, _| x * x)).sqrt();
    let quality = (residual / sum(&|_, y| y * y)).sqrt();
    for (found, wanted) in
        [(rated.equation.rhs[0].0, slope), (rated.standard_errors[0], error), (rated.quality, quality)]
    {
        assert!((found / wanted - 1.0).abs() < 1e-4, "{found} is not {wanted}");
    }
}

#[test]
fn the_single_objective_mode_returns_one_accurate_system() {
    let outcome = logistic().search(&Settings { single_objective: true, ..small() }, None).unwrap();
    assert!(outcome.front.len() == 1 && outcome.model().equations[0].quality < 1e-5);
}

/// Scores whole systems by a function of their text.
struct ByText(Symbols, fn(&str) -> Vec<f64>);

impl Fitness for ByText {
    fn name(&self) -> &str {
        "by-text"
    }

    fn score(&self, system: &[Fitted]) -> Vec<f64> {
        self.1(&self.0.equation_text_with(&system[0].equation, |_, _| "1".into()).replace('-', ""))
    }
}

#[test]
fn a_fitness_from_outside_decides_the_front() {
    let case = logistic();
    let with = |score| case.search(&small(), Some(&ByText(case.symbols.clone(), score)));
    let outcome = with(|text| vec![if text.ends_with("u^2") { 0.25 } else { f64::NAN }]).unwrap();
    let rated = &outcome.model().equations[0];
    assert!(rated.quality == 0.25 && case.symbols.equation_text(&rated.equation).ends_with("u^2"));
    assert!(with(|_| vec![f64::INFINITY]).unwrap_err().to_string().contains("no candidate"));
    assert!(with(|_| vec![]).unwrap_err().to_string().contains("0 errors for 1"));
}

/// A costly fitness that counts its calls, and ranks by the discrepancy whatever it does not reject.
struct Rationed {
    calls: AtomicUsize,
    rejects: fn(&Fitted) -> bool,
}

impl Fitness for Rationed {
    fn name(&self) -> &str {
        "rationed"
    }

    fn score(&self, system: &[Fitted]) -> Vec<f64> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        system.iter().map(|f| if (self.rejects)(f) { f64::INFINITY } else { 2.0 + f.discrepancy }).collect()
    }

    fn budget(&self) -> Option<usize> {
        Some(12)
    }
}

#[test]
fn a_budget_is_kept_and_only_scored_systems_are_listed() {
    let case = logistic();
    let fitness = Rationed { calls: AtomicUsize::new(0), rejects: |fitted| fitted.equation.rhs.len() != 2 };
    let outcome = case.search(&small(), Some(&fitness)).unwrap();
    let solves = outcome.solves.unwrap();
    assert_eq!((solves.tried, fitness.calls.into_inner()), (12, 12));
    assert!((1..12).contains(&solves.failed));
    assert!(outcome.front.iter().any(|system| case.is_truth(system)));
    let mut listed = outcome.front.iter().map(|system| &system.equations[0]);
    assert!(listed.all(|rated| rated.quality >= 2.0 && rated.equation.rhs.len() == 2));

    let hopeless = Rationed { calls: AtomicUsize::new(0), rejects: |_| true };
    assert!(case.search(&small(), Some(&hopeless)).unwrap_err().to_string().contains("none of the 12"));
}

#[test]
fn bad_problems_are_refused_by_name() {
    let refusal = |case: &Case, settings: Settings| case.search(&settings, None).unwrap_err().to_string();
    let mut underived = logistic();
    underived.families = vec![Box::new(Trigonometric::default())];
    let mut constant = logistic();
    constant.runs[0].values[0].fill(2.0);
    let mut reversed = logistic();
    reversed.families.push(Box::new(Trigonometric { frequencies: 2.0..=1.0 }));
    for (message, part) in [
        (refusal(&logistic(), Settings { max_terms: 6, ..small() }), "holds only 5"),
        (refusal(&logistic(), Settings { sparsity: f64::NAN..=1.0, ..small() }), "`sparsity`"),
        (refusal(&logistic(), Settings { max_factors: 0, ..small() }), "`max_factors`"),
        (refusal(&constant, small()), "`u` is constant"),
        (refusal(&series(10, f64::exp, "u_t = u"), Settings::default()), "only 6 samples"),
        (refusal(&underived, small()), "derivative of `u`"),
        (refusal(&reversed, small()), "`trigonometric`"),
    ] {
        assert!(message.contains(part), "{message}");
    }
}
