//! Families made of the coordinates.

use std::{
    f64::consts::{FRAC_PI_2, TAU},
    ops::RangeInclusive,
};

use crate::{Expr, Function, Leaf, Member, Symbols, Term, Token, TokenFamily};

fn power_of(axis: usize, power: i32) -> Member {
    Term::from(Token::new(Leaf::Coordinate(axis), &[])).pow(power).into()
}

/// The coordinates and their powers, which count as one factor of a term.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coordinates {
    /// The highest power: one by default.
    pub degree: u8,
}

impl Default for Coordinates {
    fn default() -> Self {
        Self { degree: 1 }
    }
}

impl TokenFamily for Coordinates {
    fn name(&self) -> &str {
        "coordinates"
    }

    fn members(&self, symbols: &Symbols) -> Vec<Member> {
        let powers = |axis| (1..=self.degree).map(move |power| power_of(axis, power.into()));
        (0..symbols.axes.len()).flat_map(powers).collect()
    }
}

/// One over each coordinate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InverseCoordinates;

impl TokenFamily for InverseCoordinates {
    fn name(&self) -> &str {
        "inverse coordinates"
    }

    fn members(&self, symbols: &Symbols) -> Vec<Member> {
        (0..symbols.axes.len()).map(|axis| power_of(axis, -1)).collect()
    }
}

/// The sine and the cosine of each coordinate, at a frequency that evolves.
#[derive(Clone, Debug, PartialEq)]
pub struct Trigonometric {
    /// Where the angular frequency lies: from π/2 to 2π by default.
    pub frequencies: RangeInclusive<f64>,
}

impl Default for Trigonometric {
    fn default() -> Self {
        Self { frequencies: FRAC_PI_2..=TAU }
    }
}

impl TokenFamily for Trigonometric {
    fn name(&self) -> &str {
        "trigonometric"
    }

    fn members(&self, symbols: &Symbols) -> Vec<Member> {
        let wave = |axis, function| {
            let phase = Expr::product([Leaf::Slot(0).into(), Leaf::Coordinate(axis).into()]);
            let token = Token::new(phase.call(function), &[*self.frequencies.start()]);
            Member { term: token.into(), ranges: vec![self.frequencies.clone()] }
        };
        (0..symbols.axes.len())
            .flat_map(|axis| [Function::Sin, Function::Cos].map(|f| wave(axis, f)))
            .collect()
    }
}
