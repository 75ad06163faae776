//! Values at many points with their derivatives by a few constants: forward differentiation.

use epde_core::{Expr, Function, Leaf, Operator, Value};

/// A list of one value stands for that value at every point.
#[derive(Clone, Debug, Default)]
pub struct Dual {
    pub values: Vec<f64>,
    /// The derivative by each slot that has an effect.
    pub slopes: Vec<(usize, Vec<f64>)>,
}

impl From<Vec<f64>> for Dual {
    fn from(values: Vec<f64>) -> Self {
        Self { values, slopes: Vec::new() }
    }
}

/// Combines two lists point by point.
pub fn zip(mut a: Vec<f64>, b: &[f64], f: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    match (&a[..], b) {
        (_, &[y]) => a.iter_mut().for_each(|x| *x = f(*x, y)),
        (&[x], _) => a = b.iter().map(|&y| f(x, y)).collect(),
        _ => a.iter_mut().zip(b).for_each(|(x, &y)| *x = f(*x, y)),
    }
    a
}

impl Dual {
    pub fn slot(index: usize, value: f64) -> Self {
        Self { values: vec![value], slopes: vec![(index, vec![1.0])] }
    }

    /// The chain rule. The rate is computed only if a slope needs it.
    fn chain(&mut self, rate: impl FnOnce(&[f64]) -> Vec<f64>) {
        if !self.slopes.is_empty() {
            let rate = rate(&self.values);
            for (_, slope) in &mut self.slopes {
                *slope = zip(std::mem::take(slope), &rate, |x, y| x * y);
            }
        }
    }

    /// Other values, with the sum of both sets of slopes.
    fn merged(mut self, other: Self, values: impl FnOnce(Vec<f64>, &[f64]) -> Vec<f64>) -> Self {
        for (slot, slope) in other.slopes {
            match self.slopes.iter_mut().find(|(own, _)| *own == slot) {
                Some((_, own)) => *own = zip(slope, own, |x, y| x + y),
                None => self.slopes.push((slot, slope)),
            }
        }
        Self { values: values(self.values, &other.values), slopes: self.slopes }
    }

    fn map(mut self, f: impl Fn(f64) -> f64) -> Self {
        self.values.iter_mut().for_each(|x| *x = f(*x));
        self
    }
}

impl Value for Dual {
    fn number(value: f64) -> Self {
        vec![value].into()
    }

    fn plus(self, other: Self) -> Self {
        self.merged(other, |a, b| zip(a, b, |x, y| x + y))
    }

    fn times(mut self, mut other: Self) -> Self {
        self.chain(|_| other.values.clone());
        other.chain(|_| self.values.clone());
        self.merged(other, |a, b| zip(a, b, |x, y| x * y))
    }

    /// A pole between the points makes the power undefined, like one on a point.
    fn power(mut self, exponent: f64) -> Self {
        let first = self.values[0];
        if exponent < 0.0 && !self.values.iter().fold(true, |all, x| all & (x * first > 0.0)) {
            return self.map(|_| f64::NAN);
        }
        let raised = |values: &[f64], exponent: f64| -> Vec<f64> {
            match exponent {
                1.0 => values.to_vec(),
                2.0 => values.iter().map(|x| x * x).collect(),
                -1.0 => values.iter().map(|x| x.recip()).collect(),
                -2.0 => values.iter().map(|x| (x * x).recip()).collect(),
                _ => values.iter().map(|x| x.power(exponent)).collect(),
            }
        };
        self.chain(|values| zip(raised(values, exponent - 1.0), &[exponent], |x, y| x * y));
        Self { values: raised(&self.values, exponent), slopes: self.slopes }
    }

    fn apply(mut self, function: Function) -> Self {
        if function == Function::Exp {
            self = self.map(f64::exp);
            self.chain(<[f64]>::to_vec);
            return self;
        }
        self.chain(|values| {
            let slope = Expr::from(Leaf::Slot(0)).call(function).partial(Leaf::Slot(0));
            slope.evaluate::<Self>(&|_| values.to_vec().into()).values
        });
        self.map(|x| x.apply(function))
    }

    fn combine(mut self, operator: Operator, mut other: Self) -> Self {
        if operator == Operator::Pow {
            let base = self.map(|x| if x == 0.0 { f64::MIN_POSITIVE } else { x });
            return base.apply(Function::Log).times(other).apply(Function::Exp);
        }
        let values = zip(self.values.clone(), &other.values, |x, y| x.combine(operator, y));
        let chosen = |own: &[f64]| zip(own.to_vec(), &values, |x, y| f64::from(u8::from(x == y)));
        self.chain(chosen);
        other.chain(chosen);
        self.merged(other, |_, _| values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slopes_are_the_exact_partial_derivatives() {
        let ([a, b], x) = ([0, 1].map(|i| Expr::from(Leaf::Slot(i))), Expr::from(Leaf::Coordinate(0)));
        let rising = x.clone().combine(Operator::Pow, a.clone());
        let hill = rising.clone().times(rising.plus(b.clone()).pow(-1.0));
        let wave = a.times(x.clone()).call(Function::Sin).call(Function::Exp);
        let expr = hill.plus(wave.times(x.combine(Operator::Min, b)));
        let (points, constants) = ([0.3, 0.9, 2.0], [2.5, 1.2]);
        let dual = expr.evaluate(&|leaf| match leaf {
            Leaf::Slot(i) => Dual::slot(i, constants[i]),
            _ => points.to_vec().into(),
        });
        assert_eq!(dual.slopes.len(), 2);
        for (slot, slopes) in dual.slopes {
            for (x, slope) in points.into_iter().zip(slopes) {
                let at = |leaf| if let Leaf::Slot(i) = leaf { constants[i] } else { x };
                assert!((expr.partial(Leaf::Slot(slot)).evaluate::<f64>(&at) - slope).abs() < 1e-12);
            }
        }
    }
}
