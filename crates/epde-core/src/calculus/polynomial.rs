//! Polynomials in the variables and their derivatives.

use std::collections::BTreeMap;
use std::iter::{Sum, repeat_n};

use epde_diff::Orders;

use crate::{Expr, Jet, Leaf, Term};

/// Two coefficients that differ by less than this share are the same.
pub(super) const ROUNDING: f64 = 1e-12;
/// A user's token that multiplies out to more monomials than this is not treated as a polynomial.
const MOST_MONOMIALS: usize = 256;

/// A coefficient, and the jets that it multiplies.
type Monomial<'a> = (f64, &'a [Jet]);

/// The coefficient of each product of jets. A product lists its jets in order, once for each power.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polynomial(BTreeMap<Vec<Jet>, f64>);

/// `scale · ∂ᵒʳᵈᵉʳˢ` of a product of variables, as u·u_x = ½·(u²)_x.
#[derive(Clone, Debug, PartialEq)]
pub struct Primitive {
    /// The multiplier.
    pub scale: f64,
    /// The derivative.
    pub orders: Orders,
    /// The variables of the product in order, once for each power.
    pub variables: Vec<usize>,
}

impl Polynomial {
    /// The product of these variables.
    pub fn product(variables: impl IntoIterator<Item = usize>) -> Self {
        Self::collected([(variables.into_iter().map(Jet::of).collect(), 1.0)])
    }

    /// The term multiplied out, if it is a polynomial with no free constant.
    pub fn of(term: &Term) -> Option<Self> {
        term.factors().iter().try_fold(Self::product([]), |product, factor| {
            Some(product.times(&Self::of_power(&factor.token.expr, factor.power.into())?))
        })
    }

    fn of_power(base: &Expr, power: f64) -> Option<Self> {
        let polynomial = match base {
            Expr::Leaf(Leaf::Jet(jet))
                if power >= 0.0 && power <= f64::from(u8::MAX) && power.fract() == 0.0 =>
            {
                Self::collected([(vec![*jet; power as usize], 1.0)])
            }
            _ if power != 1.0 => return None,
            Expr::Number(value) => Self::product([]).scaled(value.0),
            Expr::Power(base, exponent) => Self::of_power(base, exponent.0)?,
            Expr::Sum(parts) => parts.iter().map(|part| Self::of_power(part, 1.0)).sum::<Option<Self>>()?,
            Expr::Product(parts) => parts.iter().try_fold(Self::product([]), |product, part| {
                Some(product.times(&Self::of_power(part, 1.0)?)).filter(|all| all.0.len() <= MOST_MONOMIALS)
            })?,
            _ => return None,
        };
        Some(polynomial)
    }

    fn collected(monomials: impl IntoIterator<Item = (Vec<Jet>, f64)>) -> Self {
        let mut sum = BTreeMap::new();
        for (mut jets, coefficient) in monomials {
            jets.sort_unstable();
            *sum.entry(jets).or_insert(0.0) += coefficient;
        }
        sum.retain(|_, coefficient| *coefficient != 0.0);
        Self(sum)
    }

    /// Each coefficient, with the jets that it multiplies.
    pub fn monomials(&self) -> impl ExactSizeIterator<Item = (f64, &[Jet])> {
        self.0.iter().map(|(jets, &coefficient)| (coefficient, &jets[..]))
    }

    /// The monomials as terms.
    pub fn terms(&self) -> Vec<(f64, Term)> {
        self.monomials().map(|(coefficient, jets)| (coefficient, term(jets))).collect()
    }

    /// The whole as one term: an operator, or else its only product without that one's coefficient.
    pub fn term(&self) -> Term {
        match &self.terms()[..] {
            [(_, only)] => only.clone(),
            terms => Term::operator(terms),
        }
    }

    /// The polynomial times a number.
    pub fn scaled(self, factor: f64) -> Self {
        Self::collected(self.0.into_iter().map(|(jets, coefficient)| (jets, factor * coefficient)))
    }

    /// The product of two polynomials.
    pub fn times(&self, other: &Self) -> Self {
        let pairs = self.monomials().flat_map(|a| other.monomials().map(move |b| (a, b)));
        Self::collected(pairs.map(|((a, left), (b, right))| ([left, right].concat(), a * b)))
    }

    /// The derivative along an axis.
    pub fn derivative(&self, axis: usize) -> Self {
        let raised = |jets: &[Jet], which: usize| {
            let mut jets = jets.to_vec();
            jets[which].orders.0[axis] += 1;
            jets
        };
        Self::collected(
            self.monomials().flat_map(|(c, jets)| (0..jets.len()).map(move |which| (raised(jets, which), c))),
        )
    }

    /// The Laplacian over these axes.
    pub fn laplacian(&self, axes: &[usize]) -> Self {
        axes.iter().map(|&axis| self.derivative(axis).derivative(axis)).sum()
    }

    /// The derivatives of products of variables that the polynomial is the sum of, if it is such a sum.
    ///
    /// Differentiating keeps a product's variables, and spreads the same orders over them in each monomial. So those
    /// two name the only derivative that a monomial can come from.
    pub fn primitives(&self) -> Option<Vec<Primitive>> {
        let mut groups: BTreeMap<(Vec<usize>, Orders), Vec<Monomial>> = BTreeMap::new();
        for (coefficient, jets) in self.monomials() {
            let mut orders = Orders::NONE;
            for (axis, order) in jets.iter().flat_map(|jet| jet.orders.0.into_iter().enumerate()) {
                orders.0[axis] = orders[axis].checked_add(order)?;
            }
            let variables = jets.iter().map(|jet| jet.variable).collect();
            groups.entry((variables, orders)).or_default().push((coefficient, jets));
        }
        let primitive = |((variables, orders), own): ((Vec<usize>, Orders), Vec<Monomial>)| {
            let mut whole = Self::product(variables.iter().copied());
            for axis in (0..Orders::AXES).flat_map(|axis| repeat_n(axis, orders[axis].into())) {
                whole = Some(whole.derivative(axis)).filter(|whole| whole.0.len() <= own.len())?;
            }
            let scale = own[0].0 / whole.0.get(own[0].1)?;
            let agrees = |((a, left), (b, right)): (Monomial, &Monomial)| {
                left == *right && (scale * a - b).abs() <= ROUNDING * b.abs()
            };
            let same = whole.0.len() == own.len() && whole.monomials().zip(&own).all(agrees);
            same.then_some(Primitive { scale, orders, variables })
        };
        groups.into_iter().map(primitive).collect()
    }
}

impl Sum for Polynomial {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        Self::collected(parts.flat_map(|part| part.0))
    }
}

/// The product of these jets.
fn term(jets: &[Jet]) -> Term {
    jets.iter().fold(Term::ONE, |product, &jet| product.times(&jet.into()))
}
