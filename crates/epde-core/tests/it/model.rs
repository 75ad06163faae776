//! Models: one name is one parameter, and one description gives the values, the trees and the slopes.

use epde_core::{Expr, Jet, Leaf, Model, Symbols, shared_parts};
use epde_data::Axis;
use ndarray::array;

fn series(names: &[&str]) -> Symbols {
    Symbols {
        axes: vec![Axis::T],
        variables: names.iter().map(ToString::to_string).collect(),
        fields: names.len(),
    }
}

fn names(model: &Model) -> Vec<&str> {
    model.parameters().iter().filter_map(|parameter| parameter.name.as_deref()).collect()
}

fn texts(symbols: &Symbols, model: &Model) -> Vec<String> {
    model.equations().iter().map(|equation| symbols.equation_text(equation)).collect()
}

#[test]
fn a_name_is_one_parameter_and_a_number_is_that_number() {
    let symbols = series(&["S", "I"]);
    let model = symbols.parse_model("S_t = -b*S*I; I_t = b*S*I - 0.25*I").unwrap();
    assert_eq!(names(&model), ["b"]);
    assert_eq!(texts(&symbols, &model.with_values(&[3.0])), ["S_t = -3*S*I", "I_t = 3*S*I - 0.25*I"]);
    assert_eq!(model.slopes(&model.numbers(1)), array![[1.0], [0.0]]);
}

#[test]
fn an_exponent_may_be_a_parameter() {
    let symbols = series(&["u"]);
    let model = symbols.parse_model("u_t = a*u^n/(K^n + u^n)").unwrap().with_values(&[3.0, 2.5, 4.0]);
    let printed = symbols.parse_equation(&texts(&symbols, &model)[0]).unwrap();
    let at = |values: [f64; 3]| move |leaf| if let Leaf::Slot(i) = leaf { values[i] } else { 9.0 };
    let [_, rhs] = model.sides(0);
    let hill = |n: f64| 3.0 * 9f64.powf(n) / (4f64.powf(n) + 9f64.powf(n));

    assert!((rhs.evaluate(&at([3.0, 2.5, 4.0])) - hill(2.5)).abs() < 1e-12);
    assert!((printed.rhs[0].0 * printed.rhs[0].1.expr().evaluate(&|_| 9.0) - hill(2.5)).abs() < 1e-12);
    let slope = rhs.partial(Leaf::Slot(1)).evaluate(&at([3.0, 2.5, 4.0]));
    assert!((slope - (hill(2.500001) - hill(2.499999)) / 2e-6).abs() < 1e-8);
}

#[test]
fn abbreviations_are_put_in_and_constant_ones_get_errors() {
    let symbols = series(&["X", "S"]);
    let model = symbols
        .parse_model("X_t = r*X; S_t = -r*X/Y; r = mu*S; ratio = mu/Y")
        .unwrap()
        .with_values(&[6.0, 2.0]);
    assert_eq!(names(&model), ["mu", "Y"]);
    assert_eq!(texts(&symbols, &model), ["X_t = 6*X*S", "S_t = -3*X*S"]);
    let [(name, ratio)] = model.derived() else { panic!("only `ratio` is constant") };
    // Relative errors of 3% and 4% add to 5%.
    let error = model.errors(&[ratio], &array![[0.18 * 0.18, 0.0], [0.0, 0.08 * 0.08]])[0];
    assert!(name == "ratio" && (error - 0.15).abs() < 1e-12);
}

#[test]
fn a_free_model_has_a_parameter_for_each_number() {
    let symbols = series(&["u"]);
    let model = Model::free(vec![symbols.parse_equation("u_t = 2*u + 3*sin(5*t)").unwrap()]);
    assert_eq!(model.values(), [2.0, 3.0, 5.0]);
    let bounded = model.with_table(|table| table[2].bounds = 0.0..=4.0);
    assert_eq!(texts(&symbols, &bounded), ["u_t = 2*u + 3*sin(4*t)"]);
}

#[test]
fn min_and_max_are_read_printed_and_differentiated() {
    let symbols = series(&["u"]);
    let equation = symbols.parse_equation("u_t = max(min(u^2, 4), 1)").unwrap();
    assert_eq!(symbols.equation_text(&equation), "u_t = max(min(u^2, 4), 1)");
    let expr: Expr = equation.rhs[0].1.expr();
    let slope = expr.partial(Leaf::Jet(Jet::of(0)));
    let at = |u: f64| (expr.evaluate(&|_| u), slope.evaluate(&|_| u));
    assert_eq!([0.5, 1.5, 3.0].map(at), [(1.0, 0.0), (2.25, 3.0), (4.0, 0.0)]);
}

#[test]
fn a_slip_is_no_parameter() {
    let symbols = series(&["C"]);
    assert_eq!(names(&symbols.parse_model("C_t = -c*C + x").unwrap()), ["c", "x"]);
    for text in ["C_t = -k*c", "C_t = k*B_t", "C_t = k*C_x", "C_t = sine(C)", "a = b; b = 2; C_t = a"] {
        assert!(symbols.parse_model(text).is_err(), "{text}");
    }
}

#[test]
fn abbreviations_that_double_are_refused_early() {
    let chain: String = (1..60).map(|i| format!("a{i} = sin(a{0}) + cos(a{0}); ", i - 1)).collect();
    assert!(series(&["u"]).parse_model(&format!("{chain}u_t = a59")).is_err());
}

#[test]
fn like_parts_of_two_equations_are_shared_and_can_be_tied() {
    let symbols = series(&["u", "v"]);
    let equation = |text: &str| symbols.parse_equation(text).unwrap();
    let free = Model::free(vec![equation("u_t = -2*u*v"), equation("v_t = 2.1*u*v")]);
    assert!(shared_parts(free.equations(), |_, _| false).is_empty());
    let sets = shared_parts(free.equations(), |_, _| true);
    assert_eq!(Vec::from_iter(sets.concat().into_iter().flat_map(|part| part.slots)), [0, 1]);
    let tied = free.tied(&[(1, 0)]);
    assert_eq!(tied.movable(), [0]);
    assert_eq!(texts(&symbols, &tied.with_values(&[-3.0, 9.0])), ["u_t = -3*u*v", "v_t = 3*u*v"]);
}
