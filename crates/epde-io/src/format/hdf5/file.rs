//! An open HDF5 file, and what its errors mean.

use hdf5_reader::error::Error;
use hdf5_reader::{FilterRegistry, Hdf5File, Storage, StorageBuffer};

use super::lzf;
use crate::error::{Problem, Result};
use crate::format::bytes::{Bytes, Ranges};

pub(super) struct File {
    pub inner: Hdf5File,
    pub filters: FilterRegistry,
    pub from_matlab: bool,
    /// The bytes in an address, and in a length.
    pub offset_size: u8,
    pub length_size: u8,
}

impl File {
    pub fn open(bytes: &Bytes, from_matlab: bool) -> Result<File> {
        let inner = Hdf5File::from_storage(bytes.storage.clone()).map_err(problem)?;
        let superblock = inner.superblock();
        let (stated, found) = (superblock.eof_address, bytes.len());
        if found < stated {
            return Err(Problem::damaged("HDF5", format!("it should have {stated} bytes, and has {found}")));
        }
        let mut filters = FilterRegistry::new();
        filters.register(lzf::FILTER, Box::new(|_, packed, _| lzf::unpack(packed)));
        let (offset_size, length_size) = (superblock.offset_size, superblock.length_size);
        Ok(File { inner, filters, from_matlab, offset_size, length_size })
    }

    pub fn storage(&self) -> &dyn Storage {
        self.inner.storage()
    }

    /// Whether an address is the one that stands for none.
    pub fn is_nowhere(&self, address: u64) -> bool {
        hdf5_reader::io::Cursor::is_undefined_offset(address, self.offset_size)
    }
}

impl Ranges for File {
    fn range(&self, offset: u64, len: usize) -> Result<StorageBuffer> {
        self.storage().read_range(offset, len).map_err(problem)
    }
}

/// Tells what is valid and has no reader from what is damaged.
pub(super) fn problem(error: Error) -> Problem {
    const VIRTUAL_LAYOUT: u8 = 3;
    const COMPLEX_CLASS: u8 = 11;
    let unsupported = |what: &str| Problem::Unsupported(what.to_owned());
    match error {
        Error::Context { source, .. } => problem(*source),
        Error::Io(error) => Problem::Io(error),
        Error::UnsupportedLayoutClass(VIRTUAL_LAYOUT) => unsupported("a virtual dataset; save a plain copy"),
        Error::UnsupportedDatatypeClass(COMPLEX_CLASS) => {
            unsupported("complex numbers of HDF5 2.0; save their parts as two arrays")
        }
        Error::UnsupportedEncoding(what) | Error::UnsupportedFilter(what) | Error::ResourceLimit(what) => {
            Problem::Unsupported(format!("a feature of HDF5 that is not read: {what}"))
        }
        error => Problem::damaged("HDF5", error),
    }
}
