//! Plugs in a scorer: how well a first-order system predicts each sample from the one before, by the trapezoidal rule.

use epde::core::{Candidate, Expr, Leaf, Model, Projection, ScoreError, Symbols, Term};
use epde::data::{GridRun, NoiseKind};
use epde::engine::conformance;
use epde::{Dataset, Discovery, Scorer};

/// The steps of one series.
struct Steps<'a>(&'a GridRun);

impl Steps<'_> {
    fn value(&self, expr: &Expr, sample: usize) -> f64 {
        expr.evaluate(&|leaf| match leaf {
            Leaf::Coordinate(_) => self.0.grid.coordinates(0)[sample],
            Leaf::Jet(jet) if !jet.is_derivative() => self.0.values[jet.variable][[sample]],
            _ => f64::NAN,
        })
    }
}

/// A term's column holds its integral over each stretch of five steps.
impl Projection for Steps<'_> {
    fn rows(&self) -> usize {
        self.0.grid.len() - 5
    }

    fn column(&self, term: &Term) -> Vec<f64> {
        let (t, expr) = (self.0.grid.coordinates(0), term.expr());
        let step = |i: usize| match term.as_jet().filter(|jet| jet.orders.total() == 1) {
            Some(rate) => self.0.values[rate.variable][[i + 1]] - self.0.values[rate.variable][[i]],
            None => (t[i + 1] - t[i]) * self.value(&expr, i).midpoint(self.value(&expr, i + 1)),
        };
        (0..self.rows()).map(|first| (first..first + 5).map(step).sum()).collect()
    }
}

impl Scorer for Steps<'_> {
    fn name(&self) -> &str {
        "steps"
    }

    fn score(&self, models: &[Model], _bar: f64) -> Result<Vec<Option<Candidate>>, ScoreError> {
        let fit = |model: &Model| {
            let (model, left) =
                model.least_squares(&vec![self as &dyn Projection; model.equations().len()])?;
            let whole: f64 =
                model.equations().iter().flat_map(|equation| self.column(&equation.lhs)).map(|x| x * x).sum();
            let errors = vec![(left / whole).sqrt(); model.equations().len()];
            Some(Candidate::with_errors(model, errors))
        };
        Ok(models.iter().map(fit).collect())
    }

    // With these two, the proposer searches on this scorer's own columns, one field at a time.
    fn separable(&self) -> bool {
        true
    }

    fn linearise(&self, model: &Model) -> Result<Vec<Box<dyn Projection + '_>>, ScoreError> {
        Ok(model.equations().iter().map(|_| Box::new(self as &dyn Projection) as _).collect())
    }
}

fn main() -> Result<(), epde::Error> {
    let (_, runs): (Symbols, _) = conformance::problem();
    conformance::check_scorer(&Steps(&runs[0]));

    // This solves u_t = u - u^2.
    let t: Vec<f64> = (0..300).map(|i| 0.03 * f64::from(i)).collect();
    let u = t.iter().map(|t| 1.0 / (1.0 + 50.0 * (-t).exp())).collect();
    let data = Dataset::series(t, [("u", u)])?.with_noise(NoiseKind::Rms, 0.001, 0);
    let run = data.runs()[0].as_grid().expect("a series lies on a grid");

    let outcome = Discovery::new(&data).scorer(Steps(run)).run()?;

    println!("{}", outcome.search);
    let model = outcome.model.expect("the logistic law explains these data");
    println!("{model}");
    assert!(model.equations[0].terms.iter().map(|term| &term.text).eq(["u", "u^2"]));
    Ok(())
}
