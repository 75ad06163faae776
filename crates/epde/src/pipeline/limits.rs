//! Checks the limits that a user sets on a search.

use std::time::Duration;

use epde_data::Dataset;
use epde_diff::Orders;

use crate::error::within;
use crate::{Error, Experiment};

pub(super) const HIGHEST_ORDER: u8 = 6;
const MOST_TERMS: usize = 32;

/// The highest derivative where the user limits it, by the position of the axis.
pub(super) type MaxOrder = [Option<u8>; Orders::AXES];

/// The limits that hold under every method.
pub(super) struct Limits {
    pub max_order: MaxOrder,
    pub max_terms: Option<usize>,
    pub time: Option<Duration>,
}

impl Limits {
    pub fn new(Experiment { tokens, search, .. }: &Experiment, dataset: &Dataset) -> Result<Self, Error> {
        let mut max_order = [None; Orders::AXES];
        for (&axis, &order) in &tokens.max_order {
            let key = format!("tokens.max_order.{axis}");
            let absent =
                || Error::setting(&key, order, format!("left out, since the data have no axis {axis}"));
            let position = dataset.axis_position(axis).ok_or_else(absent)?;
            max_order[position] = within(&key, Some(order), 0..=HIGHEST_ORDER)?;
        }
        let max_terms = within("search.max_terms", search.max_terms, 1..=MOST_TERMS)?;
        Ok(Self { max_order, max_terms, time: search.time_limit.map(duration).transpose()? })
    }
}

fn duration(seconds: f64) -> Result<Duration, Error> {
    let limit = Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds > 0.0);
    limit.ok_or_else(|| Error::setting("search.time_limit", seconds, "a finite number of seconds above 0"))
}
