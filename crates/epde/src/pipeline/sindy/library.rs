//! Polynomial, Fourier and PDE libraries.

use std::ops::RangeInclusive;

use epde_core::families::Derivatives;
use epde_core::{Equation, Expr, Function, Jet, Symbols, Term, Token, TokenFamily, Value};
use epde_diff::Orders;

use crate::pipeline::settings::{HIGHEST_ORDER, MaxOrder, within};
use crate::{Discovery, Error};

const DEGREE: u8 = 3;
const HIGHEST_DEGREE: u8 = 8;
const HIGHEST_HARMONIC: u8 = 16;
/// The highest order of a left-hand side that a sweep tries unasked.
const TIME_ORDER: u8 = 2;
/// The highest derivative in one space dimension, and in several.
const LINE_ORDER: u8 = 4;
const PLANE_ORDER: u8 = 2;
const MOST_TERMS: usize = 1000;

/// The recipe of a library.
pub(super) struct Library {
    /// The orders of the left-hand side to try.
    pub orders: RangeInclusive<u8>,
    degree: u8,
    harmonics: u8,
    /// The fields' space derivatives.
    derivatives: Vec<Term>,
    extras: Vec<Term>,
}

impl Library {
    pub fn new(discovery: &Discovery, symbols: &Symbols, max_order: MaxOrder) -> Result<Self, Error> {
        let settings = &discovery.experiment.sindy;
        let orders = match within("sindy.order", settings.order, 1..=max_order[0].unwrap_or(HIGHEST_ORDER))? {
            Some(order) => order..=order,
            None if max_order[0] == Some(0) => {
                return Err(Error::setting("tokens.max_order", 0, "1 or more in time"));
            }
            None => 1..=max_order[0].unwrap_or(TIME_ORDER),
        };
        let usual = if symbols.axes.len() > 2 { PLANE_ORDER } else { LINE_ORDER };
        let space =
            (1..symbols.axes.len()).fold(Orders::NONE, |all, a| all.with(a, max_order[a].unwrap_or(usual)));
        let jets =
            Derivatives { orders: space, mixed: true }.members(symbols).into_iter().map(|member| member.term);

        let mut extras =
            settings.terms.iter().map(|text| symbols.parse_term(text)).collect::<Result<Vec<_>, _>>()?;
        for family in &discovery.families {
            for member in family.members(symbols) {
                if !member.ranges.is_empty() {
                    let expected = "a family without free constants, which regression cannot fit";
                    return Err(Error::setting("token_family", family.name(), expected));
                }
                extras.push(member.term);
            }
        }
        within("sindy.fourier", Some(settings.fourier), 0..=HIGHEST_HARMONIC)?;
        Ok(Self {
            orders,
            degree: within("sindy.degree", settings.degree, 0..=HIGHEST_DEGREE)?.unwrap_or(DEGREE),
            harmonics: settings.fourier,
            derivatives: jets.filter(|term| term.as_jet().is_some_and(Jet::is_derivative)).collect(),
            extras,
        })
    }

    /// For each field, its time derivative of this order against the whole library: functions of the
    /// state and the inputs, each alone and times each space derivative.
    pub fn equations(&self, symbols: &Symbols, order: u8) -> Result<Vec<Equation>, Error> {
        let states = (0..order).flat_map(|n| (0..symbols.fields).map(move |field| Jet::along(field, 0, n)));
        let variables: Vec<Jet> =
            states.chain((symbols.fields..symbols.variables.len()).map(Jet::of)).collect();
        let mut functions = monomials(&variables, self.degree)?;
        for (k, &jet) in (1..=self.harmonics).flat_map(|k| variables.iter().map(move |jet| (k, jet))) {
            let wave =
                |function| Token::new(Expr::from(jet).times(f64::from(k).into()).call(function), &[]).into();
            functions.extend([Function::Sin, Function::Cos].map(wave));
        }
        check_size(functions.len() * (1 + self.derivatives.len()) + self.extras.len())?;
        let products = self.derivatives.iter().flat_map(|slope| functions.iter().map(|f| f.times(slope)));
        let mut terms: Vec<Term> = functions.iter().cloned().chain(products).collect();
        for extra in &self.extras {
            if extra
                .expr()
                .jets()
                .iter()
                .any(|jet| jet.variable < symbols.fields && jet.orders == Orders::along(0, order))
            {
                let expected =
                    format!("free of the left-hand sides, which have order {order}; set `sindy.order`");
                return Err(Error::setting(
                    "sindy.terms",
                    format!("`{}`", symbols.term_text(extra)),
                    expected,
                ));
            }
            if terms.iter().all(|term| term.expr() != extra.expr()) {
                terms.push(extra.clone());
            }
        }
        let rhs: Vec<_> = terms.into_iter().map(|term| (1.0, term)).collect();
        let equation = |field| Equation { field, lhs: Jet::along(field, 0, order).into(), rhs: rhs.clone() };
        Ok((0..symbols.fields).map(equation).collect())
    }
}

/// The products of up to `degree` variables, by rising degree.
fn monomials(variables: &[Jet], degree: u8) -> Result<Vec<Term>, Error> {
    // Each product goes with the position of its last variable, so that none is built twice.
    let (mut all, mut highest) = (vec![Term::ONE], vec![(0, Term::ONE)]);
    for _ in 0..degree {
        let raise = |(last, term): (usize, Term)| {
            (last..variables.len()).map(move |i| (i, term.times(&variables[i].into())))
        };
        highest = highest.into_iter().flat_map(raise).collect();
        all.extend(highest.iter().map(|(_, term)| term.clone()));
        check_size(all.len())?;
    }
    Ok(all)
}

fn check_size(terms: usize) -> Result<(), Error> {
    if terms > MOST_TERMS { Err(Error::LibraryTooLarge(MOST_TERMS)) } else { Ok(()) }
}
