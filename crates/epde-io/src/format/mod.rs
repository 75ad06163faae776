//! Tells a file's format from its first bytes, and decodes it.

mod binary;
mod hdf5;
mod mat;
mod netcdf;
mod npy;
mod text;
mod workbook;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use rayon::prelude::*;

use super::contents::{Budget, Contents, within};
use super::error::{Problem, Result};
use super::table;

/// The largest file, and the largest array after decompression, in bytes: 2 GiB.
pub const MAX_FILE_BYTES: usize = 1 << 31;

/// The most that deflate can shrink data. An array that claims more than this many times its
/// file's size gets no memory.
const MAX_COMPRESSION: usize = 1032;
const UNBACKED: &str = "larger than its file can hold: never written, or damaged";

const HDF5_MAGIC: &[u8] = b"\x89HDF\r\n\x1a\n";
/// Where HDF5 data start in a plain file and in a MAT v7.3 file.
const HDF5_OFFSETS: [usize; 2] = [0, 512];
/// The extensions of binary formats, which are never read as text.
const BINARY_EXTENSIONS: [(&str, &str); 7] = [
    ("npy", "NPY"),
    ("npz", "NPZ"),
    ("mat", "MAT"),
    ("h5", "HDF5"),
    ("hdf5", "HDF5"),
    ("nc", "NetCDF"),
    ("xlsx", "xlsx"),
];

pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    if path == Path::new("-") {
        return read_limited(io::stdin().lock(), 0, Problem::Io);
    }
    let file = File::open(path).map_err(Problem::Io)?;
    let size = file.metadata().map_err(Problem::Io)?.len();
    let size = usize::try_from(size).unwrap_or(usize::MAX);
    within(size, MAX_FILE_BYTES, "bytes")?;
    read_limited(file, size, Problem::Io)
}

/// Reads to the end. `capacity` must come from bytes that exist, and not from a header.
fn read_limited(
    reader: impl Read,
    capacity: usize,
    on_error: impl Fn(io::Error) -> Problem,
) -> Result<Vec<u8>> {
    // Most of the time of a large read goes to the first touch of its memory, which threads can share.
    let mut bytes: Vec<u8> = rayon::iter::repeat_n(0, capacity).with_min_len(1 << 22).collect();
    bytes.clear();
    let mut reader = reader.take(MAX_FILE_BYTES as u64 + 1);
    reader.read_to_end(&mut bytes).map_err(on_error)?;
    within(bytes.len(), MAX_FILE_BYTES, "bytes")?;
    Ok(bytes)
}

pub(super) fn decode(path: &Path, bytes: Vec<u8>, notes: &mut Vec<String>) -> Result<Contents> {
    let has = |offset: usize, magic| bytes.get(offset..).is_some_and(|b| b.starts_with(magic));
    let budget = &mut Budget::default();
    let node = if bytes.is_empty() {
        return Err(Problem::Empty("the file is empty"));
    } else if has(0, npy::MAGIC) {
        npy::read(&bytes, budget, notes)?
    } else if has(0, b"PK\x03\x04") {
        match npy::read_archive(&bytes, budget, notes)? {
            Some(node) => node,
            None => return table::read(&workbook::read(&bytes, notes)?, notes),
        }
    } else if HDF5_OFFSETS.iter().any(|&offset| has(offset, HDF5_MAGIC)) {
        hdf5::read(bytes, budget, notes)?
    } else if has(0, b"CDF") && matches!(bytes.get(3), Some(1 | 2 | 5)) {
        netcdf::read(bytes.into(), budget, notes)?
    } else if mat::has_header(&bytes) {
        mat::read(&bytes, budget)?
    } else {
        refuse_binary_extension(path)?;
        return table::read(&text::read(&bytes)?, notes);
    };
    Ok(Contents::from_node(node))
}

fn refuse_binary_extension(path: &Path) -> Result<()> {
    let extension = path.extension().unwrap_or_default();
    let mut formats = BINARY_EXTENSIONS.iter();
    match formats.find(|(known, _)| extension.eq_ignore_ascii_case(known)) {
        Some((_, format)) => Err(Problem::damaged(format, "it lacks that format's header")),
        None => Ok(()),
    }
}
