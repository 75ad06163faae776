//! Integrating samples against known functions, on even and uneven steps.
//!
//! Between two samples, the field is taken to be a local polynomial through its neighbours. That
//! polynomial is integrated exactly, so the rule keeps its order up to the ends of the axis.

use epde_linalg::SmallCholesky;

/// The coefficients of the local polynomial, and the fewest samples that it is fitted to.
const TERMS: usize = 8;
/// On uneven steps the window widens, up to this many samples, until the fit no longer amplifies noise.
const WIDEST: usize = 24;
/// The most that a fit may multiply the noise's variance by, for a centred and for a one-sided window.
const CENTRED_GAIN: f64 = 2.0;
const ONE_SIDED_GAIN: f64 = 30.0;

/// Gauss-Legendre nodes and weights on [0, 1].
const GAUSS: [(f64, f64); NODES] = [
    (0.033_765_242_898_423_99, 0.085_662_246_189_585_17),
    (0.169_395_306_766_867_74, 0.180_380_786_524_069_3),
    (0.380_690_406_958_401_55, 0.233_956_967_286_345_5),
    (0.619_309_593_041_598_4, 0.233_956_967_286_345_5),
    (0.830_604_693_233_132_2, 0.180_380_786_524_069_3),
    (0.966_234_757_101_576, 0.085_662_246_189_585_17),
];
const NODES: usize = 6;

/// The rule for the step between two samples.
pub struct Step {
    /// The first sample that the rule reads.
    pub first: usize,
    /// The nodes at which the known function is needed.
    pub nodes: [f64; NODES],
    /// For each sample read, its weight at each node.
    pub weights: Vec<[f64; NODES]>,
}

/// The rules of some steps of an axis, in order.
pub fn steps(points: &[f64], even: bool, range: std::ops::Range<usize>) -> impl Iterator<Item = Step> {
    let mut interior: Option<Vec<[f64; NODES]>> = None;
    range.map(move |i| {
        let length = points[i + 1] - points[i];
        let nodes = GAUSS.map(|(at, _)| points[i] + at * length);
        let inside = even && i + 1 >= TERMS / 2 && i + TERMS / 2 < points.len();
        let (first, mut weights) = match &interior {
            Some(weights) if inside => (i + 1 - TERMS / 2, weights.clone()),
            _ => quiet_fit(points, i, &nodes),
        };
        if inside && interior.is_none() {
            interior = Some(weights.clone());
        }
        for sample in &mut weights {
            sample.iter_mut().zip(GAUSS).for_each(|(weight, (_, gauss))| *weight *= gauss * length);
        }
        Step { first, nodes, weights }
    })
}

/// The narrowest fit around step `i` that does not amplify noise; the degree drops if none is wide enough.
fn quiet_fit(points: &[f64], i: usize, nodes: &[f64; NODES]) -> (usize, Vec<[f64; NODES]>) {
    let widest = WIDEST.min(points.len());
    let widening = (TERMS..widest).step_by(2).map(|width| (width, TERMS));
    let lowering = (1..=TERMS.min(widest)).rev().map(|terms| (widest, terms));
    let fit = |(width, terms): (usize, usize)| {
        let first = (i + 1).saturating_sub(width / 2).min(points.len() - width);
        let weights = polynomial_fit(&points[first..first + width], terms, nodes)?;
        let gain = (0..NODES).map(|g| weights.iter().map(|w| w[g] * w[g]).sum()).fold(0.0, f64::max);
        let limit = if first + width / 2 == i + 1 { CENTRED_GAIN } else { ONE_SIDED_GAIN };
        (gain <= limit).then_some((first, weights))
    };
    widening.chain(lowering).find_map(fit).expect("the mean of a window amplifies nothing")
}

/// The weight of each sample in the least-squares polynomial's value at each node.
fn polynomial_fit(window: &[f64], terms: usize, nodes: &[f64; NODES]) -> Option<Vec<[f64; NODES]>> {
    let (low, high) = (window[0], window[window.len() - 1]);
    let chebyshev = |x: f64| {
        let s = (2.0 * x - low - high) / (high - low);
        let mut values = [1.0; TERMS];
        values[1] = s;
        (2..TERMS).for_each(|k| values[k] = 2.0 * s * values[k - 1] - values[k - 2]);
        values
    };
    let design: Vec<[f64; TERMS]> = window.iter().map(|&x| chebyshev(x)).collect();
    let mut normal = SmallCholesky::default();
    normal.factor(terms, |i, j| design.iter().map(|row| row[i] * row[j]).sum()).ok()?;
    let solved = nodes.map(|node| {
        let mut values = chebyshev(node);
        normal.solve(&mut values[..terms]);
        values
    });
    Some(design.iter().map(|row| solved.map(|s| (0..terms).map(|k| row[k] * s[k]).sum())).collect())
}
