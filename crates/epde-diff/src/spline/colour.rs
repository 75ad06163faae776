//! The spectrum of noise, told from that of the signal by the bands of frequency that it alone fills.
//!
//! A smooth signal's spectrum rises far faster towards low frequencies than that of noise behind a simple
//! filter. The colour is the filter whose spectrum explains the most bands from the top down, by Whittle's
//! likelihood with a price on each band that is left to the signal.

use std::f64::consts::PI;
use std::mem::discriminant;

/// A band's energy misses its spectrum by about this share, since spline spaces only approximate bands.
const LEAKAGE: f64 = 0.15;
/// The prices, in deviance, of a band that is left to the signal, of a filter, and of each factor of e by which
/// the filter raises the slowest noise. The last keeps the signal's edge from passing for noise.
const SIGNAL_BAND: f64 = 5.0;
const FILTER: f64 = 6.0;
const INFLATION: f64 = 4.0;
/// Nothing tells a law from a random walk's wandering, so a walk is cheap.
const WALK: f64 = 8.0;
/// A filter fits its bands if their deviance is at most this many deviations above its expectation.
const DEVIATIONS: f64 = 3.5;
/// The noise under the signal is known only roughly. A law's χ² reveals an estimate that is too high, and nothing one
/// that is too low, so the filter is the strongest within this deviance of the best.
const AS_WELL: f64 = 1.0;
/// A filter's corner lies at least this share of the way up to the noise's lowest band. Below the signal's
/// edge no data could place it.
const LOWEST_CORNER: f64 = 0.5;
/// The corners that are tried lie this factor apart, and the longest moving average spans this many samples.
const CORNER_RATIO: f64 = 1.15;
const LONGEST_AVERAGE: usize = 64;
/// Noise behind a steep filter must be level over this many bands with this many degrees of freedom, and
/// hold at most this share of the energy. Harmonics and chirps can mimic a narrower plateau.
const PLATEAU_BANDS: usize = 4;
const PLATEAU_DOF: f64 = 60.0;
const PLATEAU_SHARE: f64 = 0.1;
/// The fewest bands that a filter must explain, in a series and in a field.
const FEWEST_BANDS: [usize; 2] = [3, 6];

/// The energy between two frequencies, which are shares of the highest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Band {
    pub low: f64,
    pub high: f64,
    pub energy: f64,
    pub dof: f64,
}

/// What white noise has passed through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Filter {
    /// A first-order autoregression with this coefficient; zero leaves the noise white.
    Autoregressive(f64),
    /// A moving average of so many samples.
    Average(usize),
    /// Any filter that passes the signal's band unchanged, known by its effect.
    Plateau { inflation: f64, correlation: f64 },
}

/// The noise's filter, and the frequency below which the signal shows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Colour {
    pub filter: Filter,
    pub edge: f64,
}

impl Filter {
    pub const WHITE: Self = Self::Autoregressive(0.0);

    /// The share of the variance in the lowest `band` of the frequencies, which is what a spline with that
    /// share of the samples as functions absorbs.
    pub fn share(self, band: f64) -> f64 {
        match self {
            _ if band >= 1.0 => 1.0,
            Self::Autoregressive(rho) => {
                2.0 / PI * ((1.0 + rho) / (1.0 - rho) * (PI / 2.0 * band).tan()).atan()
            }
            Self::Average(length) => {
                let lag = |k: usize| (1.0 / k as f64 - 1.0 / length as f64) * (PI * k as f64 * band).sin();
                band + 2.0 / PI * (1..length).map(lag).sum::<f64>()
            }
            Self::Plateau { inflation, .. } => (inflation * band).min(1.0),
        }
    }

    /// The correlation of neighbouring samples.
    pub fn correlation(self) -> f64 {
        match self {
            Self::Autoregressive(correlation) | Self::Plateau { correlation, .. } => correlation,
            Self::Average(length) => 1.0 - 1.0 / length as f64,
        }
    }

    /// The filters that a sensor or a logger commonly applies, each with the frequency that it halves in power.
    fn common(lowest: f64, series: bool) -> impl Iterator<Item = (Self, f64)> {
        let corners = std::iter::successors(Some(1.0), |corner| Some(corner / CORNER_RATIO));
        let poles = corners.take_while(move |&corner| corner > lowest).map(|corner: f64| {
            let half = PI * corner / 2.0;
            (Self::Autoregressive((half.hypot(1.0) - half).powi(2)), corner)
        });
        let lengths = std::iter::successors(Some(2), |length| Some(length + 1 + length / 10));
        let lengths = lengths.take_while(move |&length| series && length <= LONGEST_AVERAGE);
        poles.chain(lengths.map(|length| (Self::Average(length), 0.886 / length as f64)))
    }

    /// The last of some ever stronger filters that explains the bands about as well as any.
    fn strongest(filters: impl Iterator<Item = Self>, bands: &[Band]) -> Option<Self> {
        let fits: Vec<(f64, Self)> =
            filters.filter_map(|own| Some((own.deviances(bands).last()?, own))).collect();
        let least = fits.iter().map(|fit| fit.0).fold(f64::INFINITY, f64::min);
        fits.into_iter().rfind(|fit| fit.0 <= least + AS_WELL).map(|fit| fit.1)
    }

    /// Whittle's deviance of the first one, two and more bands, each time at the best scale.
    fn deviances(self, bands: &[Band]) -> impl Iterator<Item = f64> {
        let mut above = self.share(bands[0].high);
        bands.iter().scan([0.0; 3], move |[dof, levels, logarithms], band| {
            let below = self.share(band.low);
            let level = band.energy / (std::mem::replace(&mut above, below) - below);
            let weight = band.dof / (1.0 + band.dof * LEAKAGE * LEAKAGE / 2.0);
            (*dof, *levels, *logarithms) =
                (*dof + weight, *levels + weight * level, *logarithms + weight * level.ln());
            Some(*dof * (*levels / *dof).ln() - *logarithms)
        })
    }
}

impl Colour {
    pub const WHITE: Self = Self { filter: Filter::WHITE, edge: 1.0 };

    /// The colours that may lie behind these bands, likeliest first; none if the noise looks white. The bands
    /// come from the top down, and the last holds all the slowest variation of so many `samples`.
    pub fn candidates(bands: &[Band], samples: usize, series: bool) -> Vec<Self> {
        let (upper, fewest) = (&bands[..bands.len() - 1], FEWEST_BANDS[usize::from(!series)]);
        if upper.len() < fewest {
            return Vec::new();
        }
        // An explanation of so many of the top bands: its cost, their number, and the filter.
        let explanation = |filter: Filter, price: f64, (count, deviance): (usize, f64)| {
            let dof = (count - 1) as f64;
            let fits = filter == Filter::WHITE || deviance < dof + DEVIATIONS * (2.0 * dof).sqrt();
            fits.then_some((deviance + price + SIGNAL_BAND * (bands.len() - count) as f64, count, filter))
        };
        let explanations = |filter: Filter, price: f64| {
            (1..).zip(filter.deviances(upper)).filter_map(move |top| explanation(filter, price, top))
        };
        let filters = || Filter::common(LOWEST_CORNER * upper[upper.len() - 1].low, series);
        let is_seen =
            |corner: f64, count: usize| count >= fewest && corner >= LOWEST_CORNER * upper[count - 1].low;
        let filtered = filters().flat_map(|(filter, corner)| {
            let price = FILTER + INFLATION * Self { filter, edge: 1.0 / samples as f64 }.inflation().ln();
            explanations(filter, price).filter(move |&(_, count, _)| is_seen(corner, count))
        });
        let walk = Filter::Autoregressive(1.0 - 1.0 / samples as f64);
        let walking = (1..).zip(walk.deviances(bands)).last().and_then(|all| explanation(walk, WALK, all));
        let all = explanations(Filter::WHITE, 0.0).chain(filtered).chain(walking);
        let Some((_, count, filter)) = all.filter(|cost| !cost.0.is_nan()).min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            return Vec::new();
        };
        // The prices say whether there is a filter, and would understate how strong it is.
        let is_alike = |&(own, corner): &(Filter, f64)| {
            ![Filter::WHITE, walk].contains(&filter)
                && discriminant(&own) == discriminant(&filter)
                && is_seen(corner, count)
        };
        let alike = filters().filter(is_alike).map(|(own, _)| own);
        let filter = Filter::strongest(alike, &bands[..count]).unwrap_or(filter);
        let simple = (filter != Filter::WHITE).then_some(Self { filter, edge: bands[count - 1].low });
        // Of the plateaus that end at one edge, the narrowest is the least touched by the filter.
        let steep = (count..upper.len()).rev().filter(|_| series).filter_map(|top| Self::plateau(bands, top));
        steep.min_by(|a, b| a.edge.total_cmp(&b.edge)).into_iter().chain(simple).collect()
    }

    /// The noise whose spectrum is level from the band `top` down to the signal, if there is such a plateau.
    fn plateau(bands: &[Band], top: usize) -> Option<Self> {
        let costs = (1..).zip(Filter::WHITE.deviances(&bands[top..bands.len() - 1]));
        let costs = costs.map(|(count, deviance)| (deviance - SIGNAL_BAND * count as f64, count));
        let (_, count) = costs.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let (noise, level) = (&bands[..top + count], &bands[top..top + count]);
        let energy = |bands: &[Band]| bands.iter().map(|band| band.energy).sum::<f64>();
        let edge = level[count - 1].low;
        let density = energy(level) / (level[0].high - edge);
        let total = energy(noise) + density * edge;
        let wide = count >= PLATEAU_BANDS && level.iter().map(|band| band.dof).sum::<f64>() >= PLATEAU_DOF;
        let falls = bands[..top].iter().all(|band| band.energy < 1.5 * density * (band.high - band.low));
        let lagged = noise.iter().map(|band| band.energy * (PI * band.low.midpoint(band.high)).cos());
        let correlation = (lagged.sum::<f64>() + density * edge) / total;
        let filter = Filter::Plateau { inflation: density / total, correlation };
        (wide && falls && total < PLATEAU_SHARE * energy(bands)).then_some(Self { filter, edge })
    }

    /// How many times more than white noise of its variance the noise weighs on the waves that carry the signal.
    pub fn inflation(self) -> f64 {
        if self.filter == Filter::WHITE { 1.0 } else { self.filter.share(self.edge) / self.edge }
    }
}
