//! How large the measured fields are, and how fast they change.

use super::pieces::Piece;

/// The most pairs of samples that are compared at one lag.
const PAIRS: usize = 512;

#[derive(Clone, Debug)]
pub struct Survey {
    /// For each field that has readings, their root mean square.
    pub sizes: Vec<Option<f64>>,
    /// For each field, their standard deviation; one if there are none.
    pub spreads: Vec<f64>,
    /// The time in which the fields change by about their spread.
    pub pace: f64,
    /// How many such changes the fastest field makes in a typical run.
    pub turns: f64,
}

impl Survey {
    /// Only a series has a pace.
    pub fn new(pieces: &[Piece], fields: usize, is_series: bool) -> Self {
        let mut survey = Self { sizes: Vec::new(), spreads: Vec::new(), pace: 1.0, turns: 0.0 };
        let mut paces = Vec::new();
        for field in 0..fields {
            let readings = pieces.iter().flat_map(|piece| &piece.readings);
            let values: Vec<f64> =
                readings.filter(|r| r.field == field).map(|reading| reading.value).collect();
            let (mean, variance) = moments(&values);
            let size = Some((mean * mean + variance).sqrt()).filter(|size| size.is_normal());
            survey.sizes.push(size.or((!values.is_empty()).then_some(1.0)));
            survey
                .spreads
                .push(Some(variance.sqrt()).filter(|spread| spread.is_normal()).or(size).unwrap_or(1.0));
            let own = pieces.iter().filter(|_| is_series).filter_map(|piece| pace(&piece.series(field)));
            let (times, turns): (Vec<f64>, Vec<f64>) = own.unzip();
            survey.turns = survey.turns.max(median(turns).unwrap_or(0.0));
            paces.extend(median(times));
        }
        let spans = pieces.iter().map(|piece| piece.span().end).filter(|span| *span > 0.0);
        survey.pace = median(paces).or(median(spans.collect())).unwrap_or(1.0);
        survey
    }
}

/// The mean and the variance.
pub fn moments(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64)
}

/// The lower median.
pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len().checked_sub(1)? / 2).copied()
}

/// The first lag at which samples differ by their variance, as a time, and how often it fits in the run.
fn pace(series: &[(f64, f64)]) -> Option<(f64, f64)> {
    let (_, variance) = moments(&series.iter().map(|(_, value)| *value).collect::<Vec<_>>());
    let lags =
        std::iter::successors(Some(1), |lag| Some(lag + 1 + lag / 4)).take_while(|&lag| lag < series.len());
    let pairs = |lag: usize| series.iter().zip(&series[lag..]).step_by(series.len() / PAIRS + 1);
    let differs = |&lag: &usize| pairs(lag).map(|(a, b)| (a.1 - b.1).powi(2) - variance).sum::<f64>() > 0.0;
    let lag = lags.into_iter().find(differs)?;
    let time = median(pairs(lag).map(|(a, b)| b.0 - a.0).filter(|time| *time > 0.0).collect())?;
    Some((time, series.len() as f64 / lag as f64))
}
