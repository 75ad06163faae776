//! Normal equations in which pieces share the parameters, and each has first states of its own.
//!
//! Their matrix is an arrow. Eliminating each piece's own unknowns keeps the cost linear in the pieces.

use epde_linalg::{Linearised, Normal, SmallCholesky, dot};
use ndarray::{Array1, Array2};

/// The normal equations of one piece: its own unknowns, and then the parameters of its run.
#[derive(Clone, Debug)]
pub struct Block {
    pub normal: Normal,
    /// Where its parameters are among the shared unknowns.
    pub shared: Vec<usize>,
}

/// The unknowns are the shared ones, and then each block's own.
#[derive(Clone, Debug)]
pub struct Arrow {
    blocks: Vec<Block>,
    shared: usize,
    descent: Vec<f64>,
    diagonal: Vec<f64>,
}

/// A block whose own unknowns follow the parameters at their best.
pub struct Eliminated {
    /// Of the curvature in its own unknowns.
    pub factor: SmallCholesky,
    /// For each parameter, by how much the own unknowns fall as it rises.
    pub shares: Vec<Vec<f64>>,
    /// Their step while the parameters stay.
    alone: Vec<f64>,
}

impl Block {
    fn own(&self) -> usize {
        self.normal.descent.len() - self.shared.len()
    }

    fn eliminate(&self, damping: f64, reduced: &mut Normal) -> Option<Eliminated> {
        let (Normal { curvature, descent }, own) = (&self.normal, self.own());
        let mut factor = SmallCholesky::default();
        let entry = |i: usize, j: usize| match curvature[[i, j]] {
            entry if i != j => entry,
            0.0 => 1.0,
            entry => entry * (1.0 + damping),
        };
        factor.factor(own, entry).ok()?;
        let solved = |mut column: Vec<f64>| {
            factor.solve(&mut column);
            column
        };
        let border = |parameter: usize| (0..own).map(|i| curvature[[own + parameter, i]]).collect::<Vec<_>>();
        let borders: Vec<Vec<f64>> = (0..self.shared.len()).map(border).collect();
        let shares: Vec<Vec<f64>> = borders.iter().cloned().map(solved).collect();
        let alone = solved(descent.iter().take(own).copied().collect());
        for (i, &row) in self.shared.iter().enumerate() {
            reduced.descent[row] += descent[own + i] - dot(&borders[i], &alone);
            for (j, &column) in self.shared.iter().enumerate() {
                reduced.curvature[[row, column]] +=
                    curvature[[own + i, own + j]] - dot(&borders[i], &shares[j]);
            }
        }
        Some(Eliminated { factor, shares, alone })
    }
}

impl Arrow {
    pub fn new(blocks: Vec<Block>, shared: usize) -> Self {
        let (mut descent, mut diagonal) = (vec![0.0; shared], vec![0.0; shared]);
        for block in &blocks {
            let Normal { curvature, descent: own } = &block.normal;
            descent.extend(own.iter().take(block.own()));
            diagonal.extend(curvature.diag().iter().take(block.own()));
            for (i, &unknown) in (block.own()..).zip(&block.shared) {
                descent[unknown] += own[i];
                diagonal[unknown] += curvature[[i, i]];
            }
        }
        Self { blocks, shared, descent, diagonal }
    }

    /// The equations of the shared unknowns, when each block's own follow them with some damping.
    pub fn reduced(&self, damping: f64) -> Option<(Normal, Vec<Eliminated>)> {
        let mut reduced = Normal {
            curvature: Array2::zeros((self.shared, self.shared)),
            descent: Array1::zeros(self.shared),
        };
        let blocks = self.blocks.iter().map(|block| block.eliminate(damping, &mut reduced));
        let blocks = blocks.collect::<Option<Vec<_>>>()?;
        Some((reduced, blocks))
    }

    /// A move of the shared unknowns, followed by those that it causes in the blocks' own.
    pub fn followed(&self, mut moves: Vec<f64>, blocks: &[Eliminated]) -> Vec<f64> {
        for (block, Eliminated { shares, alone, .. }) in self.blocks.iter().zip(blocks) {
            let own = |i: usize| -> f64 {
                alone[i] - block.shared.iter().zip(shares).map(|(&p, share)| moves[p] * share[i]).sum::<f64>()
            };
            moves.extend((0..alone.len()).map(own).collect::<Vec<_>>());
        }
        moves
    }

    /// The parameters of a block.
    pub fn shared(&self, block: usize) -> &[usize] {
        &self.blocks[block].shared
    }
}

impl Linearised for Arrow {
    fn descent(&self, unknown: usize) -> f64 {
        self.descent[unknown]
    }

    fn diagonal(&self, unknown: usize) -> f64 {
        self.diagonal[unknown]
    }

    fn step(&self, free: &[usize], damping: f64) -> Option<(Vec<f64>, f64)> {
        let (mut reduced, blocks) = self.reduced(damping)?;
        reduced
            .curvature
            .diag_mut()
            .iter_mut()
            .zip(&self.diagonal)
            .for_each(|(sum, own)| *sum += damping * own);
        let free = &free[..free.partition_point(|&unknown| unknown < self.shared)];
        let step = self.followed(reduced.step(free, 0.0)?.0, &blocks);
        let gain = dot(&step, &self.descent);
        gain.is_finite().then_some((step, gain))
    }
}
