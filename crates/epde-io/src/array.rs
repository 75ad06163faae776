//! A view of stored numbers. Picking parts and ordering dimensions reads nothing, so that only what is
//! selected at last leaves the file.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::Arc;

use epde_data::{Axis, MAX_VALUES};
use ndarray::{Array1, ArrayD, IxDyn, ShapeBuilder};

use crate::error::{Problem, Result};
use crate::limits::count;
use crate::store::{Numbers, Store, Values};
use crate::time::Unit;

/// Sizes stop here, far past every limit, so that their sums cannot overflow.
const LARGEST_SIZE: usize = usize::MAX >> 24;

#[derive(Clone)]
pub(crate) struct Array {
    store: Arc<dyn Store>,
    /// What is kept of each stored dimension.
    ranges: Vec<Range<usize>>,
    pub dimensions: Vec<Dimension>,
    pub is_complex: bool,
    pub unit: Option<Unit>,
    /// The axis whose coordinates the file says that it holds.
    pub axis: Option<Axis>,
    /// It describes or repeats another array, and is a variable only on request.
    pub is_auxiliary: bool,
}

#[derive(Clone)]
pub(crate) struct Dimension {
    /// Its position in the store. Without one, the values are the same along it.
    stored: Option<usize>,
    pub len: usize,
    pub name: Option<String>,
    /// The file gives it coordinates with a unit.
    pub is_measured: bool,
}

impl Array {
    pub fn stored(store: impl Store + 'static, shape: &[usize], is_complex: bool) -> Array {
        let dimension =
            |(position, &len)| Dimension { stored: Some(position), len, name: None, is_measured: false };
        Array {
            store: Arc::new(store),
            ranges: shape.iter().map(|&len| 0..len).collect(),
            dimensions: shape.iter().enumerate().map(dimension).collect(),
            is_complex,
            unit: None,
            axis: None,
            is_auxiliary: false,
        }
    }

    pub fn new(real: ArrayD<f64>, imaginary: Option<ArrayD<f64>>) -> Array {
        let (shape, is_complex) = (real.shape().to_vec(), imaginary.is_some());
        Array::stored(Numbers { real: real.into(), imaginary: imaginary.map(Into::into) }, &shape, is_complex)
    }

    pub fn vector(numbers: Vec<f64>) -> Array {
        Array::new(Array1::from(numbers).into_dyn(), None)
    }

    /// Shapes numbers that are stored column by column, if there are as many as the shape needs.
    pub fn from_columns(shape: &[usize], real: Vec<f64>, imaginary: Option<Vec<f64>>) -> Option<Array> {
        let shaped = |numbers| ArrayD::from_shape_vec(IxDyn(shape).f(), numbers);
        let imaginary = imaginary.map(shaped).transpose().ok()?;
        Some(Array::new(shaped(real).ok()?, imaginary))
    }

    /// The same view, through a store that wraps the present one.
    pub fn through<S: Store + 'static>(self, wrap: impl FnOnce(Arc<dyn Store>) -> S) -> Array {
        Array { store: Arc::new(wrap(self.store)), ..self }
    }

    /// Names the first dimensions.
    pub fn name_dimensions(&mut self, names: impl IntoIterator<Item = impl Into<String>>) {
        self.dimensions.iter_mut().zip(names).for_each(|(own, name)| own.name = Some(name.into()));
    }

    pub fn ndim(&self) -> usize {
        self.dimensions.len()
    }

    pub fn shape(&self) -> Vec<usize> {
        self.dimensions.iter().map(|dimension| dimension.len).collect()
    }

    pub fn size(&self) -> usize {
        count(self.shape()).min(LARGEST_SIZE)
    }

    /// Keeps these indices of a dimension.
    pub fn slice(mut self, dimension: usize, kept: Range<usize>) -> Array {
        self.dimensions[dimension].len = kept.len();
        if let Some(stored) = self.dimensions[dimension].stored {
            let start = self.ranges[stored].start;
            self.ranges[stored] = start + kept.start..start + kept.end;
        }
        self
    }

    /// The slice at one index of a dimension, without that dimension.
    pub fn at(self, dimension: usize, index: usize) -> Array {
        let mut array = self.slice(dimension, index..index + 1);
        array.dimensions.remove(dimension);
        array
    }

    /// Without its dimensions of length one.
    pub fn squeezed(mut self) -> Array {
        self.dimensions.retain(|dimension| dimension.len != 1);
        self
    }

    /// With each dimension moved to its place among `lengths`. The values repeat along the other places.
    pub fn placed(mut self, places: &[usize], lengths: &[usize]) -> Array {
        let absent =
            lengths.iter().map(|&len| Dimension { stored: None, len, name: None, is_measured: false });
        let own = std::mem::replace(&mut self.dimensions, absent.collect());
        places.iter().zip(own).for_each(|(&place, dimension)| self.dimensions[place] = dimension);
        self
    }

    /// Whether it is the same part of the same store as another.
    pub fn is_same(&self, other: &Array) -> bool {
        self.store_id() == other.store_id() && self.ranges == other.ranges
    }

    pub fn describe(&self) -> String {
        let lengths: Vec<_> = self.shape().iter().map(usize::to_string).collect();
        match lengths.as_slice() {
            [] => "one number".to_owned(),
            [length] => format!("{length} values"),
            _ => lengths.join(" x "),
        }
    }

    pub fn read(&self) -> Result<Numbers> {
        Ok(read_all(&[self])?.remove(0))
    }

    /// The real parts, with the last index running fastest.
    pub fn to_vec(&self) -> Result<Vec<f64>> {
        let values = self.read()?.real;
        Ok(values.as_slice().map_or_else(|| values.iter().copied().collect(), <[f64]>::to_vec))
    }

    /// The first or the last of the lanes along a dimension, in an array that is not empty.
    pub fn lane(&self, dimension: usize, last: bool) -> Array {
        let others = (0..self.ndim()).rev().filter(|&other| other != dimension);
        let index = |other: usize| if last { self.dimensions[other].len - 1 } else { 0 };
        others.fold(self.clone(), |array, other| array.at(other, index(other)))
    }

    /// Whether every lane along a dimension holds these values. Most arrays fail on two lanes.
    pub fn repeats(&self, dimension: usize, values: &[f64]) -> Result<bool> {
        for last in [false, true] {
            if self.lane(dimension, last).to_vec()? != values {
                return Ok(false);
            }
        }
        let all = self.read()?.real;
        Ok(all.lanes(ndarray::Axis(dimension)).into_iter().all(|lane| lane.iter().eq(values)))
    }

    fn store_id(&self) -> usize {
        Arc::as_ptr(&self.store).addr()
    }

    /// Turns the values within `ranges` into those of the view.
    fn arrange(&self, values: Values) -> Values {
        let mut order: Vec<_> = self.dimensions.iter().filter_map(|dimension| dimension.stored).collect();
        let kept = order.len();
        order.extend((0..self.ranges.len()).filter(|stored| !order.contains(stored)).collect::<Vec<_>>());
        let mut values = values.permuted_axes(order);
        while values.ndim() > kept {
            values = values.index_axis_move(ndarray::Axis(kept), 0);
        }
        for place in (0..self.ndim()).filter(|&place| self.dimensions[place].stored.is_none()) {
            values = values.insert_axis(ndarray::Axis(place));
        }
        let shape = self.shape();
        match values.broadcast(&shape[..]) {
            Some(filled) if values.shape() != shape => filled.to_shared(),
            _ => values,
        }
    }
}

/// The numbers of several arrays. Parts that fill half of a box in one store, as its runs or its channels do,
/// are read in one pass.
pub(crate) fn read_all(arrays: &[&Array]) -> Result<Vec<Numbers>> {
    let size = |array: &&Array| count(array.dimensions.iter().map(|dimension| dimension.len.max(1)));
    let total = arrays.iter().map(size).fold(0, usize::saturating_add);
    if total > MAX_VALUES {
        return Err(Problem::TooMuchSelected(total));
    }
    let volume = |ranges: &[Range<usize>]| count(ranges.iter().map(Range::len));
    let mut boxes = HashMap::new();
    for array in arrays {
        let (bounds, wanted) = boxes.entry(array.store_id()).or_insert_with(|| (array.ranges.clone(), 0));
        *wanted += volume(&array.ranges);
        for (bound, range) in bounds.iter_mut().zip(&array.ranges) {
            *bound = bound.start.min(range.start)..bound.end.max(range.end);
        }
    }
    let mut held: HashMap<usize, Numbers> = HashMap::new();
    let read = |array: &&Array| {
        let (bounds, wanted) = &boxes[&array.store_id()];
        let numbers = if volume(bounds) > 2 * wanted {
            array.store.read(&array.ranges)?
        } else {
            let whole = match held.entry(array.store_id()) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(array.store.read(bounds)?),
            };
            let within =
                |(own, bound): (&Range<usize>, &Range<usize>)| own.start - bound.start..own.end - bound.start;
            whole.read(&array.ranges.iter().zip(bounds).map(within).collect::<Vec<_>>())?
        };
        Ok(numbers.map(|values| array.arrange(values)))
    };
    arrays.iter().map(read).collect()
}
