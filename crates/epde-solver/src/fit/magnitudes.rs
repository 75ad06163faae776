//! The likely size of each parameter and hidden field, by dimensional analysis.
//!
//! The terms of a sum are of one size, what stands inside `exp` or `sin` is about one, and a rate is about its
//! state's spread over the data's pace. In logarithms these are linear equations, solved by least squares.

use epde_core::{Expr, Function, Jet, Leaf, Operator};
use epde_linalg::Normal;
use ndarray::{Array1, Array2};

use crate::System;

/// The pull toward a size of one, which settles what the equations leave open.
const RIDGE: f64 = 1e-4;
/// A parameter in an exponent, if nothing else is known.
const EXPONENT: f64 = 2.0;
/// The weights of a mere guess, such as that a logarithm is taken of a ratio, and of a certainty.
const LOOSELY: f64 = 0.1;
const FIRMLY: f64 = 100.0;

/// What the data say of sizes.
pub struct Known<'a> {
    /// For each parameter, the user's start.
    pub starts: &'a [Option<f64>],
    /// The size of a leaf, unless it belongs to a hidden field.
    pub size: &'a dyn Fn(Leaf) -> Option<f64>,
    /// A field's first value, if it is known.
    pub first: &'a dyn Fn(usize) -> Option<f64>,
    /// What a derivative divides its field's size by.
    pub divisor: &'a dyn Fn(Jet) -> f64,
}

pub struct Magnitudes {
    pub parameters: Vec<f64>,
    pub fields: Vec<f64>,
    /// For each parameter, whether it stands in an exponent.
    pub exponents: Vec<bool>,
}

/// A logarithm: its share of each parameter's, of each field's, and a constant.
type Form = Array1<f64>;

struct Analysis<'a> {
    known: &'a Known<'a>,
    width: usize,
    /// Forms that should be zero.
    rows: Vec<Form>,
    exponents: Vec<bool>,
}

impl Magnitudes {
    pub fn new(system: &System, known: &Known) -> Self {
        let parameters = known.starts.len();
        let width = parameters + system.fields.len();
        let mut analysis = Analysis { known, width, rows: Vec::new(), exponents: vec![false; parameters] };
        let next = |state: &Jet| Jet::along(state.variable, 0, state.orders[0] + 1);
        let rates = system.states().iter().map(next).zip(&system.rates);
        for (jet, expr) in
            rates.chain((0..).map(Jet::of).zip(&system.fields)).filter(|(_, expr)| !expr.is_zero())
        {
            let row = analysis.form(expr) - analysis.form(&jet.into());
            analysis.rows.push(row);
        }
        // A hidden field is at least as large as its known first value, and may be far larger.
        let firsts =
            (0..system.fields.len()).filter(|&field| (known.size)(Leaf::Jet(Jet::of(field))).is_none());
        let firsts = firsts.filter_map(|field| Some((parameters + field, (known.first)(field)?.abs())));
        let (firsts, mut logarithms): (Vec<_>, _) = (firsts.collect(), vec![f64::INFINITY; width]);
        for _ in 0..2 {
            for &(field, first) in &firsts {
                let weight = if logarithms[field] < first.ln() { FIRMLY } else { LOOSELY };
                analysis.rows.push(analysis.unknown(field, first.recip()) * weight);
            }
            logarithms = analysis.solve();
        }
        let mut sizes: Vec<f64> = logarithms.into_iter().map(f64::exp).collect();
        let given = |start: &Option<f64>| start.filter(|start| *start != 0.0).map(f64::abs);
        sizes.iter_mut().zip(known.starts).for_each(|(size, start)| *size = given(start).unwrap_or(*size));
        let field = |(field, size)| (known.size)(Leaf::Jet(Jet::of(field))).unwrap_or(size);
        let fields = sizes.split_off(parameters).into_iter().enumerate().map(field).collect();
        Self { parameters: sizes, fields, exponents: analysis.exponents }
    }
}

impl Analysis<'_> {
    fn solve(&self) -> Vec<f64> {
        let (width, entry) =
            (self.width, |i: usize, j: usize| self.rows.iter().map(|row| row[i] * row[j]).sum::<f64>());
        let normal = Normal {
            curvature: Array2::from_shape_fn((width, width), |(i, j)| {
                entry(i, j) + if i == j { RIDGE } else { 0.0 }
            }),
            descent: Array1::from_shape_fn(width, |i| -entry(i, width)),
        };
        normal.solve().map_or_else(|| vec![0.0; width], |(step, _)| step)
    }

    fn constant(&self, size: f64) -> Form {
        let mut form = Form::zeros(self.width + 1);
        form[self.width] = if size.is_normal() { size.abs().ln() } else { 0.0 };
        form
    }

    fn unknown(&self, index: usize, factor: f64) -> Form {
        let mut form = self.constant(factor);
        form[index] = 1.0;
        form
    }

    fn form(&mut self, expr: &Expr) -> Form {
        let mut parts: Vec<Form> = expr.parts().iter().map(|part| self.form(part)).collect();
        let sum = parts.iter().fold(self.constant(1.0), |sum, part| sum + part);
        match expr {
            Expr::Number(value) => self.constant(value.0),
            Expr::Leaf(Leaf::Slot(slot)) => match self.known.starts[*slot].filter(|start| *start != 0.0) {
                Some(start) => self.constant(start),
                None => self.unknown(*slot, 1.0),
            },
            Expr::Leaf(leaf) => match ((self.known.size)(*leaf), leaf) {
                (None, Leaf::Jet(jet)) => {
                    self.unknown(self.exponents.len() + jet.variable, (self.known.divisor)(*jet).recip())
                }
                (size, _) => self.constant(size.unwrap_or(1.0)),
            },
            Expr::Product(_) | Expr::Call(Function::Abs, _) => sum,
            Expr::Power(_, exponent) => sum * exponent.0,
            Expr::Call(Function::Sqrt, _) => sum * 0.5,
            Expr::Call(Function::Sign, _) => self.constant(1.0),
            Expr::Call(function, _) => {
                self.rows.push(if *function == Function::Log { sum * LOOSELY } else { sum });
                self.constant(1.0)
            }
            Expr::Binary(Operator::Pow, pair) => {
                let slot = |leaf| if let Leaf::Slot(slot) = leaf { Some(slot) } else { None };
                pair[1].leaves().into_iter().filter_map(slot).for_each(|slot| self.exponents[slot] = true);
                let exponent: f64 = pair[1].evaluate(&|leaf| {
                    slot(leaf).and_then(|slot| self.known.starts[slot]).unwrap_or(EXPONENT)
                });
                self.rows.push(&parts[1] - self.constant(exponent));
                parts.swap_remove(0) * exponent
            }
            Expr::Sum(_) | Expr::Binary(..) => {
                let sized = parts.into_iter().zip(expr.parts()).filter(|(_, part)| !part.is_zero());
                let parts: Vec<Form> = sized.map(|(form, _)| form).collect();
                let mean = sum / parts.len() as f64;
                self.rows.extend(parts.into_iter().map(|part| part - &mean));
                mean
            }
        }
    }
}
