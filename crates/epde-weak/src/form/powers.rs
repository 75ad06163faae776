//! Powers of a noisy sample, without the bias that the noise gives them.

use epde_diff::{AxisOperator, Noise, Smoothed, along_axes};
use epde_linalg::axpy;
use ndarray::{ArrayD, Zip};

/// Additive noise with this share of a field's mean square gives both estimates of a power equal weight.
const EVEN_BLEND: f64 = 0.3;
/// A blend with less of the tangent than this is not worth the local averages.
const LEAST_BLEND: f64 = 0.05;
/// What the tangent keeps of the variance of the noise's square, times the samples in the average.
const TANGENT_VARIANCE: f64 = 2.1;

/// Estimates of the powers of one variable at each sample.
///
/// A power of the sample is unbiased even across a shock, but holds the square of the noise. The
/// power's tangent at the average of a few neighbours loses most of that square, and blurs a shock by
/// a sample or two. The estimate blends the two, and leans to the tangent as the noise grows.
pub struct Powers<'a> {
    field: &'a Smoothed,
    /// The local averages, unless the blend has no tangent.
    averages: Option<ArrayD<f64>>,
    tangent: f64,
    /// The weight of each sample in an average.
    weight: f64,
    /// The noise's variance as a share of the field's mean square.
    pub strength: f64,
}

impl<'a> Powers<'a> {
    pub fn new(field: &'a Smoothed) -> Self {
        let (noise, shape) = (&field.noise, field.fit.shape());
        let mean_square = field.fit.fold(0.0, |sum, u| sum + u * u) / field.fit.len() as f64;
        let widest = if shape.len() == 2 { 2 } else { 1 };
        let reaches: Vec<usize> =
            shape.iter().zip(&field.resolution).map(|(n, size)| (n / (2 * size)).min(widest)).collect();
        let weight = reaches.iter().map(|reach| 1.0 / (2 * reach + 1) as f64).product();
        let tangent = 1.0 / (1.0 + EVEN_BLEND * mean_square / noise.additive);
        let blends = tangent > LEAST_BLEND && noise.inflation() == 1.0 && weight * TANGENT_VARIANCE < 0.5;
        let averages = blends.then(|| {
            let windows =
                |(&n, &reach): (&usize, &usize)| AxisOperator::averaging(n, (0..n).map(|i| i..i + 1), reach);
            let operators: Vec<_> = shape.iter().zip(&reaches).map(windows).collect();
            along_axes(field.filled().view(), operators.iter().enumerate())
        });
        Self {
            field,
            averages,
            tangent: if blends { tangent } else { 0.0 },
            weight,
            strength: noise.mean / mean_square,
        }
    }

    /// Multiplies `product` by the estimate of a power. The fit stands in for missing samples.
    pub fn scale(&self, power: usize, product: &mut ArrayD<f64>) {
        let (noise, all) =
            (&self.field.noise, Zip::from(product).and(&self.field.samples).and(&self.field.fit));
        let unbiased = Polynomial::unbiased_power(power, noise);
        let or_fit = |estimate: f64, u: f64| if estimate.is_nan() { u.powi(power as i32) } else { estimate };
        match &self.averages {
            _ if power == 1 => all.for_each(|product, &y, &u| *product *= if y.is_nan() { u } else { y }),
            None => all.for_each(|product, &y, &u| *product *= or_fit(unbiased.at(y), u)),
            Some(averages) => {
                // The average holds noise too, so it takes the unbiased power for that smaller noise.
                let smooth = Polynomial::unbiased_power(power, &noise.scaled(self.weight));
                let slope = smooth.expected_derivative(1, &Noise::default());
                all.and(averages).for_each(|product, &y, &u, &mean| {
                    let tangent = smooth.at(mean) + slope.at(mean) * (y - mean);
                    *product *= or_fit(self.tangent * tangent + (1.0 - self.tangent) * unbiased.at(y), u);
                });
            }
        }
    }

    /// As a function of the true value, the coefficient of the noise's n-th normalised Hermite polynomial
    /// in the estimate of a power. Those polynomials are uncorrelated.
    pub fn response(&self, power: usize, n: usize) -> impl Fn(f64) -> f64 + use<'a> {
        let (raw, tangent, noise) = (1.0 - self.tangent, self.tangent, &self.field.noise);
        let mut slope = Polynomial::unbiased_power(power, noise).expected_derivative(n, noise);
        let averaged = tangent * self.weight.powi(n as i32 - 1) * (2.0 * raw + TANGENT_VARIANCE * tangent);
        let kept = if n < 2 { raw } else { (raw * raw + averaged).sqrt() };
        slope.0.iter_mut().for_each(|coefficient| *coefficient *= kept / falling(n, n).sqrt());
        if n < 2 {
            slope.0[power - n] += tangent * falling(power, n);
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

/// E[yᵖ] as a polynomial in u, for y normal around u with the noise's variance.
fn moment(power: usize, noise: &Noise) -> Vec<f64> {
    let (mut coefficients, mut variances) = (vec![0.0; power + 1], vec![1.0]);
    for j in 0..=power / 2 {
        let pairings = falling(power, 2 * j) / (falling(j, j) * 2f64.powi(j as i32));
        axpy(pairings, &variances, &mut coefficients[power - 2 * j..]);
        let mut next = vec![0.0; variances.len() + 2];
        for (degree, part) in [noise.additive, noise.shot, noise.proportional].into_iter().enumerate() {
            axpy(part, &variances, &mut next[degree..][..variances.len()]);
        }
        variances = next;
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
        let noise = Noise { additive: 0.3, shot: 0.4, proportional: 0.5, ..Noise::default() };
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
