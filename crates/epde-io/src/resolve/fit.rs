//! Matches an array's dimensions to the axes, by what the file says, by the stated order or by length.

use super::axes::AxisData;
use crate::array::{Array, Dimension};
use crate::error::{Problem, Result, list, quote};
use crate::names;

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
        if array.ndim() != self.axes.len() + 1 {
            return Ok(vec![self.orient(array, label)?]);
        }
        let shape = array.shape();
        let can_spare = |&d: &usize| {
            (1..=MAX_SPLIT).contains(&shape[d])
                && !holds_samples(&array.dimensions[d])
                && !self.placements(&array.clone().at(d, 0)).is_empty()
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
        if array.ndim() != self.axes.len() {
            return Err(self.mismatch(&array, label));
        }
        self.spread(array, label)
    }

    /// The array with its dimensions in the axes' order. It repeats along each axis on which it does not depend.
    pub fn spread(&self, array: Array, label: &str) -> Result<Array> {
        let placements = self.placements(&array);
        let in_order = |placement: &&Vec<usize>| placement.iter().copied().eq(0..self.axes.len());
        let stated = placements.iter().find(in_order).filter(|_| self.stated);
        let placement = match (stated, &placements[..]) {
            (Some(placement), _) | (None, [placement]) => placement,
            (None, []) => return Err(self.mismatch(&array, label)),
            (None, _) => return Err(self.ambiguity(&array, label, &placements)),
        };
        let lengths: Vec<_> = self.lengths.iter().map(|length| length.unwrap_or(1)).collect();
        Ok(array.placed(placement, &lengths))
    }

    /// The position of the axis that the file gives to one of an array's dimensions: by the dimension's name, by
    /// a mesh grid of the array's shape, or by a usual name for an axis that has no dimension yet.
    fn stated_by_file(&self, array: &Array, dimension: usize) -> Option<usize> {
        let Some(name) = array.dimensions[dimension].name.as_deref() else {
            let mesh = Some((array.shape(), dimension));
            return self.axes.iter().position(|axis| axis.mesh == mesh);
        };
        let is_own = |axis: &AxisData| {
            axis.dimension.as_deref().or(axis.label.as_deref().map(names::member)) == Some(name)
        };
        let is_usual =
            |axis: &AxisData| axis.dimension.is_none() && names::axis_rank(name, axis.axis).is_some();
        self.axes.iter().position(is_own).or_else(|| self.axes.iter().position(is_usual))
    }

    /// Every way to give each dimension an axis of its own that agrees with its length and with the file.
    fn placements(&self, array: &Array) -> Vec<Vec<usize>> {
        let mut placements = vec![Vec::new()];
        for (d, Dimension { len, name, .. }) in array.dimensions.iter().enumerate() {
            let stated = self.stated_by_file(array, d);
            let agrees = |&position: &usize| {
                let is_open = name.is_none() || self.axes[position].dimension.is_none();
                self.lengths[position].is_none_or(|length| length == *len)
                    && stated.map_or(is_open, |own| own == position)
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
        let fix = if array.ndim() < self.axes.len() {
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
        let fix = if array.ndim() > self.axes.len() {
            "give --axes an item for each dimension, such as x=ARRAY or x=0:1, or pick a part with subscripts, where * marks runs"
        } else {
            "the lengths must match, so correct the file or choose other --axes or --fields"
        };
        let (label, mut shape) = (quote(label), array.describe());
        if let Some(names) = array
            .dimensions
            .iter()
            .map(|dimension| dimension.name.as_deref().map(quote))
            .collect::<Option<Vec<_>>>()
        {
            shape += &format!(", over {}", list(names));
        }
        Problem::Mismatch(format!("{label} ({shape}) does not fit the axes {axes}; {fix}"))
    }
}

/// Whether the file shows that a dimension is an axis, and no list of fields.
fn holds_samples(dimension: &Dimension) -> bool {
    dimension.is_measured || dimension.name.as_deref().and_then(names::axis_named).is_some()
}
