//! Starts for the frequency of a forcing, whose basin is too narrow to be hit by chance.

use std::f64::consts::PI;

use epde_core::{Expr, Function, Leaf};

use super::pieces::Piece;
use super::table::Table;

/// The peaks that are tried, and the frequencies in the width of one.
const PEAKS: usize = 4;
const OVERSAMPLING: usize = 4;
/// The most readings in the periodogram.
const MOST_READINGS: usize = 1000;

/// The waves of a model, and the frequencies that stand out in the data.
pub struct Waves {
    frequencies: Vec<(usize, Expr)>,
    peaks: Vec<f64>,
}

impl Waves {
    pub fn new(rates: &[Expr], piece: &Piece, spreads: &[f64]) -> Self {
        let mut found = Vec::new();
        rates.iter().for_each(|rate| frequencies(rate, &mut found));
        Self { peaks: if found.is_empty() { Vec::new() } else { peaks(piece, spreads) }, frequencies: found }
    }

    /// Puts each wave on a peak, in every start but the first.
    pub fn tune(&self, start: usize, table: &Table, parameters: &mut [f64]) {
        for (wave, (slot, frequency)) in self.frequencies.iter().enumerate().filter(|_| start > 0) {
            // The highest peak gets the most starts, and the last turn of all keeps its random value.
            let Some(&peak) = self.peaks.get((start.trailing_zeros() as usize + wave) % (PEAKS + 1)) else {
                continue;
            };
            let value = solve(frequency, peak);
            for ((own, entry), bounds) in parameters.iter_mut().zip(&table.entries).zip(&table.bounds) {
                *own = if entry.0 == *slot && bounds.contains(&value) { value } else { *own };
            }
        }
    }
}

/// Appends the angular frequency of each wave in time, where that is one parameter's doing, with its slot.
fn frequencies(expr: &Expr, found: &mut Vec<(usize, Expr)>) {
    if let Expr::Call(Function::Sin | Function::Cos, phase) = expr {
        let frequency = phase.partial(Leaf::Coordinate(0));
        if let [Leaf::Slot(slot)] = frequency.leaves()[..]
            && found.iter().all(|(own, _)| *own != slot)
        {
            found.push((slot, frequency));
        }
    }
    expr.parts().iter().for_each(|part| frequencies(part, found));
}

/// The value of its parameter at which a frequency, such as `2*pi/T`, takes a value.
fn solve(frequency: &Expr, value: f64) -> f64 {
    let at = |parameter: f64| -> f64 { frequency.evaluate(&|_| parameter) };
    (value / at(1.0).abs()).powf((at(2.0) / at(1.0)).log2().recip())
}

/// The angular frequencies of the highest peaks in the periodogram of a piece's changes, the highest first.
fn peaks(piece: &Piece, spreads: &[f64]) -> Vec<f64> {
    let fields: Vec<Vec<(f64, f64)>> = (0..spreads.len()).map(|field| piece.series(field)).collect();
    let span = piece.times[piece.times.len().min(MOST_READINGS) - 1] - piece.times[0];
    let frequency = |i: usize| 2.0 * PI * i as f64 / (OVERSAMPLING as f64 * span);
    let power = |frequency: f64| -> f64 {
        let of_field = |(series, spread): (&Vec<(f64, f64)>, &f64)| {
            let [re, im] = series.windows(2).take(MOST_READINGS).fold([0.0; 2], |[re, im], pair| {
                let (change, (sin, cos)) =
                    ((pair[1].1 - pair[0].1) / spread, (frequency * pair[0].0).sin_cos());
                [re + change * cos, im + change * sin]
            });
            re * re + im * im
        };
        fields.iter().zip(spreads).map(of_field).sum()
    };
    let powers: Vec<f64> =
        (0..=OVERSAMPLING * piece.times.len().min(MOST_READINGS) / 2).map(frequency).map(power).collect();
    let mut peaks: Vec<usize> =
        (1..powers.len() - 1).filter(|&i| powers[i] > powers[i - 1].max(powers[i + 1])).collect();
    peaks.sort_by(|&a, &b| powers[b].total_cmp(&powers[a]));
    peaks.into_iter().take(PEAKS).map(frequency).collect()
}
