//! Operators against their expansions by hand.

use epde_core::calculus::{Differential, Polynomial};
use epde_core::{Equation, Symbols, Term, number_text};
use epde_data::{Axis, Dataset};
use ndarray::ArrayD;

/// The names u, v and w on these axes.
fn symbols(axes: &[Axis]) -> Symbols {
    let fields = ["u", "v", "w"]
        .map(|name| (name, ArrayD::from_shape_fn(vec![4; axes.len()], |index| index[0] as f64)));
    let axes = axes.iter().map(|&axis| (axis, vec![0.0, 1.0, 2.0, 3.0])).collect();
    Symbols::of(&Dataset::on_grid(axes, fields.into()).unwrap())
}

#[test]
fn operators_expand_and_print_as_in_a_textbook() {
    let (line, plane) = (symbols(&[Axis::T, Axis::X]), symbols(&[Axis::T, Axis::Y, Axis::X]));
    let velocity = vec![1, 2];
    let cases = [
        (&plane, Differential::Biharmonic { of: 0 }, "u_xxxx + 2*u_xxyy + u_yyyy", "∇⁴u", true),
        (&plane, Differential::Gradients([0, 0]), "u_x^2 + u_y^2", "|∇u|²", false),
        (&plane, Differential::Advection { velocity, of: 0 }, "v*u_x + w*u_y", "(v, w)·∇u", false),
        (
            &plane,
            Differential::Laplacian { of: 0, power: 3 },
            "3*u^2*(u_xx + u_yy) + 6*u*(u_x^2 + u_y^2)",
            "∇²(u^3)",
            true,
        ),
        (&line, Differential::Transport { velocity: vec![1], of: 0 }, "u*v_x + v*u_x", "(u*v)_x", true),
        (
            &line,
            Differential::Capillary { of: 0, power: 3 },
            "u^3*u_xxxx + 3*u^2*u_x*u_xxx",
            "(u^3*u_xxx)_x",
            false,
        ),
    ];
    for (symbols, operator, expansion, compact, exact) in cases {
        let (sum, typed) = (operator.expanded(&symbols.space()), format!("u_t = 0.5*({expansion})"));
        let equation: Equation = symbols.parse_equation(&typed).unwrap();
        let components = sum.term().components();
        assert_eq!(components.len(), equation.rhs.len(), "{compact}");
        assert!(
            components.iter().all(|(scale, term)| equation.coefficient(term) == Some(0.5 * scale)),
            "{compact}"
        );
        assert_eq!(
            symbols.equation_compact_with(&equation, |_, x| number_text(x)),
            format!("u_t = 0.5*{compact}")
        );
        assert_eq!(sum.primitives().is_some(), exact, "{compact}");
    }
}

#[test]
fn unequal_coefficients_make_no_operator() {
    let symbols = symbols(&[Axis::T, Axis::X, Axis::Y]);
    let text = "u_t = 0.3*u_xx + 0.3001*u_yy";
    assert_eq!(
        symbols.equation_compact_with(&symbols.parse_equation(text).unwrap(), |_, x| number_text(x)),
        text
    );
}

#[test]
fn a_product_with_one_slope_is_the_derivative_of_a_power() {
    let symbols = symbols(&[Axis::T, Axis::X]);
    let primitives = |text| Polynomial::of(&symbols.parse_term(text).unwrap())?.primitives();
    let [only] = &primitives("u^2*u_x").unwrap()[..] else { panic!("one derivative") };
    assert_eq!((only.scale, only.orders.total(), &only.variables[..]), (1.0 / 3.0, 1, &[0, 0, 0][..]));
    assert!(
        ["v*u_x", "u*u_xx", "u_x^2", "u_x/u", "sin(u)"].into_iter().all(|text| primitives(text).is_none())
    );
}

#[test]
fn an_operator_overlaps_with_its_own_components() {
    let symbols = symbols(&[Axis::T, Axis::X, Axis::Y]);
    let laplacian = Differential::Laplacian { of: 0, power: 1 }.expanded(&symbols.space()).term();
    assert!(Term::overlap(&[laplacian.clone(), symbols.parse_term("u_yy").unwrap()]));
    assert!(!Term::overlap(&[laplacian, symbols.parse_term("u_y").unwrap()]));
}
