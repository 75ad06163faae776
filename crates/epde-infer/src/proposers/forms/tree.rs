//! Factors that are small trees: a function of a weighted sum, whose summands may hold such factors again.

use epde_core::{Expr, Factor, Function, Leaf, Operator, Term, Token, Value};

/// A number in a tree.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// Part of the form, like the 2 of a square.
    Fixed(f64),
    /// Fitted to the data.
    Free(f64),
}

pub use Number::{Fixed, Free};

impl Number {
    pub fn value(self) -> f64 {
        let (Fixed(value) | Free(value)) = self;
        value
    }

    fn expr(self, constants: &mut Vec<f64>) -> Expr {
        match self {
            Fixed(value) => value.into(),
            Free(value) => {
                constants.push(value);
                Leaf::Slot(constants.len() - 1).into()
            }
        }
    }
}

/// A function of a sum `s`, some with a number `c` of their own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outer {
    /// `s^c`.
    Power(Number),
    /// `abs(s)^c`, which is defined where noise or the law itself makes `s` negative.
    Modulus(Number),
    /// `s/(c + s)`.
    Saturation(Number),
    /// `min(s, c)`.
    Ceiling(Number),
    /// `abs(s + c) - abs(s - c)`, which is twice `s` held between `-c` and `c`.
    Clamp(Number),
    /// `s + abs(s)`, which is twice the positive part of `s`.
    Ramp,
    /// `1/(1 + exp(s))`.
    Logistic,
    /// `exp(s) + c*exp(-s)`, with `c` one or minus one.
    Hyperbolic(f64),
    Call(Function),
}

impl Outer {
    pub fn number(&mut self) -> Option<&mut Number> {
        match self {
            Self::Power(c) | Self::Modulus(c) | Self::Saturation(c) | Self::Ceiling(c) | Self::Clamp(c) => {
                Some(c)
            }
            _ => None,
        }
    }

    /// Whether scaling the sum only scales the factor, or shifts it.
    pub fn is_homogeneous(self) -> bool {
        use Function::{Log, Sign};
        !matches!(self, Self::Logistic | Self::Hyperbolic(_) | Self::Call(_))
            || matches!(self, Self::Call(Sign | Log))
    }
}

/// A weight times a term with no constants, and perhaps times a tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Summand {
    pub weight: Number,
    pub term: Term,
    pub inner: Option<Tree>,
}

impl Summand {
    pub fn new(weight: Number, term: &Term) -> Self {
        Self { weight, term: term.clone(), inner: None }
    }

    pub fn constant(value: f64) -> Self {
        Self::new(Free(value), &Term::ONE)
    }

    pub fn nested(weight: Number, inner: Tree) -> Self {
        Self { weight, term: Term::ONE, inner: Some(inner) }
    }

    pub fn is_constant(&self) -> bool {
        self.term == Term::ONE && self.inner.is_none()
    }

    pub fn expr(&self, constants: &mut Vec<f64>) -> Expr {
        let weight = self.weight.expr(constants);
        let inner = self.inner.as_ref().map(|tree| tree.expr(constants));
        Expr::product([weight, self.term.expr()].into_iter().chain(inner))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    pub outer: Outer,
    pub sum: Vec<Summand>,
}

impl Tree {
    pub fn new(outer: Outer, sum: impl Into<Vec<Summand>>) -> Self {
        Self { outer, sum: sum.into() }
    }

    /// A function of one term.
    pub fn of(outer: Outer, term: &Term) -> Self {
        Self::new(outer, [Summand::new(Fixed(1.0), term)])
    }

    /// The argument. Its free numbers join `constants`, and it holds their slots.
    pub fn argument(&self, constants: &mut Vec<f64>) -> Expr {
        Expr::sum(self.sum.iter().map(|summand| summand.expr(constants)))
    }

    pub fn expr(&self, constants: &mut Vec<f64>) -> Expr {
        let (s, negated) = (self.argument(constants), |expr: Expr| expr.times((-1.0).into()));
        let mut power = |base: Expr, exponent: Number| match exponent {
            Fixed(half) if half.abs() == 0.5 => base.call(Function::Sqrt).pow(half.signum()),
            _ => base.combine(Operator::Pow, exponent.expr(constants)),
        };
        match self.outer {
            Outer::Power(exponent) => power(s, exponent),
            Outer::Modulus(exponent) => power(s.call(Function::Abs), exponent),
            Outer::Saturation(half) => s.clone().times(half.expr(constants).plus(s).pow(-1.0)),
            Outer::Ceiling(limit) => s.combine(Operator::Min, limit.expr(constants)),
            Outer::Clamp(limit) => {
                let limit = limit.expr(constants);
                let [above, below] =
                    [limit.clone(), negated(limit)].map(|c| s.clone().plus(c).call(Function::Abs));
                above.plus(negated(below))
            }
            Outer::Ramp => s.clone().plus(s.call(Function::Abs)),
            Outer::Logistic => s.call(Function::Exp).plus(1.0.into()).pow(-1.0),
            Outer::Hyperbolic(sign) => {
                s.clone().call(Function::Exp).plus(negated(s).call(Function::Exp).times(sign.into()))
            }
            Outer::Call(function) => s.call(function),
        }
    }

    /// The tree as a factor of a term, up to its sign: a whole power is not written with all its summands negative.
    pub fn factor(&self) -> Factor {
        let (mut tree, mut constants) = (self.clone(), Vec::new());
        let is_whole = matches!(self.outer, Outer::Power(Fixed(n)) if n.fract() == 0.0);
        if is_whole && self.sum.iter().all(|summand| summand.weight.value() < 0.0) {
            for Summand { weight: Fixed(weight) | Free(weight), .. } in &mut tree.sum {
                *weight = -*weight;
            }
        }
        let (base, power) = match tree.expr(&mut constants) {
            Expr::Power(base, n) if n.fract() == 0.0 => (*base, n.0 as i32),
            expr => (expr, 1),
        };
        Factor { token: Token::new(base, &constants), power }
    }

    /// Gives the free numbers these values, in the order of their slots.
    pub fn assign(&mut self, values: &mut dyn Iterator<Item = f64>) {
        let assign = |number: &mut Number, values: &mut dyn Iterator<Item = f64>| {
            if let Free(value) = number {
                *value = values.next().unwrap_or(*value);
            }
        };
        for Summand { weight, inner, .. } in &mut self.sum {
            assign(weight, values);
            inner.iter_mut().for_each(|tree| tree.assign(values));
        }
        self.outer.number().into_iter().for_each(|number| assign(number, values));
    }

    /// The term that the tree equals up to its scale, if it is only a whole power of one.
    pub fn as_term(&self) -> Option<Term> {
        match (self.outer, &self.sum[..]) {
            (Outer::Power(Fixed(n)), [Summand { term, inner: None, .. }]) if n.fract() == 0.0 => {
                Some(term.pow(n as i32))
            }
            _ => None,
        }
    }

    /// Puts the summands in one order, and fixes a weight where the scale of the sum has no effect. Returns the
    /// factor by which that shrinks a power.
    pub fn normalise(&mut self) -> f64 {
        for Summand { weight, term, inner } in &mut self.sum {
            let Some(tree) = inner else { continue };
            let scale = tree.normalise();
            if scale != 1.0 {
                *weight = Free(weight.value() * scale);
            }
            if let Some(power) = tree.as_term() {
                (*term, *inner) = (term.times(&power), None);
            }
        }
        // A constant is written last, but first in a denominator.
        let last = !matches!(self.outer, Outer::Power(exponent) if exponent.value() < 0.0);
        self.sum.sort_by_key(|s| (s.is_constant() == last, s.inner.is_some(), s.term.clone()));
        let first = self.sum.iter().position(|summand| !summand.is_constant());
        let is_fixed = self.sum.iter().any(|summand| matches!(summand.weight, Fixed(_)));
        let Some(first) = first.filter(|_| self.outer.is_homogeneous() && !is_fixed) else { return 1.0 };
        let weight = self.sum[first].weight.value();
        self.sum.iter_mut().for_each(|summand| summand.weight = Free(summand.weight.value() / weight.abs()));
        self.sum[first].weight = Fixed(weight.signum());
        match &mut self.outer {
            Outer::Power(exponent) | Outer::Modulus(exponent) => weight.abs().powf(exponent.value()),
            outer => {
                outer.number().into_iter().for_each(|own| *own = Free(own.value() / weight.abs()));
                1.0
            }
        }
    }
}
