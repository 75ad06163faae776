//! Matches an array's dimensions to the axes, by name, by the stated order or by length.

use super::axes::AxisData;
use crate::contents::Array;
use crate::error::{Problem, Result, list, quote};

/// The most fields that a spare dimension, or a list of cells, may hold.
pub(super) const MAX_SPLIT: usize = 16;

/// The axes of one run, which arrays must fit.
pub(super) struct Frame<'a> {
    pub axes: &'a [AxisData],
    /// The number of samples on each axis, where that is known.
    pub lengths: Vec<Option<usize>>,
    /// The user listed the axes, so their order is that of the dimensions.
    pub stated: bool,
}

impl Frame<'_> {
    /// The array with its dimensions in the axes' order. With one dimension to spare it is
    /// several fields, one for each index there.
    pub fn fit(&self, array: Array, label: &str) -> Result<Vec<Array>> {
        if array.real.ndim() != self.axes.len() + 1 {
            return Ok(vec![self.orient(array, label)?]);
        }
        let shape = array.real.shape();
        let can_spare = |&d: &usize| {
            (1..=MAX_SPLIT).contains(&shape[d]) && !self.placements(&array.clone().at(d, 0)).is_empty()
        };
        match (0..shape.len()).filter(can_spare).collect::<Vec<_>>()[..] {
            [spare] => (0..shape[spare]).map(|i| self.orient(array.clone().at(spare, i), label)).collect(),
            [] => Err(self.mismatch(&array, label)),
            _ => Err(Problem::Ambiguous(format!(
                "{} is {}, so its rows or its columns may be the fields; pick them, as in \
                 --fields 'u={label}[:,0],v={label}[:,1]'",
                quote(label),
                array.describe(),
            ))),
        }
    }

    fn orient(&self, array: Array, label: &str) -> Result<Array> {
        if array.real.ndim() != self.axes.len() {
            return Err(self.mismatch(&array, label));
        }
        self.spread(array, label)
    }

    /// The array with its dimensions in the axes' order, and a dimension of length one for each
    /// axis on which it does not depend.
    pub fn spread(&self, array: Array, label: &str) -> Result<Array> {
        let placements = self.placements(&array);
        let in_order = |placement: &&Vec<usize>| placement.iter().copied().eq(0..self.axes.len());
        let stated = placements.iter().find(in_order).filter(|_| self.stated);
        let placement = match (stated, &placements[..]) {
            (Some(placement), _) | (None, [placement]) => placement,
            (None, []) => return Err(self.mismatch(&array, label)),
            (None, _) => return Err(self.ambiguity(&array, label, &placements)),
        };
        let order = epde_data::order_by(placement, |&position| position);
        Ok(array.map(|values| {
            let absent = (0..self.axes.len()).filter(|position| !placement.contains(position));
            absent.fold(values.permuted_axes(&order[..]), |values, position| {
                values.insert_axis(ndarray::Axis(position))
            })
        }))
    }

    /// Every way to give each dimension an axis of its own that agrees in length and name.
    fn placements(&self, array: &Array) -> Vec<Vec<usize>> {
        let mut placements = vec![Vec::new()];
        for (&len, name) in array.real.shape().iter().zip(&array.dimensions) {
            let agrees = |&position: &usize| {
                let other = &self.axes[position].dimension;
                self.lengths[position].is_none_or(|length| length == len)
                    && (name.is_none() || other.is_none() || name == other)
            };
            let extend = |placed: &Vec<usize>| -> Vec<_> {
                let free = (0..self.axes.len()).filter(|p| agrees(p) && !placed.contains(p));
                free.map(|position| [&placed[..], &[position]].concat()).collect()
            };
            placements = placements.iter().flat_map(extend).collect();
        }
        placements
    }

    fn ambiguity(&self, array: &Array, label: &str, placements: &[Vec<usize>]) -> Problem {
        let (label, shape) = (quote(label), array.describe());
        let flag = |placement: &Vec<usize>| {
            let letters: Vec<_> = placement.iter().map(|&p| self.axes[p].axis.to_string()).collect();
            format!("--axes {}", letters.join(","))
        };
        let fix = if array.real.ndim() < self.axes.len() {
            "save it with a dimension for each axis".to_owned()
        } else {
            let flags: Vec<_> = placements.iter().map(flag).collect();
            format!("state the order of its dimensions: {}", flags.join(" or "))
        };
        Problem::Ambiguous(format!(
            "{label} is {shape}, and the lengths do not tell which dimension is which axis; {fix}"
        ))
    }

    fn mismatch(&self, array: &Array, label: &str) -> Problem {
        let describe = |(axis, length): (&AxisData, &Option<usize>)| match length {
            Some(length) => format!("{} ({length} values)", axis.axis),
            None => axis.axis.to_string(),
        };
        let axes = list(self.axes.iter().zip(&self.lengths).map(describe));
        let fix = if array.real.ndim() > self.axes.len() {
            "give --axes an item for each dimension, such as x=0:1, or pick a part with subscripts"
        } else {
            "the lengths must match, so correct the file or choose other --axes or --fields"
        };
        let (label, shape) = (quote(label), array.describe());
        Problem::Mismatch(format!("{label} ({shape}) does not fit the axes {axes}; {fix}"))
    }
}
