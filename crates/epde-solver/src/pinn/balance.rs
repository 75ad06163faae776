//! An equation as a residual of networks.

use epde_core::{Equation, Expr, Jet, Leaf, Model, Symbols, Tensor};
use epde_nn::{Block, Residuals};
use ndarray::{Array1, Array2, ArrayView2, Axis, Slice};

use super::{Unsolved, domain::Domain};
use crate::system::balance;

/// An equation's left-hand side minus its right-hand side.
pub(super) struct Balance {
    pub expr: Expr,
    lhs: Expr,
    /// The fields and their derivatives that it reads, sorted.
    pub unknowns: Vec<Jet>,
}

impl Balance {
    pub fn new(equation: &Equation, symbols: &Symbols) -> Result<Self, Unsolved> {
        let lhs = equation.lhs.expr();
        let model = Model::free(vec![equation.clone()]);
        let expr = balance(&model, 0).with_slots(|slot| model.parameters()[slot].value.into());
        let exists = |leaf: &Leaf| match *leaf {
            Leaf::Jet(jet) => {
                jet.variable < symbols.variables.len() && jet.orders.check(symbols.axes.len()).is_ok()
            }
            Leaf::Coordinate(axis) => axis < symbols.axes.len(),
            Leaf::Slot(_) => false,
        };
        if !expr.leaves().iter().all(exists) {
            return Err(Unsolved::Mismatch);
        }
        let unknowns: Vec<Jet> =
            expr.jets().into_iter().filter(|jet| jet.variable < symbols.fields).collect();
        if unknowns.is_empty() {
            return Err(Unsolved::IllPosed("an equation holds no field"));
        }
        Ok(Self { expr, lhs, unknowns })
    }

    /// The highest derivative of a field along an axis.
    pub fn order(&self, field: usize, axis: usize) -> u8 {
        self.unknowns
            .iter()
            .filter(|jet| jet.variable == field)
            .map(|jet| jet.orders[axis])
            .max()
            .unwrap_or(0)
    }

    /// The residuals at `points`. Their loss is their mean square over that of the left-hand side on the data.
    pub fn block(&self, domain: &Domain, points: Array2<f64>) -> Result<Block<'_>, Unsolved> {
        let size = epde_linalg::norm(on_data(&self.lhs, domain, points.view()).view());
        if !size.is_normal() {
            return Err(Unsolved::IllPosed("a left-hand side is zero or undefined on the data"));
        }
        let given = self
            .expr
            .leaves()
            .into_iter()
            .filter(|leaf| !self.unknowns.iter().any(|&jet| *leaf == Leaf::Jet(jet)));
        let given: Vec<_> = given.map(|leaf| (leaf, leaf_on_data(leaf, domain, points.view()))).collect();
        let partials: Vec<Expr> =
            self.unknowns.iter().map(|&jet| self.expr.partial(Leaf::Jet(jet))).collect();
        let rule = move |rows: Slice, found: ArrayView2<f64>| {
            let leaf = |leaf: Leaf| -> Tensor {
                let values = match given.iter().find(|(other, _)| *other == leaf) {
                    Some((_, values)) => values.slice_axis(Axis(0), rows),
                    None => found.row(self.unknowns.partition_point(|&jet| Leaf::Jet(jet) < leaf)),
                };
                values.into_dyn().into()
            };
            let (mut values, mut slopes) = (Array1::zeros(found.ncols()), Array2::zeros(found.dim()));
            values.scaled_add(size.recip(), &self.expr.evaluate(&leaf));
            for (mut slope, partial) in slopes.rows_mut().into_iter().zip(&partials) {
                slope.scaled_add(size.recip(), &partial.evaluate(&leaf));
            }
            Residuals { values, slopes }
        };
        let of =
            |field| self.unknowns.iter().filter(move |jet| jet.variable == field).map(|jet| jet.orders.0);
        let reads = (0..domain.start.len()).map(|field| of(field).collect()).collect();
        Ok(Block { points, reads, rule: Box::new(rule) })
    }
}

/// An expression's values if the fields are as the data have them.
pub(super) fn on_data(expr: &Expr, domain: &Domain, points: ArrayView2<f64>) -> Array1<f64> {
    let mut values = Array1::zeros(points.nrows());
    values.assign(&expr.evaluate(&|leaf| Tensor::from(leaf_on_data(leaf, domain, points).into_dyn())));
    values
}

fn leaf_on_data(leaf: Leaf, domain: &Domain, points: ArrayView2<f64>) -> Array1<f64> {
    match leaf {
        Leaf::Coordinate(axis) => points.column(axis).to_owned(),
        Leaf::Jet(jet) => domain.measured(jet, points),
        Leaf::Slot(_) => Array1::from_elem(points.nrows(), f64::NAN),
    }
}
