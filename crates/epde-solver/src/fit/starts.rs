//! Seeded starts for the parameters, on a logarithmic scale around their likely sizes.

use std::ops::RangeInclusive;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::magnitudes::Magnitudes;
use super::table::Table;

/// The starts that have positive signs, as most typed constants do, and lie within a decade.
const PLAIN: usize = 4;
/// Later ones range over one more decade for each so many, up to the widest.
const WIDENING: f64 = 8.0;
const WIDEST: f64 = 3.0;
/// The chance of a negative sign, in every other later start.
const NEGATIVE: f64 = 0.4;

/// The random choices of one start. The first makes none.
pub struct Draw {
    rng: StdRng,
    decades: f64,
    negative: f64,
}

impl Draw {
    pub fn new(index: usize) -> Self {
        let decades =
            if index == 0 { 0.0 } else { (1.0 + (index / PLAIN * PLAIN) as f64 / WIDENING).min(WIDEST) };
        let negative = if index >= PLAIN && index % 2 == 1 { NEGATIVE } else { 0.0 };
        Self { rng: StdRng::seed_from_u64(index as u64), decades, negative }
    }

    /// A value around another, with a share of the usual range.
    pub fn around(&mut self, value: f64, share: f64) -> f64 {
        let sign = if self.rng.random::<f64>() < share * self.negative { -1.0 } else { 1.0 };
        sign * value * 10f64.powf(share * self.decades * self.rng.random_range(-1.0..1.0))
    }

    /// The entries of the table. `given` holds the user's start for each slot.
    pub fn parameters(&mut self, table: &Table, magnitudes: &Magnitudes, given: &[Option<f64>]) -> Vec<f64> {
        let mut slot = |(slot, unknown): (usize, usize)| {
            // Distinct values keep `(a - b)*u` from vanishing.
            let likely = magnitudes.parameters[slot] * (1.0 + slot as f64 / 64.0);
            let centre = given[slot].filter(|&start| start != 0.0 || self.decades == 0.0).unwrap_or(likely);
            let value = self.around(centre, if magnitudes.exponents[slot] { 0.2 } else { 1.0 });
            self.within(value, &table.bounds[unknown])
        };
        let slots: Vec<f64> = table.of_run(0).into_iter().enumerate().map(&mut slot).collect();
        table.entries.iter().map(|&(slot, _)| slots[slot]).collect()
    }

    /// The value, its negative, or else some value within the bounds.
    fn within(&mut self, value: f64, bounds: &RangeInclusive<f64>) -> f64 {
        let share = if self.decades == 0.0 { 0.5 } else { self.rng.random() };
        let other = match (*bounds.start(), *bounds.end()) {
            (low, f64::INFINITY) => low + 2.0 * share * low.abs().max(value.abs()),
            (f64::NEG_INFINITY, high) => high - 2.0 * share * high.abs().max(value.abs()),
            (low, high) if low * high > 0.0 => low * (high / low).powf(share),
            (low, high) => low + (high - low) * share,
        };
        [value, -value, other].into_iter().find(|value| bounds.contains(value)).unwrap_or(*bounds.start())
    }
}
