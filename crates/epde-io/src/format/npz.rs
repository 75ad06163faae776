//! NumPy's NPZ archives, of which only the arrays that are read get unpacked.

use std::io::{self, BufReader};
use std::sync::{Arc, OnceLock};

use hdf5_reader::StorageBuffer;
use zip::{CompressionMethod, ZipArchive};

use super::bytes::{Bytes, Ranges};
use super::npy;
use crate::error::{Problem, Result};
use crate::limits::{MAX_FILE_BYTES, read_limited, within};
use crate::node::Node;

const BUFFER_BYTES: usize = 1 << 18;

/// One file in the archive.
struct Packed {
    bytes: Bytes,
    archive: ZipArchive<Bytes>,
    index: usize,
    size: usize,
    /// Where its contents start, if they are not compressed.
    start: Option<u64>,
    /// The bytes that hold its contents, and where they start.
    opened: OnceLock<Result<(Bytes, u64), String>>,
}

/// The arrays in an archive, or `None` for a workbook.
pub(super) fn read(bytes: &Bytes) -> Result<Option<Node>> {
    let damaged = |error| Problem::damaged("NPZ or xlsx", error);
    let archive = ZipArchive::new(bytes.clone()).map_err(damaged)?;
    let (mut reader, mut members) = (archive.clone(), Vec::new());
    for index in 0..archive.len() {
        let name = reader.by_index_raw(index).map_err(damaged)?.name().map_err(damaged)?.into_owned();
        if name.starts_with("xl/workbook.xml") {
            return Ok(None);
        }
        let Some(name) = name.strip_suffix(".npy") else { continue };
        let node = match reader.by_index(index) {
            Ok(file) => {
                let size = usize::try_from(file.size()).unwrap_or(usize::MAX);
                let start = file.data_start().filter(|_| file.compression() == CompressionMethod::Stored);
                let (bytes, archive, opened) = (bytes.clone(), archive.clone(), OnceLock::new());
                if start.is_some() && size as u64 > bytes.len() {
                    return Err(Problem::damaged("NPZ", "an array is larger than the file"));
                }
                match within(start.map_or(size, |_| 0), MAX_FILE_BYTES, "bytes") {
                    Err(_) => Node::other("over 2 GiB when unpacked; save it without compression"),
                    Ok(()) => {
                        let packed = Packed { bytes, archive, index, size, start, opened };
                        npy::read(file, Arc::new(packed), size as u64)?
                    }
                }
            }
            Err(error) => Node::Other(format!("not to be unpacked: {error}")),
        };
        members.push((name.to_owned(), node));
    }
    if members.is_empty() {
        let message =
            "the file is a zip archive, but neither NPZ nor xlsx; unpack it, or save it as xlsx or CSV";
        return Err(Problem::Unsupported(message.to_owned()));
    }
    Ok(Some(Node::Struct(members)))
}

impl Packed {
    /// Reading a file through checks its checksum. One too large for that is read where it lies, unchecked.
    fn open(&self) -> io::Result<(Bytes, u64)> {
        let mut archive = self.archive.clone();
        let file = archive.by_index(self.index)?;
        let Some(start) = self.start else {
            let capacity = self.size.min(2 * self.bytes.len() as usize);
            let contents = read_limited(file, capacity, Problem::Io).map_err(io::Error::other)?;
            return Ok((Bytes::from(contents).of_format("NPZ"), 0));
        };
        if self.size <= MAX_FILE_BYTES {
            io::copy(&mut BufReader::with_capacity(BUFFER_BYTES, file), &mut io::sink())?;
        }
        Ok((self.bytes.clone(), start))
    }
}

impl Ranges for Packed {
    fn range(&self, offset: u64, len: usize) -> Result<StorageBuffer> {
        match self.opened.get_or_init(|| self.open().map_err(|error| error.to_string())) {
            Ok((bytes, start)) => bytes.range(start + offset, len),
            Err(detail) => Err(Problem::damaged("NPZ", detail)),
        }
    }
}
