//! Tables of candidates, with the choice and the verdict that each must get.

use epde_core::{Baseline, Candidate, Model, Symbols};
use epde_data::Axis;

use super::Ranking;
use crate::outcome::Verdict::{self, Ambiguous, Approximate, Found};

/// Each table has 100 residuals, so noise explains a χ² up to about 160.
const ROWS: f64 = 100.0;

fn symbols() -> Symbols {
    Symbols { axes: vec![Axis::T, Axis::X], variables: vec!["u".into(), "v".into()], fields: 1 }
}

/// The coefficient of each term stands for its size, as a share of the left-hand side.
fn ranking(null: f64, table: &[(&str, f64)]) -> Ranking {
    let candidate = |&(text, chi2): &(&str, f64)| {
        let equation = symbols().parse_equation(text).unwrap();
        let shares = equation.rhs.iter().map(|(coefficient, _)| coefficient.abs()).collect();
        let model = Model::free(vec![equation]);
        let dof = ROWS - model.parameters().len() as f64;
        Candidate {
            chi2,
            dof,
            signal: null,
            shares,
            ..Candidate::with_errors(model, vec![(chi2 / null).sqrt()])
        }
    };
    let mut ranking = Ranking::new(Some(Baseline { rows: ROWS, noise_dof: 1e4, null }), 1);
    ranking.extend([("u_t = 0", null)].iter().chain(table).map(candidate));
    ranking
}

/// The first row must be chosen, in whichever order the rows come.
#[track_caller]
fn check(null: f64, table: &[(&str, f64)], verdict: Verdict) {
    let reversed: Vec<_> = table.iter().rev().copied().collect();
    for ranking in [ranking(null, table), ranking(null, &reversed)] {
        assert_eq!(ranking.best().unwrap().equations(), [symbols().parse_equation(table[0].0).unwrap()]);
        assert_eq!(ranking.verdict(), verdict);
    }
}

#[test]
fn a_law_that_alone_reaches_the_noise_is_found() {
    check(1e6, &[("u_t = u - u*v", 98.0), ("u_t = u", 2e5), ("u_t = u - v", 4e3)], Found);
}

#[test]
fn a_longer_version_that_gains_by_chance_is_no_rival() {
    check(1e6, &[("u_t = u - u*v", 98.0), ("u_t = u - u*v + 0.3*v", 94.0)], Found);
}

#[test]
fn a_longer_version_that_gains_clearly_wins() {
    check(1e6, &[("u_t = u - u*v + 0.3*v", 98.0), ("u_t = u - u*v", 3e3)], Found);
}

#[test]
fn a_rival_that_fits_as_well_makes_it_ambiguous_and_the_simpler_is_chosen() {
    let table = [("u_t = u - v", 99.0), ("u_t = u - u*v^2", 97.0)];
    check(1e6, &table, Ambiguous);
    assert_eq!(ranking(1e6, &table).rivals().map(|rival| rival.chi2).collect::<Vec<_>>(), [97.0]);
}

#[test]
fn columns_that_are_equal_on_the_data_are_one_candidate() {
    check(1e6, &[("u_t = v - u", 98.0), ("u_t = v^2 - u", 98.0), ("u_t = v^5 - u", 98.0 - 1e-9)], Found);
}

#[test]
fn strong_noise_leaves_a_lone_fit_ambiguous() {
    check(1e3, &[("u_t = u - u*v", 98.0), ("u_t = u", 400.0)], Ambiguous);
}

#[test]
fn a_series_in_one_variable_needs_more_precise_data_than_a_short_law() {
    let table = [("u_t = u - u^2 + u^3", 98.0)];
    check(1e6, &table, Ambiguous);
    check(1e9, &table, Found);
}

#[test]
fn a_misfit_above_the_noise_is_approximate() {
    check(1e6, &[("u_t = u - u*v", 900.0), ("u_t = u", 2e5)], Approximate);
}

#[test]
fn a_tiny_term_that_mends_a_flaw_stays_out_and_one_that_is_exact_comes_in() {
    check(1e8, &[("u_t = u - u*v", 600.0), ("u_t = u - u*v + 0.002*v^2", 98.0)], Approximate);
    check(1e16, &[("u_t = u - u*v + 0.002*v^2", 98.0), ("u_t = u - u*v", 1e10)], Found);
}

#[test]
fn a_chi2_far_below_its_expectation_shows_that_the_noise_was_overestimated() {
    check(1e12, &[("u_t = u - u*v + 0.3*v^2", 1e-4), ("u_t = u - u*v", 20.0)], Found);
}

#[test]
fn the_derivative_of_a_law_is_neither_chosen_nor_a_rival() {
    check(1e6, &[("u_t = u - u*v", 101.0), ("u_tt = u_t - u_t*v - u*v_t", 97.0)], Found);
}

#[test]
fn a_correction_does_not_take_the_left_hand_side() {
    check(1e14, &[("u_t = v", 1e8), ("u_tt = 300*v - 300*u_t", 1e5)], Approximate);
}

#[test]
fn an_autonomous_law_beats_waves_that_copy_its_solution() {
    check(1e7, &[("u_tt = v - u", 100.0), ("u_t = sin(2*t) + 0.5*sin(3*t)", 97.0)], Found);
}

#[test]
fn the_origin_of_a_clock_costs_nothing() {
    let score = |text: &str| {
        let token = symbols().parse_member(text, &[("w", 1.0..=2.0)]).unwrap().term;
        crate::policy::Price::of_term(&token)
    };
    assert_eq!(score("sin(w*t)"), score("sin(w*(t - 1700000000))"));
}

#[test]
fn data_that_are_all_noise_or_that_nothing_explains_get_none() {
    assert_eq!(ranking(110.0, &[("u_t = u", 90.0)]).verdict(), Verdict::None);
    assert_eq!(ranking(1e6, &[("u_t = u", 6e5)]).verdict(), Verdict::None);
    assert_eq!(ranking(1e6, &[]).verdict(), Verdict::None);
}

#[test]
fn the_front_holds_the_best_and_nothing_that_is_beaten_in_every_way() {
    let ranking = ranking(
        1e6,
        &[
            ("u_t = u - u*v", 98.0),
            ("u_t = u", 2e5),
            ("u_t = v", 3e5),
            ("u_t = u^3*v", 99.0e3),
            ("u_t = u^2 - v^2", 500.0),
        ],
    );
    let mut front: Vec<f64> = ranking.front().map(|candidate| candidate.chi2).collect();
    front.sort_by(f64::total_cmp);
    assert_eq!(front, [98.0, 99e3, 2e5, 1e6]);
}

#[test]
fn solving_confirms_lowers_replaces_or_rescues_a_recommendation() {
    use crate::policy::{Miss, after_solving};
    let miss = |error: f64| Some(Miss::new(&[error], &[0.02], &[1.0]));
    assert_eq!(after_solving(Found, Some(1), &[miss(0.9), miss(0.021)]), (Some(1), Found));
    assert_eq!(after_solving(Found, Some(1), &[miss(0.9), miss(0.2)]), (Some(1), Approximate));
    assert_eq!(after_solving(Approximate, Some(0), &[None, miss(0.1)]), (Some(0), Approximate));
    assert_eq!(
        after_solving(Approximate, Some(0), &[miss(0.9), miss(0.4), miss(0.11), miss(0.1)]),
        (Some(2), Approximate)
    );
    assert_eq!(after_solving(Approximate, Some(0), &[miss(f64::INFINITY), miss(0.9)]), (None, Verdict::None));
    assert_eq!(after_solving(Verdict::None, None, &[miss(0.9), miss(0.3)]), (Some(1), Approximate));
    assert_eq!(after_solving(Verdict::None, None, &[Some(Miss::new(&[1.0], &[1.0], &[1.0]))]).0, None);
}

#[test]
fn a_multiple_of_a_law_cannot_take_up_its_flaw() {
    check(1e15, &[("u_t = u_xx", 1e10), ("u_tt = 0.5*u_xxxx + 0.5*u_txx + 0.1*u_ttxx", 98.0)], Approximate);
}
