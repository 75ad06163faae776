//! Every problem's samples satisfy the equations that it states.

use std::collections::HashSet;

use epde_catalogue::{Form, Problem, all, by_name, free_form, mdbench};
use epde_data::{Dataset, GridRun};
use epde_diff::{Differentiator, FiniteDifference, Orders};
use ndarray::{ArrayD, Slice};

/// Evaluates the part of the notation that the catalogue uses, with derivatives by finite differences.
struct Evaluator<'a> {
    dataset: &'a Dataset,
    run: &'a GridRun,
}

/// Splits at the last `operator` that is outside parentheses.
fn split<'a>(text: &'a str, operator: &str) -> Option<(&'a str, &'a str)> {
    let outside =
        |&(at, _): &(usize, &str)| text[..at].matches('(').count() == text[..at].matches(')').count();
    let (at, _) = text.rmatch_indices(operator).find(outside)?;
    Some((&text[..at], &text[at + operator.len()..]))
}

impl Evaluator<'_> {
    fn evaluate(&self, text: &str) -> ArrayD<f64> {
        let both = |operator| split(text, operator).map(|(a, b)| (self.evaluate(a), self.evaluate(b)));
        if let Some((a, b)) = both(" + ") {
            a + b
        } else if let Some((a, b)) = both(" - ") {
            a - b
        } else if let Some((a, b)) = both("*") {
            a * b
        } else if let Some((a, b)) = both("/") {
            a / b
        } else if let Some(rest) = text.strip_prefix('-') {
            -self.evaluate(rest)
        } else if let Some((base, power)) = split(text, "^") {
            self.evaluate(base).powf(power.parse().unwrap())
        } else if let Some((function, argument)) =
            text.strip_suffix(')').and_then(|call| call.split_once('('))
        {
            self.evaluate(argument).mapv(match function {
                "" => std::convert::identity,
                "sin" => f64::sin,
                "cos" => f64::cos,
                "exp" => f64::exp,
                _ => panic!("unknown function {function}"),
            })
        } else {
            self.leaf(text)
        }
    }

    fn leaf(&self, text: &str) -> ArrayD<f64> {
        let (grid, axes) = (&self.run.grid, self.dataset.axes());
        if let Ok(number) = text.parse() {
            return ArrayD::from_elem(grid.shape(), number);
        }
        if let Some(axis) = axes.iter().position(|axis| axis.to_string() == text) {
            return ArrayD::from_shape_fn(grid.shape(), |index| grid.coordinates(axis)[index[axis]]);
        }
        let (name, letters) = text.split_once('_').unwrap_or((text, ""));
        let field = self.dataset.variables().iter().position(|variable| variable.name == name).unwrap();
        let order = |i: usize| axes.get(i).map_or(0, |axis| letters.matches(axis.letter()).count() as u8);
        let fit = FiniteDifference { accuracy: 12 }.fit(grid, self.run.values[field].view()).unwrap();
        fit.derivative(Orders(std::array::from_fn(order))).unwrap()
    }

    /// The norm of an equation's residual over that of its left side, away from the one-sided stencils.
    fn residual(&self, equation: &str) -> f64 {
        let norm = |a: &ArrayD<f64>| a.slice_each_axis(|_| Slice::new(7, Some(-7), 1)).pow2().sum().sqrt();
        let (left, right) = equation.split_once(" = ").unwrap();
        let left = self.evaluate(left);
        norm(&(self.evaluate(right) - &left)) / norm(&left)
    }
}

#[test]
fn samples_satisfy_their_equations() {
    assert_satisfied(all(), 2e-6);
}

#[test]
fn those_of_free_form_laws_do_too() {
    assert_satisfied(free_form(), 1e-4);
}

#[test]
#[ignore = "its flows take seconds"]
fn those_of_mdbench_do_too() {
    assert_satisfied(mdbench(), 5e-3);
}

fn assert_satisfied(problems: Vec<Problem>, tolerance: f64) {
    let mut failures = Vec::new();
    for problem in problems.into_iter().filter(|problem| problem.form != Form::Outside) {
        let dataset = &problem.dataset();
        assert_eq!(problem.truth.len(), dataset.field_count(), "{}", problem.name);
        for (equation, field) in problem.truth.iter().zip(dataset.variables()) {
            assert!(equation.starts_with(&format!("{}_", field.name)), "{equation}");
            for run in dataset.runs() {
                let residual = Evaluator { dataset, run: run.as_grid().unwrap() }.residual(equation);
                if residual.is_nan() || residual > tolerance {
                    failures.push(format!("{}: {equation}: {residual:e}", problem.name));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn the_delay_equation_looks_back_seventeen_units() {
    let dataset = &by_name("mackey-glass").unwrap().dataset();
    let evaluator = Evaluator { dataset, run: dataset.runs()[0].as_grid().unwrap() };
    let (effect, cause) = (evaluator.evaluate("u_t + 0.1*u"), evaluator.evaluate("0.2*u/(1 + u^10)"));
    let lag = (17.0 / evaluator.run.grid.step(0).unwrap()).round() as usize;
    // The kink at the start is smoother after each delay.
    assert!((6 * lag..effect.len() - 7).all(|i| (effect[i] - cause[i - lag]).abs() < 1e-7));
}

#[test]
fn problems_outside_have_samples_and_no_truth() {
    for problem in all().into_iter().filter(|problem| problem.form == Form::Outside) {
        assert!(problem.truth.is_empty());
        assert!(problem.dataset().runs()[0].len() >= 500, "{}", problem.name);
    }
}

#[test]
fn names_are_unique() {
    assert_eq!(all().iter().map(|problem| problem.name).collect::<HashSet<_>>().len(), all().len());
    assert!(by_name("no-such-problem").is_none());
}
