//! What an array's attributes say of it, by the CF conventions of NetCDF, which HDF5 files follow too.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use epde_data::Axis;
use epde_data::arrays::{GRAIN, flat_mut, standard};
use rayon::prelude::*;

use super::binary::{Kind, NumberType};
use crate::array::Array;
use crate::error::Result;
use crate::node::Node;
use crate::store::{Numbers, Store};
use crate::time::Unit;

/// The attributes that name arrays which only describe this one.
const COMPANIONS: [&str; 3] = ["bounds", "climatology", "ancillary_variables"];

pub(super) enum Attribute {
    Whole(Vec<f64>),
    Real(Vec<f64>),
    Texts(Vec<String>),
}

#[derive(Default)]
pub(super) struct Attributes(pub HashMap<String, Attribute>);

/// Stored numbers, and how they become values.
struct Unpacked {
    store: Arc<dyn Store>,
    packing: Packing,
}

#[derive(PartialEq)]
struct Packing {
    /// What a negative number lacks, if the type is signed and the values are not.
    wrap: f64,
    missing: Vec<f64>,
    /// The least and the greatest valid number before scaling, and after.
    valid: [[f64; 2]; 2],
    scale: f64,
    offset: f64,
}

const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
const PLAIN: Packing =
    Packing { wrap: 0.0, missing: Vec::new(), valid: [UNBOUNDED; 2], scale: 1.0, offset: 0.0 };

impl Attributes {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn numbers(&self, name: &str) -> &[f64] {
        match self.0.get(name) {
            Some(Attribute::Whole(numbers) | Attribute::Real(numbers)) => numbers,
            _ => &[],
        }
    }

    pub fn texts(&self, name: &str) -> &[String] {
        if let Some(Attribute::Texts(texts)) = self.0.get(name) { texts } else { &[] }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.texts(name).first().map(String::as_str)
    }

    /// The names of the arrays that hold this one's cell bounds or flags.
    pub fn companions(&self) -> impl Iterator<Item = String> {
        COMPANIONS.iter().filter_map(|name| self.text(name)).flat_map(str::split_whitespace).map(String::from)
    }

    /// Gives an array its unit and its true values. `fill` is what an unwritten number holds by default.
    pub fn describe(&self, mut array: Array, stored: NumberType, fill: Option<f64>) -> Array {
        array.unit = self.text("units").or(self.text("unit")).and_then(Unit::stated);
        array.axis = self.text("axis").and_then(|letter| letter.to_lowercase().parse::<Axis>().ok());
        let packing = self.packing(stored, fill);
        if packing == PLAIN || array.is_complex {
            return array;
        }
        array.through(|store| Unpacked { store, packing })
    }

    fn packing(&self, stored: NumberType, fill: Option<f64>) -> Packing {
        let first = |name: &str| self.numbers(name).first().copied();
        let is_unsigned = self.text("_Unsigned").is_some_and(|text| text.eq_ignore_ascii_case("true"));
        let wraps = is_unsigned && stored.kind == Kind::Signed;
        let wrap = if wraps { 256f64.powi(stored.size as i32) } else { 0.0 };
        let as_stored = |number: f64| match (stored.kind, stored.size) {
            (Kind::Float, 4) => f64::from(number as f32),
            _ if number < 0.0 => number + wrap,
            _ => number,
        };
        let missing =
            first("_FillValue").or(fill).into_iter().chain(self.numbers("missing_value").iter().copied());
        let range = match *self.numbers("valid_range") {
            [least, greatest] => [least, greatest],
            _ => [first("valid_min").unwrap_or(UNBOUNDED[0]), first("valid_max").unwrap_or(UNBOUNDED[1])],
        };
        // A range of real numbers cannot be meant for packed whole ones.
        let is_real = |name: &&str| matches!(self.0.get(*name), Some(Attribute::Real(_)));
        let is_scaled =
            stored.kind != Kind::Float && ["valid_range", "valid_min", "valid_max"].iter().any(is_real);
        Packing {
            wrap,
            missing: missing.filter(|number| !number.is_nan()).map(as_stored).collect(),
            valid: if is_scaled { [UNBOUNDED, range] } else { [range.map(as_stored), UNBOUNDED] },
            scale: first("scale_factor").unwrap_or(1.0),
            offset: first("add_offset").unwrap_or(0.0),
        }
    }
}

impl Packing {
    fn value(&self, number: f64) -> f64 {
        let number = if number < 0.0 { number + self.wrap } else { number };
        let value = number * self.scale + self.offset;
        let is_within = |number: f64, [least, greatest]: [f64; 2]| (least..=greatest).contains(&number);
        let is_valid = is_within(number, self.valid[0]) && is_within(value, self.valid[1]);
        if is_valid && !self.missing.contains(&number) { value } else { f64::NAN }
    }
}

impl Store for Unpacked {
    fn read(&self, ranges: &[Range<usize>]) -> Result<Numbers> {
        let mut values = standard(self.store.read(ranges)?.real.into_owned());
        let each = flat_mut(&mut values).par_iter_mut().with_min_len(GRAIN);
        each.for_each(|value| *value = self.packing.value(*value));
        Ok(Numbers::real(values))
    }
}

/// A group of these members, of which some only describe the others.
pub(super) fn group(mut members: Vec<(String, Node)>, companions: &[String]) -> Node {
    for (_, node) in members.iter_mut().filter(|(name, _)| companions.contains(name)) {
        node.for_each_array(&mut |array| array.is_auxiliary = true);
    }
    Node::Struct(members)
}
