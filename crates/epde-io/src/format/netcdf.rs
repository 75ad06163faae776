//! NetCDF files, classic and version 4, with named dimensions, fill values and scale factors.

use std::sync::Arc;

use netcdf_reader::{NcFile, NcGroup, NcType, NcVariable};

use super::{MAX_COMPRESSION, UNBACKED};
use crate::contents::{Array, Budget, Node};
use crate::error::{Problem, Result, quote};

pub(super) fn read(bytes: Arc<[u8]>, budget: &mut Budget, notes: &mut Vec<String>) -> Result<Node> {
    let file_size = bytes.len();
    let file = &NcFile::from_shared_bytes(bytes).map_err(damaged)?;
    let mut reader = Reader { file, file_size, budget, notes };
    reader.group(file.root_group().map_err(damaged)?, "")
}

fn damaged(error: netcdf_reader::Error) -> Problem {
    Problem::damaged("NetCDF", error)
}

struct Reader<'a> {
    file: &'a NcFile,
    file_size: usize,
    budget: &'a mut Budget,
    notes: &'a mut Vec<String>,
}

impl Reader<'_> {
    fn group(&mut self, group: &NcGroup, prefix: &str) -> Result<Node> {
        self.budget.node(prefix.matches('/').count())?;
        let mut members = Vec::new();
        for variable in &group.variables {
            let path = format!("{prefix}{}", variable.name);
            let is_coordinate = matches!(&*variable.dimensions, [only] if only.name == variable.name);
            let units = variable.attribute("units");
            if is_coordinate && let Some(units) = units.and_then(|units| units.value.as_string()) {
                self.notes.push(format!("{} is in {}", quote(&path), quote(&units)));
            }
            members.push((variable.name.clone(), self.array(variable, &path)?));
        }
        for child in &group.groups {
            let prefix = format!("{prefix}{}/", child.name);
            members.push((child.name.clone(), self.group(child, &prefix)?));
        }
        Ok(Node::Struct(members))
    }

    fn array(&mut self, variable: &NcVariable, path: &str) -> Result<Node> {
        let Some(default_fill) = default_fill(&variable.dtype) else {
            return Ok(Node::Other("text, or a type of the file's own"));
        };
        let dimensions = variable.dimensions.iter();
        let shape: Vec<_> = dimensions.clone().map(|d| d.size as usize).collect();
        if shape.iter().copied().fold(1, usize::saturating_mul) / MAX_COMPRESSION > self.file_size {
            return Ok(Node::Other(UNBACKED));
        }
        self.budget.array(&shape)?;
        let mut values = self.file.read_variable_unpacked_masked(path).map_err(damaged)?;
        if values.shape() != shape {
            let detail = format!("{} does not fill its dimensions", quote(path));
            return Err(Problem::damaged("NetCDF", detail));
        }
        if variable.attribute("_FillValue").is_none() {
            let packed = self.file.read_variable_as_f64(path).map_err(damaged)?;
            let unwritten = values.iter_mut().zip(&packed).filter(|(_, raw)| **raw == default_fill);
            unwritten.for_each(|(value, _)| *value = f64::NAN);
        }
        Ok(Node::Array(Array {
            dimensions: dimensions.map(|d| Some(d.name.clone())).collect(),
            ..Array::new(values, None)
        }))
    }
}

/// What a number that was never written holds, unless its variable says otherwise. Every byte is
/// a value. `None` for a type that is no number.
fn default_fill(dtype: &NcType) -> Option<f64> {
    Some(match dtype {
        NcType::Byte | NcType::UByte => f64::NAN,
        NcType::Short => (-i16::MAX).into(),
        NcType::Int => (-i32::MAX).into(),
        NcType::Int64 => (1 - i64::MAX) as f64,
        NcType::UShort => u16::MAX.into(),
        NcType::UInt => u32::MAX.into(),
        NcType::UInt64 => (u64::MAX - 1) as f64,
        NcType::Float | NcType::Double => 9.969_209_968_386_869e36,
        _ => return None,
    })
}
