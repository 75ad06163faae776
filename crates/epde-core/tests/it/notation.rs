use epde_core::{Equation, Leaf, Place, Symbols, Term};
use epde_data::Axis;
use proptest::{prelude::*, test_runner::RngSeed};

fn symbols() -> Symbols {
    Symbols {
        axes: vec![Axis::T, Axis::X],
        variables: ["u", "prey", "f"].map(String::from).into(),
        fields: 2,
    }
}

fn reprinted(text: &str) -> String {
    symbols().equation_text(&symbols().parse_equation(text).unwrap())
}

#[test]
fn canonical_texts_are_kept() {
    for text in [
        "u_t = 0.1*u_xx - u*u_x",
        "u_t = -u_x/x + 3 - 1/x",
        "prey_tt = 2*u/(0.3 + u) - 1e-7*u^2*u_t",
        "u_txx = sin(2.37*t)^2*cos(-0.5 + 3*x) + f/(x^2*u) + exp(-u) - u^1.5",
        "u_t = 1/(u*(2 + u)^2)",
        "u_t = 0",
    ] {
        assert_eq!(reprinted(text), text);
    }
}

#[test]
fn sums_are_multiplied_out_and_moved_to_the_right() {
    assert_eq!(reprinted("u_tt = 0.5*(1 - u**2)*u_t - u"), "u_tt = 0.5*u_t - 0.5*u^2*u_t - u");
    assert_eq!(reprinted("u*u_x + 2*u_t = (u - 1)^2"), "u_t = 0.5 - u + 0.5*u^2 - 0.5*u*u_x");
    assert_eq!(reprinted("u_xt = -u^2"), "u_tx = -u^2");
    assert_eq!(symbols().parse_equation("u*prey_t = 1").unwrap().field, 1);
}

#[test]
fn other_dialects_and_rounding() {
    let equation = symbols().parse_equation("prey_t = -2.5e-7*u_xx/x + 0.123*sin(2.377*t)").unwrap();
    let latex =
        r"\mathrm{prey}_{t} = -\frac{2.5 \times 10^{-7} \, u_{xx}}{x} + 0.123 \, \sin\left(2.377 \, t\right)";
    assert_eq!(symbols().equation_latex(&equation), latex);
    let rounded = symbols().equation_text_with(&equation, |place, value| match place {
        Place::Coefficient(0) => format!("{value:e}"),
        Place::Coefficient(_) => format!("{value:.1}"),
        Place::Constant { .. } => format!("{value:.2}"),
    });
    assert_eq!(rounded, "prey_t = -2.5e-7*u_xx/x + 0.1*sin(2.38*t)");
    let sympy = symbols().equation_sympy(&symbols().parse_equation("u_t = x^2").unwrap());
    assert_eq!(sympy, "Eq(Derivative(Function('u')(t, x), t), x**2)");
}

#[test]
fn a_member_keeps_its_named_constants_free() {
    let member = symbols().parse_member("u^2/(k + 3*u)", &[("k", 1.0..=3.0)]).unwrap();
    assert_eq!((member.term.constants(), member.ranges), (vec![2.0], vec![1.0..=3.0]));
    let value = member.term.with_constants(&[4.0]).expr().evaluate(&|_: Leaf| 2.0);
    assert_eq!(value, 0.4);
    assert!(symbols().parse_member("u", &[("k", 0.0..=1.0)]).is_err());
}

#[test]
fn errors_point_at_the_place() {
    let error = |text: &str| symbols().parse_equation(text).unwrap_err().to_string();
    assert_eq!(
        error("u_t = 2*pery"),
        "unknown name `pery`; did you mean `prey`?\n  u_t = 2*pery\n          ^^^^"
    );
    let deep = format!("u_t = {}u", "(".repeat(10_000));
    for (text, part) in [
        ("u_t = sni(u)", "did you mean `sin`"),
        ("u_t = u_y", "did you mean `u_"),
        ("u_t = 2 u", "expected `+`"),
        ("u_t = (u", "expected `)`"),
        ("u_t", "expected `=`"),
        ("u_t = u/0", "infinite"),
        ("u_t = (u^60)^60", "above 64"),
        ("u_t = (u + x + t + f + 1)^40", "over 1000 terms"),
        ("f_t = u", "has to hold a field"),
        ("u_t = u_t", "cancels"),
        (&deep, "nested"),
    ] {
        assert!(error(text).contains(part), "{}", error(text));
    }
}

fn any_term() -> impl Strategy<Value = Term> {
    let shapes = ["u", "u_x", "prey_xx", "x", "f", "sin(2*t)", "exp(2 + 2*u^2)", "abs(u)^0.5", "1/(2 + u)"];
    let factor = (proptest::sample::select(shapes.to_vec()), -2..4, prop_oneof![-9.0..-1.1, 0.1..0.9f64])
        .prop_map(|(shape, power, c)| {
            let term = symbols().parse_term(shape).unwrap().with_constants(&[c, 0.3 * c]);
            term.pow(if shape.starts_with('1') { i32::abs(power) } else { power })
        });
    proptest::collection::vec(factor, 0..4).prop_map(|all| all.iter().fold(Term::ONE, |a, b| a.times(b)))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn print_then_parse(terms in proptest::collection::btree_map(any_term(), proptest::num::f64::NORMAL, 0..6)) {
        let rhs = terms.into_iter().map(|(term, coefficient)| (coefficient, term)).collect();
        let equation = Equation { field: 0, lhs: symbols().parse_term("u_t").unwrap(), rhs };
        prop_assert_eq!(symbols().parse_equation(&symbols().equation_text(&equation)), Ok(equation));
    }

    #[test]
    fn no_text_panics(text in "[u_txe0-9 +*/^().=é-]{0,20}") {
        if let Err(error) = symbols().parse_equation(&text) {
            prop_assert!(text.get(error.span).is_some());
        }
    }
}
