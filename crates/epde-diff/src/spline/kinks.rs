//! Spline spaces whose derivatives may jump at given times, as a response to a held input's steps does.

use super::basis::{BSplines, MAX_DEGREE, inner_breaks};

/// The degrees that are tried, each with the multiplicity of a kink's knot. Where the two are equal the
/// slope may jump, and with one less the curvature. Low degrees suit steps that come close together.
const FORMS: [(usize, usize); 8] = [(7, 7), (7, 6), (5, 5), (5, 4), (3, 3), (3, 2), (2, 1), (1, 1)];
/// The most functions between two kinks, as a share of the samples there.
pub(super) const MOST_USED: f64 = 0.8;
/// Kinks of the highest degree may take this share of the samples before any form has been chosen.
const SPARE: f64 = 0.125;

/// Where a spline has kinks, and of which form.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kinks<'a> {
    pub times: &'a [f64],
    degree: usize,
    multiplicity: usize,
}

/// A basis for some samples.
pub(super) struct Space {
    pub basis: BSplines,
    /// How many of its functions the samples determine.
    pub dof: usize,
    /// The pieces that hold too few samples to determine their polynomial, with the number of those.
    pub loose: Vec<([f64; 2], usize)>,
}

impl<'a> Kinks<'a> {
    pub const NONE: Self = Self { times: &[], degree: MAX_DEGREE, multiplicity: 0 };

    /// Every form of kinks at these rising times, and none at all.
    pub fn forms(times: &'a [f64]) -> impl Iterator<Item = Self> {
        let forms = FORMS.map(|(degree, multiplicity)| Self { times, degree, multiplicity });
        forms.into_iter().chain([Self::NONE])
    }

    /// A form that follows any response, and leaves most of so many samples to show the noise.
    pub fn general(times: &'a [f64], samples: usize) -> Self {
        let degree =
            if ((MAX_DEGREE * times.len()) as f64) < SPARE * samples as f64 { MAX_DEGREE } else { 3 };
        Self { times, degree, multiplicity: degree }
    }

    /// The space whose knots between the kinks lie as densely as those of `size` functions would without them.
    pub fn space(self, points: &[f64], size: usize) -> Space {
        let (first, last) = (points[0], points[points.len() - 1]);
        let inside = &self.times[self.times.partition_point(|&t| t <= first)..];
        let inside = &inside[..inside.partition_point(|&t| t < last)];
        if inside.is_empty() {
            return Space { basis: BSplines::for_samples(points, size), dof: size, loose: Vec::new() };
        }
        let density = (size as f64 / points.len() as f64).min(MOST_USED);
        let (mut breaks, mut loose) = (vec![first], Vec::new());
        // Each sample determines one function that is alive there. So many reach across a kink.
        let shared = self.degree + 1 - self.multiplicity;
        let (mut start, mut dof, mut waiting) = (first, 0, shared);
        for &end in inside.iter().chain([&last]) {
            let own = &points[points.partition_point(|&t| t < start)..points.partition_point(|&t| t <= end)];
            let inner = inner_breaks(own, (density * own.len() as f64) as usize, self.degree);
            let alive = waiting + inner.len() + self.multiplicity;
            let determined = alive.min(own.partition_point(|&t| t < end || end == last));
            (dof, waiting) = (dof + determined, (alive - determined).min(shared));
            breaks.extend(
                inner.chain(std::iter::repeat_n(end, if end < last { self.multiplicity } else { 1 })),
            );
            loose.extend((own.len() <= self.degree).then_some(([start, end], own.len())));
            start = end;
        }
        Space { basis: BSplines::new(self.degree, &breaks), dof, loose }
    }
}
