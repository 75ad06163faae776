//! Nonlinear least squares within bounds, by the method of Levenberg and Marquardt.

use std::ops::RangeInclusive;

use ndarray::{Array1, Array2, s};

use crate::{SmallCholesky, dot};

/// No damping, and what stands in for it where the parameters are linearly dependent or rounding makes them so.
const LEAST_DAMPINGS: [f64; 3] = [0.0, 1e-12, 1e-6];

/// The normal equations `JᵀJ·step = Jᵀr` of a residual `r` that falls by `J·step`.
#[derive(Clone, Debug, PartialEq)]
pub struct Normal {
    /// `JᵀJ`.
    pub curvature: Array2<f64>,
    /// `Jᵀr`.
    pub descent: Array1<f64>,
}

impl Normal {
    /// From the columns of `J`, and the residual.
    pub fn of(columns: &[impl AsRef<[f64]>], residual: &[f64]) -> Self {
        let mut curvature = Array2::zeros((columns.len(), columns.len()));
        for (i, a) in columns.iter().enumerate() {
            for (j, b) in columns[..=i].iter().enumerate() {
                curvature[[i, j]] = dot(a.as_ref(), b.as_ref());
                curvature[[j, i]] = curvature[[i, j]];
            }
        }
        Self { curvature, descent: columns.iter().map(|column| dot(column.as_ref(), residual)).collect() }
    }

    /// The same in other parameters, by the chain rule. `slopes` has a row for each old parameter.
    pub fn chained(&self, slopes: &Array2<f64>) -> Self {
        Self {
            curvature: slopes.t().dot(&self.curvature).dot(slopes),
            descent: slopes.t().dot(&self.descent),
        }
    }

    /// The equations of the later parameters when the first `count` follow them at their best: the Schur
    /// complement, which variable projection needs.
    pub fn eliminating(&self, count: usize) -> Option<Self> {
        let leading = self.factor(&Vec::from_iter(0..count), 0.0)?;
        let mut shares = self.curvature.slice(s![count.., ..count]).as_standard_layout().into_owned();
        shares
            .rows_mut()
            .into_iter()
            .for_each(|mut row| leading.solve(row.as_slice_mut().expect("row-major")));
        Some(Self {
            curvature: &self.curvature.slice(s![count.., count..])
                - &shares.dot(&self.curvature.slice(s![..count, count..])),
            descent: &self.descent.slice(s![count..]) - &shares.dot(&self.descent.slice(s![..count])),
        })
    }

    /// The least-squares step, and by how much it lowers the squared residual. Nothing if the columns are
    /// linearly dependent or not finite.
    pub fn solve(&self) -> Option<(Vec<f64>, f64)> {
        self.step(&Vec::from_iter(0..self.descent.len()), 0.0)
    }

    /// `(JᵀJ)⁻¹`: the covariance of the parameters, if the residuals are white and of unit variance.
    pub fn covariance(&self) -> Option<Array2<f64>> {
        Some(self.factor(&Vec::from_iter(0..self.descent.len()), 0.0)?.inverse())
    }

    /// The same if only the free parameters move. The others have no variance.
    pub fn covariance_of(&self, free: &[usize]) -> Option<Array2<f64>> {
        let (inverse, mut all) = (self.factor(free, 0.0)?.inverse(), Array2::zeros(self.curvature.dim()));
        inverse.indexed_iter().for_each(|((i, j), &value)| all[[free[i], free[j]]] = value);
        Some(all)
    }

    fn factor(&self, free: &[usize], damping: f64) -> Option<SmallCholesky> {
        let mut factor = SmallCholesky::default();
        let entry = |i: usize, j: usize| {
            self.curvature[[free[i], free[j]]] * if i == j { 1.0 + damping } else { 1.0 }
        };
        factor.factor(free.len(), entry).ok()?;
        Some(factor)
    }
}

/// Normal equations in any form that can be solved with damping.
pub trait Linearised {
    /// An entry of `Jᵀr`.
    fn descent(&self, parameter: usize) -> f64;

    /// An entry of the diagonal of `JᵀJ`.
    fn diagonal(&self, parameter: usize) -> f64;

    /// The step of all parameters, if only the free ones move and the diagonal grows by the share `damping`;
    /// and its product with the descent.
    fn step(&self, free: &[usize], damping: f64) -> Option<(Vec<f64>, f64)>;
}

impl Linearised for Normal {
    fn descent(&self, parameter: usize) -> f64 {
        self.descent[parameter]
    }

    fn diagonal(&self, parameter: usize) -> f64 {
        self.curvature[[parameter, parameter]]
    }

    fn step(&self, free: &[usize], damping: f64) -> Option<(Vec<f64>, f64)> {
        let factor = self.factor(free, damping)?;
        let mut moves: Vec<f64> = free.iter().map(|&i| self.descent[i]).collect();
        factor.forward(&mut moves);
        let gain = dot(&moves, &moves);
        factor.backward(&mut moves);
        let mut step = vec![0.0; self.descent.len()];
        free.iter().zip(moves).for_each(|(&i, change)| step[i] = change);
        gain.is_finite().then_some((step, gain))
    }
}

/// The normal equations of two residuals together.
impl std::ops::Add for Normal {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { curvature: self.curvature + other.curvature, descent: self.descent + other.descent }
    }
}

/// A sum of squares to minimise.
pub trait LeastSquares<N = Normal> {
    /// What is known at some parameters, such as the residual and the work that led to it.
    type Point;

    /// The point at these parameters, unless the residual is undefined there. `from` is the best so far.
    fn point(&self, parameters: &[f64], from: &Self::Point) -> Option<Self::Point>;

    /// The sum of squares.
    fn cost(&self, point: &Self::Point) -> f64;

    /// The normal equations at a point.
    fn linearise(&self, point: &Self::Point) -> Option<N>;

    /// Whether to end at a point, given the fall in cost that one more step promises.
    fn is_settled(&self, point: &Self::Point, gain: f64) -> bool;

    /// Whether a step is taken.
    fn improves(&self, from: &Self::Point, to: &Self::Point) -> bool {
        self.cost(to) < self.cost(from)
    }
}

/// The limits of a minimisation. The first step is that of Gauss and Newton, and damping sets in only once a
/// step fails. A parameter on a bound stays there for as long as the descent points outside.
#[derive(Clone, Copy, Debug)]
pub struct LevenbergMarquardt<'a> {
    /// Where each parameter may lie. Those past the end are unbounded.
    pub bounds: &'a [RangeInclusive<f64>],
    /// The most steps.
    pub steps: usize,
    /// The most attempts at one step, each about a quarter as long as the last.
    pub attempts: usize,
}

/// Where a minimisation ended.
#[derive(Clone, Debug)]
pub struct Minimum<P, N = Normal> {
    /// The parameters.
    pub parameters: Vec<f64>,
    /// Their point.
    pub point: P,
    /// The normal equations there.
    pub normal: N,
    /// Whether it settled, and did not run out of steps or attempts.
    pub settled: bool,
}

impl LevenbergMarquardt<'_> {
    /// Descends from parameters within the bounds, whose point is given. Nothing if a point cannot be linearised.
    pub fn minimise<N: Linearised, P: LeastSquares<N>>(
        &self,
        problem: &P,
        mut parameters: Vec<f64>,
        mut point: P::Point,
    ) -> Option<Minimum<P::Point, N>> {
        let (mut damping, mut steps) = (0.0_f64, 0);
        loop {
            let normal = problem.linearise(&point)?;
            let free = self.free(&parameters, &normal);
            let solve = |damping: f64| {
                LEAST_DAMPINGS.iter().find_map(|least| normal.step(&free, damping.max(*least)))
            };
            let settled = problem.is_settled(&point, solve(0.0)?.1);
            let attempt = |_| {
                let (step, gain) = solve(damping)?;
                let moved = self.moved(&parameters, &step);
                let next = problem.point(&moved, &point).filter(|next| problem.improves(&point, next));
                // The gain over the scaled length is the curvature along the step, damping included.
                let length: f64 = step.iter().enumerate().map(|(i, s)| normal.diagonal(i) * s * s).sum();
                damping = if next.is_some() { damping / 10.0 } else { damping + 3.0 * gain / length };
                Some((moved, next?))
            };
            let attempts = if settled || steps == self.steps { 0 } else { self.attempts };
            match (0..attempts).find_map(attempt) {
                Some(next) => (parameters, point) = next,
                None => return Some(Minimum { parameters, point, normal, settled }),
            }
            steps += 1;
        }
    }

    /// The parameters that have an effect, and that no bound holds back.
    fn free(&self, parameters: &[f64], normal: &impl Linearised) -> Vec<usize> {
        let held = |i: usize, bounds: &RangeInclusive<f64>| match normal.descent(i) < 0.0 {
            true => parameters[i] <= *bounds.start(),
            false => parameters[i] >= *bounds.end(),
        };
        let moves = |&i: &usize| normal.diagonal(i) != 0.0 && !self.bounds.get(i).is_some_and(|b| held(i, b));
        (0..parameters.len()).filter(moves).collect()
    }

    fn moved(&self, parameters: &[f64], step: &[f64]) -> Vec<f64> {
        let mut moved: Vec<f64> = parameters.iter().zip(step).map(|(value, change)| value + change).collect();
        moved.iter_mut().zip(self.bounds).for_each(|(value, b)| *value = value.max(*b.start()).min(*b.end()));
        moved
    }
}
