//! Truncated Taylor series in several variables, whose coefficients are matrices.

use crate::Orders;
use crate::device::Matrix;

/// The powers that a series keeps: the wanted ones and all below them, each after those below it.
pub(crate) struct Powers {
    pub list: Vec<Orders>,
    /// For each power, the positions of every two powers that add up to it.
    splits: Vec<Vec<(usize, usize)>>,
}

impl Powers {
    pub fn covering(wanted: &[Orders]) -> Self {
        let below = |top: &Orders| ndarray::indices(top.map(|order| usize::from(order) + 1));
        let all = wanted.iter().flat_map(below).map(|(a, b, c, d)| [a, b, c, d].map(|order| order as u8));
        let mut list: Vec<Orders> = all.chain([[0; 4]]).collect();
        list.sort_unstable();
        list.dedup();
        let splits_of = |whole: &Orders| {
            let parts = list.iter().enumerate().filter(|(_, part)| (0..4).all(|a| part[a] <= whole[a]));
            let rest =
                |part: &Orders| list.partition_point(|p| *p < std::array::from_fn(|a| whole[a] - part[a]));
            parts.map(|(position, part)| (position, rest(part))).collect()
        };
        Self { splits: list.iter().map(splits_of).collect(), list }
    }

    /// The position of a power that is kept.
    pub fn position(&self, orders: Orders) -> usize {
        self.list.partition_point(|&other| other < orders)
    }

    /// The series of `h = tanh(z)` and of its slope `s = 1 - h²`, from `h' = s z'`.
    pub fn tanh(&self, z: &[Matrix]) -> (Vec<Matrix>, Vec<Matrix>) {
        let mut h = vec![z[0].clone().tanh()];
        let mut s = vec![(h[0].clone() * h[0].clone()).neg().add_scalar(1.0)];
        for (whole, splits) in self.list.iter().zip(&self.splits).skip(1) {
            let axis = whole.iter().position(|&order| order > 0).expect("only the first power is zero");
            let share = |part: usize| f64::from(self.list[part][axis]) / f64::from(whole[axis]);
            let moving = splits.iter().filter(|&&(part, _)| share(part) > 0.0);
            h.push(sum(moving.map(|&(a, b)| (z[a].clone() * s[b].clone()).mul_scalar(share(a)))));
            s.push(sum(splits.iter().map(|&(a, b)| h[a].clone() * h[b].clone())).neg());
        }
        (h, s)
    }

    /// The transpose of multiplying a series by `factor`, applied to `sensitivity`.
    pub fn pull_back(&self, sensitivity: &[Matrix], factor: &[Matrix]) -> Vec<Matrix> {
        let to = |part: usize| {
            let wholes = self.splits.iter().zip(sensitivity);
            sum(wholes.filter_map(|(splits, whole)| {
                let &(_, rest) = splits.iter().find(|split| split.0 == part)?;
                Some(whole.clone() * factor[rest].clone())
            }))
        };
        (0..self.list.len()).map(to).collect()
    }
}

fn sum(parts: impl Iterator<Item = Matrix>) -> Matrix {
    parts.reduce(|a, b| a + b).expect("every power splits into itself and zero")
}
