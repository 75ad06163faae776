//! The layout of The Well, whose attributes say along what each array varies.
//!
//! The dimensions are the trajectory, time and those that `/dimensions` lists, in that order, and then a vector's
//! or a tensor's components. One along which an array does not vary is left out, or has length one.

use crate::array::Array;
use crate::format::cf::Attributes;
use crate::node::Node;

/// The group of the coordinates.
pub(super) const COORDINATES: &str = "dimensions";
/// Its attribute with the names of those in space.
pub(super) const SPACE: &str = "spatial_dims";

/// Names the dimensions of the array `name` in `group`. Only what varies along all of them is a field by default.
pub(super) fn describe(
    mut array: Array,
    space: &[String],
    group: &str,
    name: &str,
    attributes: &Attributes,
) -> Node {
    let varies =
        |attribute: &str, i: usize| attributes.numbers(attribute).get(i).is_some_and(|&flag| flag != 0.0);
    let mut dimensions = vec![("trajectory", varies("sample_varying", 0))];
    let is_field = group.ends_with("_fields");
    if group == COORDINATES {
        dimensions.push((name, true));
    } else if is_field || group == "scalars" {
        dimensions.push(("time", varies("time_varying", 0)));
        let space = space.iter().enumerate().filter(|_| is_field);
        dimensions.extend(space.map(|(i, name)| (name.as_str(), varies("dim_varying", i))));
    }
    array.is_auxiliary =
        group != COORDINATES && !(is_field && dimensions[1..].iter().all(|(_, varies)| *varies));
    let mut own = array.dimensions.iter_mut().peekable();
    for (name, varies) in dimensions {
        if let Some(dimension) = own.next_if(|dimension| varies || dimension.len == 1) {
            dimension.name = Some(name.to_owned());
        }
    }
    match own.map(|dimension| dimension.len).collect::<Vec<_>>()[..] {
        [rows, _] if is_field && rows == space.len() => {
            Node::Cells((0..rows).map(|row| Node::Array(array.clone().at(array.ndim() - 2, row))).collect())
        }
        _ => Node::Array(array),
    }
}
