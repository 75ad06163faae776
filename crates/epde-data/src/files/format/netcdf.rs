//! NetCDF files, classic and version 4, with named dimensions, fill values and scale factors.

use std::sync::Arc;

use netcdf_reader::{NcFile, NcGroup, NcType, NcVariable};

use crate::files::contents::{Array, Budget, Node};
use crate::files::error::{Problem, Result, quote};

pub(super) fn read(bytes: Arc<[u8]>, budget: &mut Budget, notes: &mut Vec<String>) -> Result<Node> {
    let file = NcFile::from_shared_bytes(bytes).map_err(damaged)?;
    let root = file.root_group().map_err(damaged)?;
    group(&file, root, "", budget, notes)
}

fn damaged(error: netcdf_reader::Error) -> Problem {
    Problem::damaged("NetCDF", error)
}

fn group(
    file: &NcFile,
    group: &NcGroup,
    prefix: &str,
    budget: &mut Budget,
    notes: &mut Vec<String>,
) -> Result<Node> {
    budget.node(prefix.matches('/').count())?;
    let mut members = Vec::new();
    for variable in &group.variables {
        let path = format!("{prefix}{}", variable.name);
        let node = array(file, variable, &path, budget)?;
        let is_coordinate = matches!(&*variable.dimensions, [only] if only.name == variable.name);
        let units = variable.attribute("units");
        if is_coordinate && let Some(units) = units.and_then(|units| units.value.as_string()) {
            notes.push(format!("{} is in {}", quote(&path), quote(&units)));
        }
        members.push((variable.name.clone(), node));
    }
    for child in &group.groups {
        let prefix = format!("{prefix}{}/", child.name);
        let node = self::group(file, child, &prefix, budget, notes)?;
        members.push((child.name.clone(), node));
    }
    Ok(Node::Struct(members))
}

fn array(file: &NcFile, variable: &NcVariable, path: &str, budget: &mut Budget) -> Result<Node> {
    use NcType::{Byte, Double, Float, Int, Int64, Short, UByte, UInt, UInt64, UShort};
    if !matches!(variable.dtype, Byte | Short | Int | Int64 | UByte | UShort | UInt | UInt64 | Float | Double)
    {
        return Ok(Node::Other("text, or a type of the file's own"));
    }
    let dimensions = variable.dimensions.iter();
    let shape: Vec<_> = dimensions.clone().map(|d| d.size as usize).collect();
    budget.array(&shape)?;
    let values = file.read_variable_unpacked_masked(path).map_err(damaged)?;
    if values.shape() != shape {
        let detail = format!("{} does not fill its dimensions", quote(path));
        return Err(Problem::damaged("NetCDF", detail));
    }
    Ok(Node::Array(Array {
        dimensions: dimensions.map(|d| Some(d.name.clone())).collect(),
        ..Array::new(values, None)
    }))
}
