//! The covariance of a fit, and the directions in which the data do not determine it.

use epde_linalg::{Linearised, dot, symmetric_eigen};
use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::arrow::{Arrow, Eliminated};

/// The damping that stands in for none where first states are linearly dependent.
const LEAST_DAMPING: f64 = 1e-13;
/// A quantity is undetermined if this share of its gradient lies along such a direction.
const LEAK: f64 = 1e-3;

/// The uncertainty of the entries of a table of parameters.
#[derive(Clone, Debug)]
pub struct Covariance {
    /// Within the directions that the data determine.
    pub matrix: Array2<f64>,
    /// For each entry, one over its standard error if all else were known.
    scales: Array1<f64>,
    /// The other directions, as rows, in those units.
    open: Array2<f64>,
}

impl Covariance {
    /// The standard error of a quantity with this gradient, unless the data leave it undetermined.
    pub fn error(&self, gradient: ArrayView1<f64>) -> Option<f64> {
        let scaled = &gradient / &self.scales;
        let leak = self.open.dot(&scaled).pow2().sum();
        (leak <= LEAK * LEAK * scaled.pow2().sum())
            .then(|| gradient.dot(&self.matrix.dot(&gradient)).max(0.0).sqrt())
    }

    /// That of one entry.
    pub fn error_of(&self, entry: usize) -> Option<f64> {
        let leak = self.open.column(entry).pow2().sum();
        (leak <= LEAK * LEAK).then(|| self.matrix[[entry, entry]].sqrt())
    }

    /// The number of directions that the data determine.
    pub fn rank(&self) -> usize {
        self.scales.len() - self.open.nrows()
    }
}

/// The curvature of χ² at a minimum.
pub struct Curvature {
    pub arrow: Arrow,
    pub blocks: Vec<Eliminated>,
    pub covariance: Covariance,
    /// That of the shared unknowns, when the first states follow them.
    pub reduced: Array2<f64>,
}

impl Curvature {
    /// A direction is open if its curvature is below `resolution` times that of its entries on their own.
    pub fn new(arrow: Arrow, resolution: f64) -> Option<Self> {
        let (normal, blocks) = arrow.reduced(LEAST_DAMPING).or_else(|| arrow.reduced(resolution))?;
        let scale = |entry| Some(arrow.diagonal(entry).sqrt()).filter(|scale| *scale > 0.0).unwrap_or(1.0);
        let scales = Array1::from_shape_fn(normal.descent.len(), scale);
        let scaled = &normal.curvature / &scales / scales.view().insert_axis(Axis(1));
        let (values, vectors) =
            if scales.is_empty() { (scales.clone(), scaled) } else { symmetric_eigen(scaled.view()).ok()? };
        let (open, closed) =
            vectors.view().split_at(Axis(1), values.iter().filter(|&&value| value < resolution).count());
        let root =
            &closed / &values.slice(ndarray::s![open.ncols()..]).sqrt() / scales.view().insert_axis(Axis(1));
        let covariance = Covariance { matrix: root.dot(&root.t()), open: open.t().to_owned(), scales };
        Some(Self { arrow, blocks, covariance, reduced: normal.curvature })
    }

    /// The variance of a quantity of a block, from its slopes by the block's own unknowns and by its parameters;
    /// and its gradient by those parameters when the own unknowns follow them.
    pub fn variance(&self, block: usize, row: &[f64]) -> (f64, Vec<f64>) {
        let (Eliminated { factor, shares, .. }, shared) = (&self.blocks[block], self.arrow.shared(block));
        let (own, direct) = row.split_at(factor.size());
        let gradient: Vec<f64> =
            direct.iter().zip(shares).map(|(slope, share)| slope - dot(own, share)).collect();
        let mut own = own.to_vec();
        factor.forward(&mut own);
        let entries = || shared.iter().zip(&gradient);
        let pairs = entries()
            .flat_map(|(&i, a)| entries().map(move |(&j, b)| a * b * self.covariance.matrix[[i, j]]));
        (dot(&own, &own) + pairs.sum::<f64>(), gradient)
    }
}

/// The quantile of Student's t that leaves 2.5% in each tail, by Fisher's expansion around the normal one.
pub fn quantile(dof: f64) -> f64 {
    const Z: f64 = 1.959_963_984_540_054;
    let odd = |coefficients: &[f64]| Z * coefficients.iter().fold(0.0, |sum, c| sum * Z * Z + c);
    let terms = [
        odd(&[79.0, 776.0, 1482.0, -1920.0, -945.0]) / 92160.0,
        odd(&[3.0, 19.0, 17.0, -15.0]) / 384.0,
        odd(&[5.0, 16.0, 3.0]) / 96.0,
        odd(&[1.0, 1.0]) / 4.0,
    ];
    // With one degree of freedom it is Cauchy's, where the expansion falls short.
    if dof < 2.0 {
        (0.475 * std::f64::consts::PI).tan()
    } else {
        Z + terms.iter().fold(0.0, |sum, term| (sum + term) / dof)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn quantiles_agree_with_the_tables() {
        for (dof, expected) in
            [(1.0, 12.706), (2.0, 4.303), (5.0, 2.571), (30.0, 2.042), (f64::INFINITY, 1.960)]
        {
            assert!((super::quantile(dof) / expected - 1.0).abs() < 0.01, "{dof}");
        }
    }
}
