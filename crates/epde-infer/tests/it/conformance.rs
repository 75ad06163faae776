//! Every built-in scorer and proposer against the contracts.

use epde_core::evolution::{self, Settings};
use epde_core::families::Derivatives;
use epde_core::observations::observe;
use epde_core::{Discrepancy, Pointwise, Pool};
use epde_diff::{Orders, Spline};
use epde_infer::conformance::{LAW, check_proposer, check_scorer, model, problem};
use epde_infer::proposers::{Beam, Choice, Evolution, Given, Sweep};
use epde_weak::Whitened;
use sindy_lite::Stlsq;

#[test]
fn the_weak_chi2_conforms() {
    let (runs, _) = observe(&problem().1, 2, &[], true).unwrap();
    check_scorer(&Whitened::new(&runs, Orders::along(0, 1), None, &[]).unwrap());
}

#[test]
fn the_discrepancy_conforms() {
    let (symbols, runs) = problem();
    let family = Derivatives::paper(&symbols);
    let pool = Pool::new(&symbols, &[&family], &[], &[]).unwrap();
    let samples = evolution::weighted(&pool, &runs, &pool.jets(), &Spline, &Settings::default()).unwrap();
    check_scorer(&Pointwise { samples: &samples, fitness: &Discrepancy, time: Some(0) });
}

#[test]
fn the_beam_conforms() {
    check_proposer(&Beam);
}

#[test]
fn the_evolution_conforms() {
    check_proposer(&Evolution(Settings { epochs: 20, max_factors: 2, max_terms: 4, ..Settings::default() }));
}

#[test]
fn an_optimizers_path_conforms() {
    check_proposer(&Sweep::new(&Choice::Own(&Stlsq {
        normalize_columns: true,
        alpha: 0.0,
        ..Stlsq::default()
    })));
}

#[test]
fn given_models_conform() {
    let (symbols, _) = problem();
    check_proposer(&Given(&["u_t = v; v_t = u", LAW].map(|text| model(&symbols, text))));
}
