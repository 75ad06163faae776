//! The axes of an SVG plot.

use maud::{Markup, html};

use crate::outcome::significant;

const WIDTH: f64 = 460.0;
const HEIGHT: f64 = 290.0;
/// The plotting area's left and right edges.
pub(super) const ACROSS: [f64; 2] = [68.0, WIDTH - 14.0];
/// The plotting area's bottom and top edges.
pub(super) const UP: [f64; 2] = [HEIGHT - 44.0, 10.0];

/// A labelled interval along one side of a plot.
pub(super) struct Scale {
    label: String,
    low: f64,
    high: f64,
    logarithmic: bool,
}

impl Scale {
    /// Exactly this interval, widened only if it is empty.
    pub fn exact(label: impl ToString, [low, high]: [f64; 2]) -> Self {
        let (low, high) = match low {
            _ if low < high && (high - low).is_finite() => (low, high),
            _ if low.is_finite() && low != 0.0 => (low - 0.5 * low.abs(), low + 0.5 * low.abs()),
            _ => (-1.0, 1.0),
        };
        Self { label: label.to_string(), low, high, logarithmic: false }
    }

    /// This interval with a margin.
    pub fn padded(label: impl ToString, [low, high]: [f64; 2]) -> Self {
        let margin = 0.06 * (high - low);
        Self::exact(label, [low - margin, high + margin])
    }

    /// Whole decades around an interval of exponents; its positions are exponents too.
    pub fn decades(label: impl ToString, [low, high]: [f64; 2]) -> Self {
        Self { logarithmic: true, ..Self::exact(label, [(low - 0.1).floor(), (high + 0.1).ceil()]) }
    }

    /// The value at this fraction of the interval.
    pub fn at(&self, fraction: f64) -> f64 {
        self.low + fraction * (self.high - self.low)
    }

    fn pixel(&self, value: f64, [from, to]: [f64; 2]) -> f64 {
        let pixel = from + (value - self.low) / (self.high - self.low) * (to - from);
        (10.0 * pixel).round() / 10.0
    }

    /// Up to seven round values, with their labels.
    fn ticks(&self) -> Vec<(f64, String)> {
        let least = (self.high - self.low) / 6.0;
        let least = if self.logarithmic { least.max(1.0) } else { least };
        let decade = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0].map(|m| m * decade).into_iter().find(|&step| step >= least);
        let step = step.unwrap_or(10.0 * decade);
        let label = |value: f64| match self.logarithmic {
            true => format!("1e{value:.0}"),
            false => significant(
                value,
                ((value.abs().log10().floor() - step.log10().floor()) as i32).saturating_add(1),
            ),
        };
        let values = (0..7).map(|i| ((self.low / step).ceil() + f64::from(i)) * step + 0.0);
        values.filter(|&value| value <= self.high).map(|value| (value, label(value))).collect()
    }
}

/// The two scales of a plot.
pub(super) struct Frame {
    pub x: Scale,
    pub y: Scale,
}

impl Frame {
    /// Where a point is drawn.
    pub fn place(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [self.x.pixel(x, ACROSS), self.y.pixel(y, UP)]
    }

    /// The marks inside the axes, above a caption.
    pub fn figure(&self, caption: Markup, marks: Markup) -> Markup {
        let ([left, right], [bottom, top]) = (ACROSS, UP);
        html! {
            figure {
                svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="img" aria-label={ (self.y.label) " against " (self.x.label) } {
                    @for (value, label) in self.x.ticks() {
                        @let x = self.x.pixel(value, ACROSS);
                        line.grid x1=(x) x2=(x) y1=(top) y2=(bottom + 4.0) {}
                        text x=(x) y=(bottom + 18.0) text-anchor="middle" { (label) }
                    }
                    @for (value, label) in self.y.ticks() {
                        @let y = self.y.pixel(value, UP);
                        line.grid x1=(left - 4.0) x2=(right) y1=(y) y2=(y) {}
                        text x=(left - 7.0) y=(y + 4.0) text-anchor="end" { (label) }
                    }
                    (marks)
                    rect.border x=(left) y=(top) width=(right - left) height=(bottom - top) {}
                    text x=((left + right) / 2.0) y=(HEIGHT - 6.0) text-anchor="middle" { (self.x.label) }
                    text transform={ "translate(13," ((top + bottom) / 2.0) ") rotate(-90)" } text-anchor="middle" {
                        (self.y.label)
                    }
                }
                figcaption { (caption) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: &Scale) -> Vec<String> {
        scale.ticks().into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn ticks_are_round_and_distinct() {
        assert_eq!(labels(&Scale::exact("", [-0.25, 0.33])), ["-0.2", "-0.1", "0", "0.1", "0.2", "0.3"]);
        assert_eq!(labels(&Scale::exact("", [1900.0, 1920.0])), ["1900", "1905", "1910", "1915", "1920"]);
        assert_eq!(labels(&Scale::decades("", [-1.5, 0.2])), ["1e-2", "1e-1", "1e0", "1e1"]);
    }

    #[test]
    fn an_empty_interval_still_places_points() {
        for range in [[0.0, 0.0], [3.0, 3.0], [f64::NAN, f64::NAN]] {
            assert!(Scale::padded("", range).pixel(0.0, UP).is_finite());
        }
    }
}
