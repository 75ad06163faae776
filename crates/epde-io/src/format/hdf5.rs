//! HDF5 files, and MATLAB's version 7.3, which is HDF5 with conventions of its own.

use std::collections::HashMap;
use std::sync::Arc;

use hdf5_reader::group::Group;
use hdf5_reader::reference::read_object_references;
use hdf5_reader::{ByteOrder, Dataset, Datatype, Hdf5File};

use super::binary::{Kind, NumberType};
use super::{MAX_COMPRESSION, MAX_FILE_BYTES, UNBACKED, mat, netcdf};
use crate::contents::{Array, Budget, Node, within};
use crate::error::{Problem, Result};

/// The group in which MATLAB keeps the contents of cells.
const CELL_CONTENTS: &str = "#refs#";

pub(super) fn read(bytes: Vec<u8>, budget: &mut Budget, notes: &mut Vec<String>) -> Result<Node> {
    let from_matlab = bytes.starts_with(b"MATLAB");
    let bytes: Arc<[u8]> = bytes.into();
    let file = Hdf5File::from_shared_bytes(bytes.clone()).map_err(damaged)?;
    let (stated, found) = (file.superblock().eof_address, bytes.len() as u64);
    if found < stated {
        let detail = format!("it should have {stated} bytes, and has {found}");
        return Err(Problem::damaged("HDF5", detail));
    }
    let root = file.root_group().map_err(damaged)?;
    if is_netcdf(&root)? {
        return netcdf::read(bytes, budget, notes);
    }
    let mut reader = Reader {
        from_matlab,
        file_size: bytes.len(),
        offset_size: root.offset_size(),
        groups: HashMap::new(),
        datasets: HashMap::new(),
    };
    if let Ok(contents) = root.group(CELL_CONTENTS) {
        let (groups, datasets) = contents.members().map_err(damaged)?;
        (reader.groups).extend(groups.into_iter().map(|g| (g.address(), g)));
        (reader.datasets).extend(datasets.into_iter().map(|d| (d.address(), d)));
    }
    reader.group(&root, budget, 0)
}

fn damaged(error: hdf5_reader::error::Error) -> Problem {
    Problem::damaged("HDF5", error)
}

fn is_netcdf(root: &Group) -> Result<bool> {
    let datasets = root.datasets().map_err(damaged)?;
    let is_dimension = |dataset: &Dataset| dataset.attribute("_Netcdf4Dimid").is_ok();
    Ok(root.attribute("_NCProperties").is_ok() || datasets.iter().any(is_dimension))
}

struct Reader {
    from_matlab: bool,
    file_size: usize,
    offset_size: u8,
    /// The contents of cells, by address.
    groups: HashMap<u64, Group>,
    datasets: HashMap<u64, Dataset>,
}

impl Reader {
    fn group(&self, group: &Group, budget: &mut Budget, depth: usize) -> Result<Node> {
        budget.node(depth)?;
        if group.attribute("MATLAB_sparse").is_ok() {
            return Ok(Node::Other(mat::SPARSE_ADVICE));
        }
        let (groups, datasets) = group.members().map_err(damaged)?;
        let own_name = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
        let mut members = Vec::new();
        for dataset in &datasets {
            let node = self.dataset(dataset, budget, depth + 1)?;
            members.push((own_name(dataset.name()), node));
        }
        for group in &groups {
            let name = own_name(group.name());
            if !name.starts_with('#') {
                members.push((name, self.group(group, budget, depth + 1)?));
            }
        }
        members.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Node::Struct(members))
    }

    fn dataset(&self, dataset: &Dataset, budget: &mut Budget, depth: usize) -> Result<Node> {
        budget.node(depth)?;
        let class = dataset.attribute("MATLAB_class");
        if class.and_then(|a| a.read_string()).is_ok_and(|c| c == "char") {
            return Ok(Node::Other("text"));
        } else if dataset.attribute("MATLAB_empty").is_ok() {
            return Ok(Node::Other("empty"));
        } else if dataset.attribute("MATLAB_object_decode").is_ok() {
            return Ok(Node::Other(mat::OBJECT_ADVICE));
        }
        let size = dataset.raw_byte_len().map_err(damaged)?;
        if size / dataset.chunks().map_or(1, |_| MAX_COMPRESSION) > self.file_size {
            return Ok(Node::Other(UNBACKED));
        }
        let mut shape: Vec<_> = dataset.shape().iter().map(|&len| len as usize).collect();
        let mut bytes = || {
            budget.array(&shape)?;
            within(size, MAX_FILE_BYTES, "bytes")?;
            dataset.read_raw_bytes().map_err(damaged)
        };
        let numbers = match dataset.dtype() {
            Datatype::Reference { .. } if self.from_matlab => {
                let addresses = read_object_references(&bytes()?, self.offset_size);
                let cell = |address| self.cell(address, budget, depth + 1);
                let cells = addresses.map_err(damaged)?.into_iter().map(cell);
                return cells.collect::<Result<_>>().map(Node::Cells);
            }
            Datatype::Compound { size, fields } => {
                let bytes = bytes()?;
                let part = |names: [&str; 2]| {
                    let field = fields.iter().find(|field| names.contains(&&*field.name))?;
                    let offset = field.byte_offset as usize;
                    number_type(&field.datatype)?.decode_member(&bytes, offset, *size as usize)
                };
                let parts = part(["r", "real"]).zip(part(["i", "imag"]));
                parts.map(|(real, imaginary)| (real, Some(imaginary)))
            }
            datatype => match number_type(datatype) {
                Some(number) => number.decode(&bytes()?).map(|real| (real, None)),
                None => None,
            },
        };
        if self.from_matlab {
            shape.reverse();
        }
        let array = numbers
            .and_then(|(real, imaginary)| Array::from_numbers(&shape, self.from_matlab, real, imaginary));
        Ok(match array {
            Some(array) if self.from_matlab => Node::Array(mat::as_vector(array)),
            Some(array) => Node::Array(array),
            None => Node::Other("text, records or an unknown type"),
        })
    }

    fn cell(&self, address: u64, budget: &mut Budget, depth: usize) -> Result<Node> {
        match (self.datasets.get(&address), self.groups.get(&address)) {
            (Some(dataset), _) => self.dataset(dataset, budget, depth),
            (_, Some(group)) => self.group(group, budget, depth),
            _ => Err(Problem::damaged("MAT", "a cell refers to nothing")),
        }
    }
}

fn number_type(datatype: &Datatype) -> Option<NumberType> {
    let (kind, size, order) = match datatype {
        Datatype::FloatingPoint { size, byte_order } => (Kind::Float, size, byte_order),
        Datatype::FixedPoint { size, signed, byte_order } => {
            let kind = if *signed { Kind::Signed } else { Kind::Unsigned };
            (kind, size, byte_order)
        }
        Datatype::Enum { base, .. } => return number_type(base),
        _ => return None,
    };
    Some(NumberType { kind, size: usize::from(*size), big_endian: *order == ByteOrder::BigEndian })
}
