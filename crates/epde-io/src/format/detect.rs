//! Tells a file's format from its first bytes.

use std::path::Path;
use std::sync::Arc;

use encoding_rs::Encoding;

use super::bytes::Bytes;
use super::{hdf5, mat, mat4, netcdf, npy, npz, text, workbook};
use crate::contents::Contents;
use crate::error::{Problem, Result};

/// How many bytes show every format but HDF5.
const HEAD_BYTES: usize = 128;
const HDF5_MAGIC: &[u8] = b"\x89HDF\r\n\x1a\n";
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
/// How files without a reader begin, what they are, and what to do with them.
const FOREIGN: [(&[u8], &str); 9] = [
    (b"\xd0\xcf\x11\xe0", "an xls workbook, or one with a password; save it as plain xlsx or as CSV"),
    (b"\x1f\x8b", "compressed with gzip; unpack it"),
    (b"\x0e\x03\x13\x01", "HDF4; convert it with h4toh5"),
    (b"PAR1\x15", "Parquet; save it as CSV or NPZ, or pass its data frame in Python"),
    (b"ARROW1\0", "Arrow or Feather; save it as CSV or NPZ, or pass its data frame in Python"),
    (b"TDSm", "TDMS; export it as CSV or HDF5"),
    (b"Octave-1-", "in Octave's own format; save it with -v7"),
    (b"# Created by Octave", "in Octave's own format; save it with -v7"),
    (b"version https://git-lfs", "a pointer of Git LFS; fetch the data with `git lfs pull`"),
];

/// `encoding` is that of a text without a byte-order mark.
pub(crate) fn decode(
    path: &Path,
    bytes: Bytes,
    encoding: &'static Encoding,
    notes: &mut Vec<String>,
) -> Result<Contents> {
    let head = bytes.up_to(0, HEAD_BYTES)?;
    let node = if head.is_empty() {
        return Err(Problem::Empty("the file is empty"));
    } else if head.starts_with(npy::MAGIC) {
        let bytes = bytes.of_format("NPY");
        npy::read(bytes.clone(), Arc::new(bytes.clone()), bytes.len())?
    } else if head.starts_with(b"PK\x03\x04") {
        match npz::read(&bytes.clone().of_format("NPZ"))? {
            Some(node) => node,
            None => return Contents::of_sheet(&workbook::read(&bytes.whole()?, notes)?, notes),
        }
    } else if head.starts_with(b"CDF") && matches!(head.get(3), Some(1 | 2 | 5)) {
        netcdf::read(&bytes)?
    } else if mat::has_header(&head) {
        mat::read(&bytes.whole()?)?
    } else if is_hdf5(&bytes)? {
        hdf5::read(&bytes, head.starts_with(b"MATLAB"))?
    } else if mat4::has_header(&head) {
        mat4::read(&bytes.whole()?)?
    } else {
        refuse_other_formats(path, &head)?;
        return Contents::of_sheet(&text::read(&bytes.whole()?, encoding)?, notes);
    };
    Ok(node.into())
}

/// HDF5 starts at once, or after a user's block of 512 bytes times a power of two.
fn is_hdf5(bytes: &Bytes) -> Result<bool> {
    for offset in std::iter::once(0).chain((9..63).map(|power| 1 << power)).take_while(|&at| at < bytes.len())
    {
        if *bytes.up_to(offset, HDF5_MAGIC.len())? == *HDF5_MAGIC {
            return Ok(true);
        }
    }
    Ok(false)
}

fn refuse_other_formats(path: &Path, head: &[u8]) -> Result<()> {
    if let Some((_, what)) = FOREIGN.iter().find(|(magic, _)| head.starts_with(magic)) {
        return Err(Problem::Unsupported(format!("the file is {what}")));
    }
    let extension = path.extension().unwrap_or_default();
    let Some((_, format)) = BINARY_EXTENSIONS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known))
    else {
        return Ok(());
    };
    let is_text = head.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    if is_text && head.iter().any(u8::is_ascii_digit) && !head.starts_with(b"MATLAB") {
        let message = format!("the file holds text, and not {format}; if that is a table, rename it to .txt");
        return Err(Problem::Unsupported(message));
    }
    Err(Problem::damaged(format, "it lacks that format's header"))
}
