//! What an expression can be evaluated on: numbers and arrays.

use ndarray::{CowArray, IxDyn, arr0};

/// An elementary function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Function {
    Sin,
    Cos,
    Tan,
    Exp,
    Log,
    Sqrt,
    Abs,
    Sign,
    Tanh,
    /// The unit white noise of the field that is its argument. It has no value at a point.
    Noise,
}

impl Function {
    /// Every function of the notation that has a value at a point.
    pub const ALL: [Self; 9] = {
        use Function::*;
        [Sin, Cos, Tan, Exp, Log, Sqrt, Abs, Sign, Tanh]
    };

    /// The name in the notation.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sin => "sin",
            Self::Cos => "cos",
            Self::Tan => "tan",
            Self::Exp => "exp",
            Self::Log => "log",
            Self::Sqrt => "sqrt",
            Self::Abs => "abs",
            Self::Sign => "sign",
            Self::Tanh => "tanh",
            Self::Noise => "noise",
        }
    }
}

/// A function of two arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operator {
    /// The first to the power of the second.
    Pow,
    /// The lesser.
    Min,
    /// The greater.
    Max,
    /// The first, a variable or a derivative, as it was earlier by the second. It has no value at a point.
    Delay,
}

impl Operator {
    /// Those that the notation writes as functions, with their names.
    pub const NAMED: [(Self, &str); 2] = [(Self::Min, "min"), (Self::Max, "max")];
}

/// The arithmetic that [`Expr::evaluate`](crate::Expr::evaluate) needs.
pub trait Value: Sized {
    /// A constant.
    fn number(value: f64) -> Self;
    /// The sum.
    fn plus(self, other: Self) -> Self;
    /// The product.
    fn times(self, other: Self) -> Self;
    /// A real power.
    fn power(self, exponent: f64) -> Self;
    /// An elementary function of the value.
    fn apply(self, function: Function) -> Self;
    /// A function of the value and another.
    fn combine(self, operator: Operator, other: Self) -> Self;
}

impl Value for f64 {
    fn number(value: f64) -> Self {
        value
    }

    fn plus(self, other: Self) -> Self {
        self + other
    }

    fn times(self, other: Self) -> Self {
        self * other
    }

    fn power(self, exponent: f64) -> Self {
        let whole = exponent as i32;
        if f64::from(whole) == exponent { self.powi(whole) } else { self.powf(exponent) }
    }

    fn apply(self, function: Function) -> Self {
        match function {
            Function::Sin => self.sin(),
            Function::Cos => self.cos(),
            Function::Tan => self.tan(),
            Function::Exp => self.exp(),
            Function::Log => self.ln(),
            Function::Sqrt => self.sqrt(),
            Function::Abs => self.abs(),
            Function::Sign if self == 0.0 => 0.0,
            Function::Sign => self.signum(),
            Function::Tanh => self.tanh(),
            Function::Noise => f64::NAN,
        }
    }

    fn combine(self, operator: Operator, other: Self) -> Self {
        match operator {
            _ if self.is_nan() || other.is_nan() => f64::NAN,
            Operator::Pow => self.power(other),
            Operator::Min => self.min(other),
            Operator::Max => self.max(other),
            Operator::Delay => f64::NAN,
        }
    }
}

/// An array that broadcasts: a value that varies along one axis has length one on the others, so a
/// token of one coordinate costs that axis and not the grid.
pub type Tensor<'a> = CowArray<'a, f64, IxDyn>;

fn map(tensor: Tensor<'_>, f: impl Fn(f64) -> f64) -> Tensor<'_> {
    if tensor.is_view() { tensor.mapv(f).into() } else { tensor.mapv_into(f) }
}

/// Combines two tensors, in place where one of them allows it.
fn combine<'a>(a: Tensor<'a>, b: Tensor<'a>, f: impl Fn(f64, f64) -> f64) -> Tensor<'a> {
    if (b.len(), b.is_owned()) > (a.len(), a.is_owned()) { onto(b, a, |y, x| f(x, y)) } else { onto(a, b, f) }
}

fn onto<'a>(mut large: Tensor<'a>, small: Tensor<'a>, f: impl Fn(f64, f64) -> f64) -> Tensor<'a> {
    if let (1, Some(&scalar)) = (small.len(), small.first()) {
        return map(large, |x| f(x, scalar));
    }
    if large.is_view()
        && large.shape() == small.shape()
        && let (Some(xs), Some(ys)) = (large.as_slice(), small.as_slice())
    {
        let values: Vec<f64> = xs.iter().zip(ys).map(|(&x, &y)| f(x, y)).collect();
        return ndarray::Array::from_shape_vec(large.raw_dim(), values).expect("equal shapes").into();
    }
    if small.broadcast(large.raw_dim()).is_none() {
        let shape: Vec<usize> = large.shape().iter().zip(small.shape()).map(|(&m, &n)| m.max(n)).collect();
        let spread = large.broadcast(shape).expect("tensors of one grid broadcast together");
        large = spread.as_standard_layout().into_owned().into();
    }
    large.zip_mut_with(&small, |x, &y| *x = f(*x, y));
    large
}

impl Value for Tensor<'_> {
    fn number(value: f64) -> Self {
        arr0(value).into_dyn().into()
    }

    fn plus(self, other: Self) -> Self {
        combine(self, other, |x, y| x + y)
    }

    fn times(self, other: Self) -> Self {
        combine(self, other, |x, y| x * y)
    }

    fn power(self, exponent: f64) -> Self {
        // Spelling out the usual powers lets the loops vectorise.
        match exponent {
            1.0 => self,
            2.0 => map(self, |x| x * x),
            3.0 => map(self, |x| x * x * x),
            4.0 => map(self, |x| (x * x) * (x * x)),
            -1.0 => map(self, f64::recip),
            -2.0 => map(self, |x| (x * x).recip()),
            _ => map(self, |x| x.power(exponent)),
        }
    }

    fn apply(self, function: Function) -> Self {
        map(self, |x| x.apply(function))
    }

    fn combine(self, operator: Operator, other: Self) -> Self {
        combine(self, other, |x, y| x.combine(operator, y))
    }
}
