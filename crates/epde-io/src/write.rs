//! Encodes a run on a grid, in forms that the readers take back as they stand.

use std::io::{self, Cursor, Write};

use ndarray::{ArrayViewD, aview1};
use zip::write::{SimpleFileOptions, ZipWriter};

use epde_data::{Axis, GridRun};

/// The data of an NPY file start at a multiple of this many bytes.
const NPY_ALIGNMENT: usize = 64;
/// The magic string and the version, 1.0.
const NPY_MAGIC: &[u8] = b"\x93NUMPY\x01\x00";

/// A table with a row for each grid point: its coordinates, and then the named variables.
pub fn to_csv(axes: &[Axis], names: &[String], run: &GridRun) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(axes.iter().map(Axis::to_string).chain(names.iter().cloned()))?;
    for index in ndarray::indices(run.grid.shape()) {
        let coordinates = (0..axes.len()).map(|axis| run.grid.coordinates(axis)[index[axis]]);
        let values = coordinates.chain(run.values.iter().map(|values| values[&index]));
        writer.write_record(values.map(|value| format!("{value:?}")))?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}

/// An archive with an array for each axis, and one for each named variable.
pub fn to_npz(axes: &[Axis], names: &[String], run: &GridRun) -> io::Result<Vec<u8>> {
    let axes = axes.iter().enumerate();
    let axes = axes.map(|(i, axis)| (axis.to_string(), aview1(run.grid.coordinates(i)).into_dyn()));
    let variables = names.iter().cloned().zip(run.values.iter().map(|values| values.view()));
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, values) in axes.chain(variables) {
        archive.start_file(format!("{name}.npy"), options)?;
        archive.write_all(&npy(values))?;
    }
    Ok(archive.finish()?.into_inner())
}

fn npy(values: ArrayViewD<f64>) -> Vec<u8> {
    let shape: String = values.shape().iter().map(|len| format!("{len},")).collect();
    let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({shape})}}");
    let prefix = NPY_MAGIC.len() + size_of::<u16>();
    let width = (prefix + header.len() + 1).next_multiple_of(NPY_ALIGNMENT) - prefix - 1;
    let header = format!("{header:width$}\n");
    let mut bytes = [NPY_MAGIC, &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat();
    bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    bytes
}
