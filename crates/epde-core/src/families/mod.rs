//! The token families of the paper's section 2.1, and those that the default method lists.
//!
//! The polynomial families offer monomials, since a polynomial's coefficients are those of the
//! equation's terms, and regression finds them exactly.

mod coordinates;
mod functions;
mod momentum;
mod operators;
mod polynomials;
mod variables;

pub use coordinates::{Coordinates, InverseCoordinates, Trigonometric};
pub use functions::Functions;
pub use momentum::{Momentum, Unfolded};
pub use operators::Operators;
pub use polynomials::Products;
pub use variables::{Derivatives, FieldPolynomials, Inputs};

use crate::{Member, Symbols, TokenFamily};

/// A family given as a list, such as tokens from [`Symbols::parse_member`].
#[derive(Clone, Debug, PartialEq)]
pub struct Custom {
    /// The name in logs and errors.
    pub name: String,
    /// The tokens.
    pub members: Vec<Member>,
}

impl TokenFamily for Custom {
    fn name(&self) -> &str {
        &self.name
    }

    fn members(&self, _: &Symbols) -> Vec<Member> {
        self.members.clone()
    }
}

/// A family whose tokens only scale others, as variable coefficients, and form no term on their own.
#[derive(Clone, Debug, PartialEq)]
pub struct NonAutonomous<F>(pub F);

impl<F: TokenFamily> TokenFamily for NonAutonomous<F> {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn members(&self, symbols: &Symbols) -> Vec<Member> {
        self.0.members(symbols)
    }

    fn autonomous(&self) -> bool {
        false
    }
}

/// The families of the paper's Table 8 for a problem of this shape: [`Derivatives::paper`], followed by
/// [`paper_extras`] and any inputs.
pub fn paper(symbols: &Symbols) -> Vec<Box<dyn TokenFamily>> {
    let mut families: Vec<Box<dyn TokenFamily>> = vec![Box::new(Derivatives::paper(symbols))];
    families.extend(paper_extras(symbols));
    families.push(Box::new(Inputs));
    families
}

/// Table 8's families besides the derivatives: the coordinates, and for a PDE their sines and cosines.
pub fn paper_extras(symbols: &Symbols) -> Vec<Box<dyn TokenFamily>> {
    let mut families: Vec<Box<dyn TokenFamily>> = vec![Box::new(Coordinates::default())];
    if symbols.axes.len() > 1 {
        families.push(Box::new(Trigonometric::default()));
    }
    families
}
