//! What each family offers.

use epde_core::{Symbols, TokenFamily, families::*};
use epde_data::Axis;
use epde_diff::Orders;

fn listed(family: impl TokenFamily) -> String {
    let symbols =
        Symbols { axes: vec![Axis::T, Axis::X], variables: vec!["u".into(), "f".into()], fields: 1 };
    family
        .members(&symbols)
        .iter()
        .map(|member| symbols.term_text(&member.term))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn each_family_lists_its_tokens() {
    let orders = Orders([1, 3, 0, 0]);
    assert_eq!(listed(Derivatives { orders, mixed: false }), "u u_t u_x u_xx u_xxx");
    assert_eq!(listed(Derivatives { orders, mixed: true }), "u u_t u_x u_xx u_xxx u_tx u_txx");
    assert_eq!(listed(FieldPolynomials { degree: 3 }), "u u^2 u^3");
    assert_eq!(listed(Inputs), "f");
    assert_eq!(listed(Coordinates { degree: 2 }), "t t^2 x x^2");
    assert_eq!(listed(NonAutonomous(InverseCoordinates)), "1/t 1/x");
    assert_eq!(listed(Trigonometric { frequencies: 2.0..=3.0 }), "sin(2*t) cos(2*t) sin(2*x) cos(2*x)");
}
