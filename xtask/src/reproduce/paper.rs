//! The figures that the paper prints.

use anyhow::Result;
use serde::Deserialize;

/// Everything in `paper.toml`.
#[derive(Deserialize)]
pub struct Paper {
    /// What cannot be right in its tables.
    pub slips: Vec<String>,
    pub summary: Vec<SummaryRow>,
    pub cases: Vec<PrintedCase>,
}

/// A row of Table 7.
#[derive(Deserialize)]
pub struct SummaryRow {
    pub noise: f64,
    pub sindy: [String; 2],
    pub epde: [String; 3],
}

/// One of the four problems.
#[derive(Deserialize)]
pub struct PrintedCase {
    /// Its name in the catalogue and in `configs/`.
    pub name: String,
    pub seconds: Seconds,
    /// The noise levels, in per cent.
    pub noise: Vec<f64>,
    /// SINDy's answer at each of them.
    pub sindy: Vec<String>,
    /// One table for each field.
    pub tables: Vec<TermTable>,
}

/// The mean time of a run.
#[derive(Deserialize)]
pub struct Seconds {
    pub epde: f64,
    pub sindy: f64,
}

/// The statistics of one equation's terms.
#[derive(Deserialize)]
pub struct TermTable {
    pub number: u8,
    pub terms: Vec<String>,
    /// For each noise level and term, the frequency in per cent and the coefficient.
    pub rows: Vec<Vec<(f64, String)>>,
}

impl Paper {
    pub fn printed() -> Result<Self> {
        Ok(toml::from_str(include_str!("paper.toml"))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Table 7's success rates follow from Tables 1 to 6, which checks the copy of both. The row at 2.5% is
    /// among the slips.
    #[test]
    fn the_summary_is_the_mean_of_the_lowest_frequencies() {
        let paper = Paper::printed().unwrap();
        for (position, row) in paper.summary.iter().enumerate().filter(|(_, row)| row.noise != 2.5) {
            let lowest = |case: &PrintedCase| {
                let cells = case.tables.iter().flat_map(|table| &table.rows[position]);
                cells.map(|cell| cell.0).fold(f64::INFINITY, f64::min)
            };
            assert_eq!((paper.cases.iter().map(lowest).sum::<f64>() / 4.0).to_string(), row.epde[0]);
        }
    }
}
