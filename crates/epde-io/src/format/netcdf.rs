//! Classic NetCDF files. Version 4 is HDF5, and is read as that.

use std::ops::Range;
use std::sync::Arc;

use netcdf_reader::{NcAttrValue, NcFile, NcSliceInfo, NcSliceInfoElem, NcType, NcVariable};

use super::binary::{Kind, NumberType};
use super::bytes::Bytes;
use super::cf::{self, Attribute, Attributes};
use crate::array::Array;
use crate::error::{Problem, Result, quote};
use crate::node::Node;
use crate::store::{Numbers, Store};

struct Variable {
    file: Arc<NcFile>,
    name: String,
}

pub(super) fn read(bytes: &Bytes) -> Result<Node> {
    let file = Arc::new(NcFile::from_storage(bytes.storage.clone()).map_err(damaged)?);
    let (mut members, mut companions) = (Vec::new(), Vec::new());
    for variable in file.variables().map_err(damaged)? {
        let attributes = attributes(variable);
        companions.extend(attributes.companions());
        let Some((number, fill)) = number_type(&variable.dtype) else {
            members.push((variable.name.clone(), Node::other("text")));
            continue;
        };
        let shape: Vec<_> = variable.dimensions.iter().map(|dimension| dimension.size as usize).collect();
        let mut array =
            Array::stored(Variable { file: file.clone(), name: variable.name.clone() }, &shape, false);
        if array.size() as u64 > bytes.len() {
            return Err(damaged(format!("{} is larger than the file", quote(&variable.name))));
        } else if array.size() > 0 {
            // A truncated file lacks the last number of some variable.
            shape.iter().fold(array.clone(), |array, len| array.at(0, len - 1)).read()?;
        }
        array.name_dimensions(variable.dimensions.iter().map(|dimension| &dimension.name));
        members.push((variable.name.clone(), Node::Array(attributes.describe(array, number, fill))));
    }
    Ok(cf::group(members, &companions))
}

fn damaged(detail: impl std::fmt::Display) -> Problem {
    Problem::damaged("NetCDF", detail)
}

impl Store for Variable {
    fn read(&self, ranges: &[Range<usize>]) -> Result<Numbers> {
        let slice = |range: &Range<usize>| NcSliceInfoElem::Slice {
            start: range.start as u64,
            end: range.end as u64,
            step: 1,
        };
        let selection = NcSliceInfo { selections: ranges.iter().map(slice).collect() };
        let values = self.file.read_variable_slice_as_f64(&self.name, &selection).map_err(damaged)?;
        if !values.shape().iter().copied().eq(ranges.iter().map(Range::len)) {
            return Err(damaged(format!("{} does not fill its dimensions", quote(&self.name))));
        }
        Ok(Numbers::real(values))
    }
}

fn attributes(variable: &NcVariable) -> Attributes {
    let value = |value: &NcAttrValue| match value {
        NcAttrValue::Chars(text) => Some(Attribute::Texts(vec![text.clone()])),
        NcAttrValue::Floats(_) | NcAttrValue::Doubles(_) => value.as_f64_vec().map(Attribute::Real),
        _ => value.as_f64_vec().map(Attribute::Whole),
    };
    Attributes(
        variable.attributes.iter().filter_map(|own| Some((own.name.clone(), value(&own.value)?))).collect(),
    )
}

/// How a number is stored, and what it holds if it was never written. Every byte is a value.
fn number_type(dtype: &NcType) -> Option<(NumberType, Option<f64>)> {
    const REAL_FILL: Option<f64> = Some(9.969_209_968_386_869e36);
    let (kind, size, fill) = match dtype {
        NcType::Byte => (Kind::Signed, 1, None),
        NcType::UByte => (Kind::Unsigned, 1, None),
        NcType::Short => (Kind::Signed, 2, Some((-i16::MAX).into())),
        NcType::Int => (Kind::Signed, 4, Some((-i32::MAX).into())),
        NcType::Int64 => (Kind::Signed, 8, Some((1 - i64::MAX) as f64)),
        NcType::UShort => (Kind::Unsigned, 2, Some(u16::MAX.into())),
        NcType::UInt => (Kind::Unsigned, 4, Some(u32::MAX.into())),
        NcType::UInt64 => (Kind::Unsigned, 8, Some((u64::MAX - 1) as f64)),
        NcType::Float => (Kind::Float, 4, REAL_FILL),
        NcType::Double => (Kind::Float, 8, REAL_FILL),
        _ => return None,
    };
    Some((NumberType { kind, size, big_endian: true }, fill))
}
