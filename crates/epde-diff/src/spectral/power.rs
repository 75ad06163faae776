//! The power spectrum of a series.

use realfft::RealFftPlanner;

/// Each band reaches this factor higher than the one before.
const BAND: f64 = 1.06;

/// The frequency and the power of evenly spaced samples, in bands of even width on a logarithmic scale. White noise
/// has its variance as its power. Missing samples are NaN.
pub fn power_spectrum(values: &[f64], step: f64) -> Vec<[f64; 2]> {
    let present = values.iter().filter(|value| !value.is_nan()).count() as f64;
    let mut samples = Vec::from_iter(values.iter().map(|&value| if value.is_nan() { 0.0 } else { value }));
    let transform = RealFftPlanner::<f64>::new().plan_fft_forward(samples.len());
    let mut waves = transform.make_output_vec();
    transform.process(&mut samples, &mut waves).expect("the lengths are the plan's");
    let edges = std::iter::successors(Some(1), |&edge| Some((BAND * edge as f64) as usize + 1));
    let band = |first: usize| {
        let own = &waves[first..waves.len().min((BAND * first as f64) as usize + 1)];
        let middle = first as f64 + (own.len() - 1) as f64 / 2.0;
        let power = own.iter().map(|wave| wave.norm_sqr()).sum::<f64>() / (own.len() as f64 * present);
        [middle / (step * values.len() as f64), power]
    };
    edges.take_while(|&first| first < waves.len()).map(band).collect()
}

#[cfg(test)]
mod tests {
    use super::power_spectrum;

    #[test]
    fn an_impulse_is_white_and_a_wave_has_its_frequency() {
        let impulse = Vec::from_iter((0..400).map(|i| if i == 7 { 20.0 } else { 0.0 }));
        assert!(power_spectrum(&impulse, 0.1).iter().all(|[_, power]| (power - 1.0).abs() < 1e-9));

        let wave =
            Vec::from_iter((0..400).map(|i| (std::f64::consts::TAU * 0.25 * 0.1 * f64::from(i)).sin()));
        let peak = power_spectrum(&wave, 0.1).into_iter().max_by(|a, b| a[1].total_cmp(&b[1]));
        assert_eq!(peak.map(|[frequency, _]| frequency), Some(0.25));
    }
}
