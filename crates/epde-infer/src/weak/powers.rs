//! Powers of a noisy sample, without the bias that the noise gives them.

use epde_diff::Noise;
use ndarray::{ArrayD, Zip};

use crate::observed::Observed;

/// Additive noise with this share of a field's mean square gives both estimates of a power equal weight.
const EVEN_BLEND: f64 = 0.15;

/// An estimate of a power of a variable at each sample.
///
/// The power of the sample itself is unbiased even across a shock, but holds the square of the noise.
/// The power's tangent at the spline does not, but is biased where the spline is. The estimate blends
/// the two, and leans to the tangent as the noise grows and drowns that bias.
pub struct Power<'a> {
    power: usize,
    noise: &'a Noise,
    unbiased: Polynomial,
    tangent: f64,
    /// The share of the noise that the spline holds.
    leverage: f64,
}

impl<'a> Power<'a> {
    pub fn new(run: &'a Observed, variable: usize, power: usize) -> Self {
        let field = &run.variables[variable];
        let (noise, strength) = (&field.noise, field.noise.additive / run.mean_squares[variable]);
        let tangent = if power > 1 { 1.0 / (1.0 + crate::tune("BLEND", EVEN_BLEND) / strength) } else { 0.0 };
        Self { power, noise, unbiased: Polynomial::unbiased_power(power, noise), tangent, leverage: field.leverage }
    }

    /// Multiplies `product` by the estimate. The fit stands in for missing samples.
    pub fn scale(&self, product: &mut ArrayD<f64>, samples: &ArrayD<f64>, fit: &ArrayD<f64>) {
        let all = Zip::from(product).and(samples).and(fit);
        if self.power == 1 {
            return all.for_each(|product, &y, &u| *product *= if y.is_nan() { u } else { y });
        }
        let (p, curvature) = (self.power as f64, binomial(self.power, 2) * self.leverage);
        all.for_each(|product, &y, &u| {
            let lower = (2..self.power).fold(1.0, |lower, _| lower * u);
            let tangent = lower * (u * u + p * u * (y - u) - curvature * self.noise.variance(u));
            let blend = self.tangent * tangent + (1.0 - self.tangent) * self.unbiased.at(y);
            *product *= if y.is_nan() { lower * u * u } else { blend };
        });
    }

    /// As a function of the true value, the estimate's coefficient of the noise's n-th normalised
    /// Hermite polynomial. Those polynomials are uncorrelated.
    pub fn response(&self, n: usize) -> impl Fn(f64) -> f64 + use<'a> {
        let (raw, tangent, noise) = (1.0 - self.tangent, self.tangent, self.noise);
        let mut slope = self.unbiased.expected_derivative(n, noise);
        let kept = if n < 2 { raw } else { (raw * raw + (1.0 - raw * raw) * self.leverage).sqrt() };
        slope.0.iter_mut().for_each(|coefficient| *coefficient *= kept / falling(n, n).sqrt());
        if n < 2 {
            slope.0[self.power - n] += tangent * falling(self.power, n);
        }
        move |u| (0..n).fold(slope.at(u), |gain, _| gain * noise.variance(u).sqrt())
    }
}

/// Coefficients of a polynomial, the constant first.
#[derive(Clone, Debug)]
struct Polynomial(Vec<f64>);

impl Polynomial {
    fn at(&self, x: f64) -> f64 {
        self.0.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
    }

    /// The polynomial H with E[H(y)] = uᵖ for a sample y of u: y² − σ², y³ − 3σ²y, and their like
    /// for noise that grows with u.
    fn unbiased_power(power: usize, noise: &Noise) -> Self {
        let mut missing = vec![0.0; power + 1];
        missing[power] = 1.0;
        let mut coefficients = missing.clone();
        for degree in (0..=power).rev() {
            let moment = moment(degree, noise);
            coefficients[degree] = missing[degree] / moment[degree];
            missing.iter_mut().zip(moment).for_each(|(left, m)| *left -= coefficients[degree] * m);
        }
        Self(coefficients)
    }

    /// The expectation of the n-th derivative at a sample of u, as a polynomial in u.
    fn expected_derivative(&self, n: usize, noise: &Noise) -> Self {
        let mut sum = vec![0.0; self.0.len()];
        for (degree, coefficient) in self.0.iter().enumerate().skip(n) {
            let factor = coefficient * falling(degree, n);
            sum.iter_mut().zip(moment(degree - n, noise)).for_each(|(total, m)| *total += factor * m);
        }
        Self(sum)
    }
}

/// E[yᵖ] as a polynomial in u, for y normal around u with variance a + b·u².
fn moment(power: usize, noise: &Noise) -> Vec<f64> {
    let mut coefficients = vec![0.0; power + 1];
    for j in 0..=power / 2 {
        let pairings = falling(power, 2 * j) / (falling(j, j) * 2f64.powi(j as i32));
        for i in 0..=j {
            let variance = noise.additive.powi((j - i) as i32) * noise.proportional.powi(i as i32);
            coefficients[power - 2 * (j - i)] += pairings * binomial(j, i) * variance;
        }
    }
    coefficients
}

/// n·(n − 1)···(n − k + 1).
fn falling(n: usize, k: usize) -> f64 {
    (0..k).map(|i| (n - i) as f64).product()
}

pub fn binomial(n: usize, k: usize) -> f64 {
    falling(n, k) / falling(k, k)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_are_unbiased_under_mixed_noise() {
        let noise = Noise { additive: 0.3, proportional: 0.5, floor: 0.0, mean: 1.0, correlation: vec![] };
        let (u, sigma) = (1.7_f64, noise.variance(1.7).sqrt());
        for power in 0..=5 {
            let estimator = Polynomial::unbiased_power(power, &noise);
            let density = |z: f64| (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt();
            let grid = (-200..=200).map(|i| f64::from(i) * 0.05);
            let mean: f64 = grid.map(|z| estimator.at(u + sigma * z) * density(z) * 0.05).sum();
            assert!((mean - u.powi(power as i32)).abs() < 1e-9, "power {power}: {mean}");
        }
    }
}
