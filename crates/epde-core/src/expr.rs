//! Expressions: their one evaluator, and their exact partial derivatives.

use epde_diff::Orders;

use crate::{Function, Operator, Value};

/// A float that can be compared and hashed, so that expressions can be.
pub type Real = ordered_float::OrderedFloat<f64>;

/// A variable or one of its derivatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Jet {
    /// The position in [`Symbols::variables`](crate::Symbols::variables).
    pub variable: usize,
    /// How often it is differentiated along each axis.
    pub orders: Orders,
}

impl Jet {
    /// The variable itself.
    pub fn of(variable: usize) -> Self {
        Self { variable, orders: Orders::NONE }
    }

    /// A derivative along one axis.
    pub fn along(variable: usize, axis: usize, order: u8) -> Self {
        Self { variable, orders: Orders::along(axis, order) }
    }

    /// The highest order of any of the jets, along each axis.
    pub fn highest(jets: impl IntoIterator<Item = Self>) -> Orders {
        let higher =
            |most: Orders, jet: Self| Orders(std::array::from_fn(|axis| most[axis].max(jet.orders[axis])));
        jets.into_iter().fold(Orders::NONE, higher)
    }

    /// How strong its claim to the left-hand side is: by its order along `time` first.
    pub fn seniority(self, time: Option<usize>) -> (u8, u32) {
        (time.map_or(0, |axis| self.orders[axis]), self.orders.total())
    }

    /// Whether any order is above zero.
    pub fn is_derivative(self) -> bool {
        self.orders != Orders::NONE
    }
}

/// What an expression depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Leaf {
    /// The coordinate along the axis at this position.
    Coordinate(usize),
    /// A variable or a derivative.
    Jet(Jet),
    /// The free constant with this index.
    Slot(usize),
}

/// A mathematical expression. Build it with [`sum`](Self::sum), [`product`](Self::product),
/// [`pow`](Self::pow) and [`call`](Self::call), which fold constants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Expr {
    /// A fixed number.
    Number(Real),
    /// A coordinate, a variable, a derivative or a free constant.
    Leaf(Leaf),
    /// A sum of two or more parts.
    Sum(Vec<Expr>),
    /// A product of two or more parts.
    Product(Vec<Expr>),
    /// A base and its exponent.
    Power(Box<Expr>, Real),
    /// A function and its argument.
    Call(Function, Box<Expr>),
    /// A function of two arguments, such as a power whose exponent is fitted.
    Binary(Operator, Box<[Expr; 2]>),
}

impl From<f64> for Expr {
    fn from(value: f64) -> Self {
        Self::Number(value.into())
    }
}

impl From<Leaf> for Expr {
    fn from(leaf: Leaf) -> Self {
        Self::Leaf(leaf)
    }
}

impl From<Jet> for Expr {
    fn from(jet: Jet) -> Self {
        Self::Leaf(Leaf::Jet(jet))
    }
}

impl Expr {
    /// The sum of the parts.
    pub fn sum(parts: impl IntoIterator<Item = Self>) -> Self {
        let (mut constant, mut rest) = (0.0, Vec::new());
        let flat = parts.into_iter().flat_map(|p| if let Self::Sum(inner) = p { inner } else { vec![p] });
        for part in flat {
            match part {
                Self::Number(value) => constant += value.0,
                other => rest.push(other),
            }
        }
        Self::gather(constant, 0.0, rest, Self::Sum)
    }

    /// The product of the parts.
    pub fn product(parts: impl IntoIterator<Item = Self>) -> Self {
        let (mut constant, mut rest) = (1.0, Vec::new());
        let flat = parts.into_iter().flat_map(|p| if let Self::Product(inner) = p { inner } else { vec![p] });
        for part in flat {
            match part {
                Self::Number(value) => constant *= value.0,
                other => rest.push(other),
            }
        }
        if constant == 0.0 { 0.0.into() } else { Self::gather(constant, 1.0, rest, Self::Product) }
    }

    fn gather(constant: f64, neutral: f64, mut parts: Vec<Self>, node: fn(Vec<Self>) -> Self) -> Self {
        if constant != neutral || parts.is_empty() {
            parts.insert(0, constant.into());
        }
        if parts.len() == 1 { parts.remove(0) } else { node(parts) }
    }

    /// The expression to a power.
    pub fn pow(self, exponent: f64) -> Self {
        match (self, exponent) {
            (_, 0.0) => 1.0.into(),
            (base, 1.0) => base,
            (Self::Number(value), _) => value.0.power(exponent).into(),
            (base, _) => Self::Power(Box::new(base), exponent.into()),
        }
    }

    /// A function of the expression.
    pub fn call(self, function: Function) -> Self {
        match self {
            Self::Number(value) => value.0.apply(function).into(),
            argument => Self::Call(function, Box::new(argument)),
        }
    }

    /// Whether it, or any expression below it, passes a test.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any(test))
    }

    /// The variable or derivative and its delay, if this is a delayed value.
    pub fn as_delay(&self) -> Option<(Jet, &Self)> {
        let Self::Binary(Operator::Delay, pair) = self else { return None };
        if let Self::Leaf(Leaf::Jet(jet)) = pair[0] { Some((jet, &pair[1])) } else { None }
    }

    /// The field, if this is its white noise.
    pub fn as_noise(&self) -> Option<usize> {
        let Self::Call(Function::Noise, field) = self else { return None };
        if let Self::Leaf(Leaf::Jet(jet)) = **field { Some(jet.variable) } else { None }
    }

    /// Whether this is the number zero.
    pub fn is_zero(&self) -> bool {
        *self == 0.0.into()
    }

    /// Whether it depends on no coordinate and no variable.
    pub fn is_constant(&self) -> bool {
        !matches!(self, Self::Leaf(Leaf::Coordinate(_) | Leaf::Jet(_)))
            && self.parts().iter().all(Self::is_constant)
    }

    /// The expressions directly below this one.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Number(_) | Self::Leaf(_) => &[],
            Self::Sum(parts) | Self::Product(parts) => parts,
            Self::Power(inner, _) | Self::Call(_, inner) => std::slice::from_ref(inner),
            Self::Binary(_, pair) => &pair[..],
        }
    }

    /// The number of nodes in its tree.
    pub fn size(&self) -> usize {
        1 + self.parts().iter().map(Self::size).sum::<usize>()
    }

    /// The expression with something else for each slot.
    pub fn with_slots(&self, slot: impl Fn(usize) -> Self) -> Self {
        self.evaluate(&|leaf| if let Leaf::Slot(index) = leaf { slot(index) } else { leaf.into() })
    }

    /// The value, given that of each leaf.
    pub fn evaluate<V: Value>(&self, leaf: &impl Fn(Leaf) -> V) -> V {
        let fold = |parts: &[Self], combine: fn(V, V) -> V, empty: f64| {
            parts.iter().map(|part| part.evaluate(leaf)).reduce(combine).unwrap_or_else(|| V::number(empty))
        };
        match self {
            Self::Number(value) => V::number(value.0),
            Self::Leaf(which) => leaf(*which),
            Self::Sum(parts) => fold(parts, V::plus, 0.0),
            Self::Product(parts) => fold(parts, V::times, 1.0),
            Self::Power(base, exponent) => base.evaluate(leaf).power(exponent.0),
            Self::Call(function, argument) => argument.evaluate(leaf).apply(*function),
            Self::Binary(operator, pair) => pair[0].evaluate(leaf).combine(*operator, pair[1].evaluate(leaf)),
        }
    }

    /// The leaves, sorted and without repeats.
    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = match self {
            Self::Leaf(leaf) => vec![*leaf],
            _ => self.parts().iter().flat_map(Self::leaves).collect(),
        };
        leaves.sort_unstable();
        leaves.dedup();
        leaves
    }

    /// The variables and derivatives that the expression reads.
    pub fn jets(&self) -> Vec<Jet> {
        let jet = |leaf| if let Leaf::Jet(jet) = leaf { Some(jet) } else { None };
        self.leaves().into_iter().filter_map(jet).collect()
    }

    /// The partial derivative by one leaf, with every other leaf, delayed value and noise held fixed.
    pub fn partial(&self, by: Leaf) -> Self {
        match self {
            Self::Number(_) => 0.0.into(),
            Self::Leaf(leaf) => f64::from(u8::from(*leaf == by)).into(),
            Self::Sum(parts) => Self::sum(parts.iter().map(|part| part.partial(by))),
            Self::Product(parts) => Self::sum((0..parts.len()).map(|i| {
                Self::product(
                    parts.iter().enumerate().map(|(j, p)| if i == j { p.partial(by) } else { p.clone() }),
                )
            })),
            Self::Power(base, n) => {
                Self::product([n.0.into(), base.clone().pow(n.0 - 1.0), base.partial(by)])
            }
            Self::Call(function, inner) => {
                Self::product([slope(*function, (**inner).clone()), inner.partial(by)])
            }
            Self::Binary(operator, pair) => {
                let slopes = slopes(*operator, pair).into_iter().zip(pair.iter());
                Self::sum(slopes.map(|(slope, part)| slope.times(part.partial(by))))
            }
        }
    }

    /// The total derivative of these orders along the axes.
    pub fn derivative(&self, orders: Orders) -> Self {
        let steps = (0..Orders::AXES).flat_map(|axis| (0..orders[axis]).map(move |_| axis));
        steps.fold(self.clone(), |expr, axis| expr.total_derivative(axis))
    }

    /// The derivative along an axis, through the variables and the coordinate.
    pub fn total_derivative(&self, axis: usize) -> Self {
        let through = |jet: Jet| {
            let next = Jet { orders: jet.orders.with(axis, jet.orders[axis] + 1), ..jet };
            self.partial(Leaf::Jet(jet)).times(next.into())
        };
        Self::sum(self.jets().into_iter().map(through).chain([self.partial(Leaf::Coordinate(axis))]))
    }
}

/// Evaluating on expressions substitutes them for the leaves.
impl Value for Expr {
    fn number(value: f64) -> Self {
        value.into()
    }

    fn plus(self, other: Self) -> Self {
        Self::sum([self, other])
    }

    fn times(self, other: Self) -> Self {
        Self::product([self, other])
    }

    fn power(self, exponent: f64) -> Self {
        self.pow(exponent)
    }

    fn apply(self, function: Function) -> Self {
        self.call(function)
    }

    fn combine(self, operator: Operator, other: Self) -> Self {
        match (operator, self, other) {
            (_, Self::Number(a), Self::Number(b)) => a.0.combine(operator, b.0).into(),
            (Operator::Pow, base, Self::Number(exponent)) => base.pow(exponent.0),
            (Operator::Delay, value, delay) if delay.is_zero() => value,
            (_, a, b) => Self::Binary(operator, Box::new([a, b])),
        }
    }
}

/// The derivatives of an operator by its two arguments.
fn slopes(operator: Operator, [a, b]: &[Expr; 2]) -> [Expr; 2] {
    let power = |exponent: Expr| a.clone().combine(Operator::Pow, exponent);
    let lead = b.clone().times((-1.0).into()).plus(a.clone()).call(Function::Sign);
    let share = |sign: f64| lead.clone().times((sign / 2.0).into()).plus(0.5.into());
    match operator {
        // The floor gives the limit of aᵇ·ln a where a is zero.
        Operator::Pow => [
            power(b.clone().plus((-1.0).into())).times(b.clone()),
            power(b.clone())
                .times(a.clone().combine(Operator::Max, f64::MIN_POSITIVE.into()).call(Function::Log)),
        ],
        Operator::Min => [share(-1.0), share(1.0)],
        Operator::Max => [share(1.0), share(-1.0)],
        Operator::Delay => {
            [0.0.into(), a.total_derivative(0).combine(operator, b.clone()).times((-1.0).into())]
        }
    }
}

/// The derivative of a function at `x`.
fn slope(function: Function, x: Expr) -> Expr {
    let negated = |e: Expr| e.times((-1.0).into());
    match function {
        Function::Sin => x.call(Function::Cos),
        Function::Cos => negated(x.call(Function::Sin)),
        Function::Tan => x.call(Function::Cos).pow(-2.0),
        Function::Exp => x.call(Function::Exp),
        Function::Log => x.pow(-1.0),
        Function::Sqrt => x.pow(-0.5).times(0.5.into()),
        Function::Abs => x.call(Function::Sign),
        Function::Sign | Function::Noise => 0.0.into(),
        Function::Tanh => negated(x.call(Function::Tanh).pow(2.0)).plus(1.0.into()),
    }
}
