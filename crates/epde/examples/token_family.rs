//! Plugs in a family of tokens: the Gompertz growth term `u*log(u)` of each field.

use epde::core::{Expr, Function, Jet, Member, Symbols, Term, Token};
use epde::{Dataset, Discovery, TokenFamily};

struct Gompertz;

impl TokenFamily for Gompertz {
    fn name(&self) -> &str {
        "gompertz"
    }

    fn members(&self, symbols: &Symbols) -> Vec<Member> {
        let member = |field| {
            let logarithm = Token::new(Expr::from(Jet::of(field)).call(Function::Log), &[]);
            Term::from(Jet::of(field)).times(&logarithm.into()).into()
        };
        (0..symbols.fields).map(member).collect()
    }
}

fn main() -> Result<(), epde::Error> {
    // This solves u_t = -0.7*u*log(u).
    let t: Vec<f64> = (0..300).map(|i| 0.03 * f64::from(i)).collect();
    let u = t.iter().map(|t| (-5.0 * (-0.7 * t).exp()).exp()).collect();
    let data = Dataset::series(t, [("u", u)])?;

    let outcome = Discovery::new(&data).token_family(Gompertz).run()?;

    let model = outcome.model.expect("Gompertz's law explains these data");
    println!("{model}");
    assert!(model.to_string().contains("log(u)"));
    Ok(())
}
