//! Plugs in a sparse-regression optimizer: forward selection, which adds the most useful term at each step.

use epde::config::Sindy;
use epde::data::NoiseKind;
use epde::sindy::{Error, Model, Regression};
use epde::{Dataset, Discovery, Optimizer};

struct Forward {
    terms: usize,
}

impl Optimizer for Forward {
    fn solve(&self, regression: &Regression) -> Result<Model, Error> {
        let mut model = Model::new(regression.ridge(&[], 0.0)?);
        for _ in 0..self.terms {
            let support = model.support();
            for feature in 0..regression.features() {
                let longer = regression.ridge(&[&support[..], &[feature]].concat(), 0.0)?;
                if regression.squared_error(longer.view())
                    < regression.squared_error(model.coefficients.view())
                {
                    model.coefficients = longer;
                }
            }
            // A sweep selects among the supports in the history.
            model.history.push(model.coefficients.clone());
        }
        Ok(model)
    }
}

fn main() -> Result<(), epde::Error> {
    // These solve u_t = -0.2*u - 2*v and v_t = 2*u - 0.2*v.
    let t: Vec<f64> = (0..500).map(|i| 0.02 * f64::from(i)).collect();
    let spiral = |wave: fn(f64) -> f64| t.iter().map(|t| (-0.2 * t).exp() * wave(2.0 * t)).collect();
    let fields = [("u", spiral(f64::cos)), ("v", spiral(f64::sin))];
    let data = Dataset::series(t, fields)?.with_noise(NoiseKind::Rms, 0.02, 1);

    let outcome = Discovery::new(&data)
        .sindy(Sindy { bags: Some(50), ..Sindy::default() })
        .optimizer("forward", Forward { terms: 5 })
        .run()?;
    let model = outcome.model.expect("a linear law explains these data");
    assert!(model.equations.iter().all(|equation| equation.terms.len() == 2), "{model}");
    println!("{}:\n{model}", outcome.verdict);
    for library in outcome.sindy.iter().flat_map(|sindy| &sindy.libraries) {
        println!("{}: {:?}", library.lhs, library.included());
    }
    Ok(())
}
