//! Which member of a front to recommend.

/// A member stands at the foot of a cliff if it cuts the error by this factor.
const CLIFF: f64 = 10.0;

/// A later cliff takes over if it has this share of the tallest one's height.
const LATER_CLIFF: f64 = 2.0 / 3.0;

/// Errors within this factor count as equally good.
const TOLERANCE: f64 = 1.25;

/// A member of a front.
pub(super) struct Point {
    /// The logarithm of its error, which is zero for a model that explains nothing.
    pub log_error: f64,
    /// Whether each left-hand side is a bare derivative.
    pub explicit: bool,
}

/// The position of the knee on a front that has its simplest member first.
///
/// On clean data the error falls off a cliff where the law becomes complete, and later members only mend
/// the derivatives' truncation. Noise buries the cliff, and favours products that avoid the highest
/// derivative. The knee is then the simplest explicit member that is about as good as the best such, or
/// the same among all members if those gain a cliff's worth.
pub(super) fn knee(front: &[Point]) -> usize {
    let fall = |lowest: &mut f64, point: &Point| {
        Some(std::mem::replace(lowest, point.log_error.min(*lowest)) - point.log_error)
    };
    let falls: Vec<f64> = front.iter().scan(0.0, fall).collect();
    let tallest = falls.iter().copied().fold(0.0, f64::max);
    if tallest >= CLIFF.ln() {
        return falls.iter().rposition(|&fall| fall > LATER_CLIFF * tallest).unwrap_or(0);
    }
    let lowest = |implicit_too: bool| {
        let admitted = front.iter().filter(|point| point.explicit || implicit_too);
        admitted.map(|point| point.log_error).fold(f64::INFINITY, f64::min)
    };
    let implicit_too = lowest(false) - lowest(true) >= CLIFF.ln();
    let good = lowest(implicit_too) + TOLERANCE.ln();
    front.iter().position(|point| (point.explicit || implicit_too) && point.log_error <= good).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The knee of a front with these errors, where a negative one marks an implicit member.
    fn at(errors: &[f64]) -> usize {
        knee(
            &errors.iter().map(|e| Point { log_error: e.abs().ln(), explicit: *e > 0.0 }).collect::<Vec<_>>(),
        )
    }

    #[test]
    fn a_cliff_wins_over_later_refinements() {
        assert_eq!(at(&[1.0, 0.2, 1e-4, 5e-5, 2e-6]), 2);
        assert_eq!(at(&[1.0, 1e-3, -2e-6]), 2);
        assert_eq!(at(&[1e-6, 3e-7]), 0);
    }

    #[test]
    fn a_slope_ends_where_explicit_members_level_off() {
        assert_eq!(at(&[1.0, 0.2, 0.1, 0.05, 0.048, -0.02]), 3);
        assert_eq!(at(&[1.0, -0.3, -0.06, -0.05]), 2);
    }
}
