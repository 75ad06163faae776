//! How hard the PINN works.

use epde_nn::Patience;

/// Limits on the work, and what counts as done. Errors and residuals are relative.
pub(super) struct Effort {
    /// The error to which the data are fitted.
    pub data_tolerance: f64,
    /// The residual at which training ends.
    pub aim: f64,
    /// The largest residual, at points that training never saw, with which a solve has converged.
    pub converged: f64,
    /// Training at one width also ends after this many steps, or when the patience runs out.
    pub steps: usize,
    pub patience: Patience,
    /// The residuals at which wider networks are worth a try, and how many tries there are.
    pub widen_at: std::ops::Range<f64>,
    pub widenings: usize,
    /// The candidates for each collocation point.
    pub candidates: usize,
    /// The solves that a search may ask for.
    pub solves: usize,
}

/// A series is cheap, and its residuals add up over many periods, so it aims lower than a field.
const SERIES: Effort = Effort {
    data_tolerance: 1e-4,
    aim: 5e-5,
    converged: 1e-3,
    steps: 80,
    patience: Patience::new(15, 0.8),
    widen_at: 3e-4..0.05,
    widenings: 2,
    candidates: 1,
    solves: 40,
};

const FIELD: Effort = Effort {
    data_tolerance: 5e-4,
    aim: 1e-3,
    converged: 1e-2,
    steps: 50,
    patience: Patience::new(10, 0.85),
    widen_at: 1e-2..0.06,
    widenings: 2,
    candidates: 4,
    solves: 12,
};

/// The collocation points for each weight of a network.
pub(super) const POINTS_PER_WEIGHT: usize = 4;

impl Effort {
    pub fn of(axes: usize) -> Self {
        if axes == 1 { SERIES } else { FIELD }
    }
}
