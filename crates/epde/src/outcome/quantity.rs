//! Fitted numbers, and how many of their digits mean something.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};

use super::finite;

/// The normal quantile that leaves 2.5% in each tail.
pub(crate) const Z_95: f64 = 1.959_963_984_540_054;
/// The significant digits shown of a number whose error is unknown.
const DIGITS_WITHOUT_ERROR: i32 = 4;
/// The significant digits shown of a number however precise it is.
const MOST_DIGITS: i32 = 15;
/// The same inside an equation, which has to stay readable.
const MOST_DIGITS_IN_EQUATION: i32 = 7;

/// A fitted number with its uncertainty.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quantity {
    /// The estimate. JSON holds `null` for one that is not finite, which reads back as NaN.
    #[serde(deserialize_with = "null_as_nan")]
    pub value: f64,
    /// The standard error, where the method gives a finite one.
    pub standard_error: Option<f64>,
    /// The 95% confidence interval, from the normal approximation.
    pub interval_95: Option<[f64; 2]>,
}

pub(super) fn null_as_nan<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(f64::NAN))
}

impl Quantity {
    /// An estimate and its standard error. An error that is not finite counts as unknown.
    pub fn new(value: f64, standard_error: Option<f64>) -> Self {
        let standard_error = standard_error.and_then(finite);
        let interval = |error: f64| Some([finite(value - Z_95 * error)?, finite(value + Z_95 * error)?]);
        Self { value, standard_error, interval_95: standard_error.and_then(interval) }
    }

    /// The value down to the second digit of its error. It keeps from two to seven digits, so it is zero
    /// only if the value is.
    pub fn rounded(&self) -> f64 {
        round(self.value, self.digits().min(MOST_DIGITS_IN_EQUATION))
    }

    /// The 95% interval as `low to high`, rounded like the value. A number that was not fitted has none.
    pub fn interval_text(&self) -> Option<String> {
        let end = |value| significant(value, Self { value, ..*self }.digits());
        self.interval_95
            .filter(|[low, high]| low < high)
            .map(|[low, high]| format!("{} to {}", end(low), end(high)))
    }

    fn digits(&self) -> i32 {
        match self.standard_error {
            Some(error) if error > 0.0 => (exponent(self.value) - exponent(error) + 2).clamp(2, MOST_DIGITS),
            Some(_) => MOST_DIGITS,
            None => DIGITS_WITHOUT_ERROR,
        }
    }
}

/// Shows `value ± error`, rounded.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = significant(self.value, self.digits());
        match self.standard_error {
            Some(0.0) => f.pad(&format!("{} (fixed)", epde_core::number_text(self.rounded()))),
            Some(error) => f.pad(&format!("{value} ± {}", significant(error, 2))),
            None => f.pad(&value),
        }
    }
}

/// A number to so many significant digits, with an exponent if it is very large or small.
pub fn significant(value: f64, digits: i32) -> String {
    let rounded = round(value, digits);
    let exponent = exponent(rounded);
    if value == 0.0 || !value.is_finite() {
        value.to_string()
    } else if (-4..6).contains(&exponent) {
        format!("{rounded:.*}", (digits - 1 - exponent).max(0) as usize)
    } else {
        scientific(value, digits)
    }
}

/// A coordinate, without the noise in its last digits.
pub(crate) fn short(value: f64) -> String {
    significant(value, 10).parse().map_or_else(|_| value.to_string(), epde_core::number_text)
}

fn scientific(value: f64, digits: i32) -> String {
    format!("{value:.*e}", (digits - 1).max(0) as usize)
}

/// Rounds through decimal text, which is exact at any magnitude.
fn round(value: f64, digits: i32) -> f64 {
    scientific(value, digits).parse().ok().and_then(finite).unwrap_or(value)
}

/// The power of ten of the leading digit.
fn exponent(value: f64) -> i32 {
    finite(value.abs().log10()).map_or(0, |log| log.floor() as i32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_the_digits_that_the_error_supports() {
        for (value, error, shown) in [
            (0.100_034_56, Some(0.000_21), "0.10003 ± 0.00021"),
            (-1.0, Some(0.0), "-1 (fixed)"),
            (-5.996_123, Some(0.034), "-5.996 ± 0.034"),
            (12_345.678, Some(230.0), "12350 ± 230"),
            (4.141_59e-9, Some(2e-11), "4.142e-9 ± 2.0e-11"),
            (0.999_999_99, Some(2e-5), "1.00000 ± 2.0e-5"),
            (5.718_28, None, "5.718"),
            (5.718_28, Some(f64::INFINITY), "5.718"),
        ] {
            assert_eq!(Quantity::new(value, error).to_string(), shown);
        }
    }

    #[test]
    fn never_rounds_to_zero() {
        for value in [1.234e-300, -4.56e-7, f64::MIN_POSITIVE, f64::MAX] {
            let rounded = Quantity::new(value, Some(5.0)).rounded();
            assert!((rounded / value - 1.0).abs() < 0.05, "{value} became {rounded}");
        }
    }

    #[test]
    fn numbers_that_are_not_finite_survive_json() {
        for (value, error) in [(1.0, f64::NAN), (1.0, f64::MAX), (f64::INFINITY, 1.0), (f64::NAN, 1.0)] {
            let json = serde_json::to_string(&Quantity::new(value, Some(error))).unwrap();
            let read: Quantity = serde_json::from_str(&json).unwrap();
            assert_eq!(read.interval_95, None);
            assert_eq!(serde_json::to_string(&read).unwrap(), json);
        }
    }
}
