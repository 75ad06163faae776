//! Powers of a noisy sample, without the bias that the noise gives them.

use epde_diff::Noise;

/// Coefficients of a polynomial, the constant first.
#[derive(Clone, Debug)]
pub struct Polynomial(Vec<f64>);

impl Polynomial {
    pub fn at(&self, x: f64) -> f64 {
        self.0.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
    }

    /// The polynomial H with E[H(y)] = uᵖ for a sample y of u: y² − σ², y³ − 3σ²y, and their like
    /// for noise that grows with u.
    pub fn unbiased_power(power: usize, noise: &Noise) -> Self {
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

    /// The expectation of the n-th derivative at a sample of u, as a polynomial in u. It scales the
    /// n-th Hermite polynomial of the noise in H(y), and those are uncorrelated.
    pub fn expected_derivative(&self, n: usize, noise: &Noise) -> Self {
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
pub fn falling(n: usize, k: usize) -> f64 {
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
