//! A file's bytes, of which any range can be read without the rest.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use hdf5_reader::error::Error;
use hdf5_reader::storage::DynStorage;
use hdf5_reader::{BytesStorage, FileStorage, StorageBuffer};

use crate::error::{Problem, Result};
use crate::limits::{MAX_FILE_BYTES, read_limited, within};

/// Anything whose bytes can be read at an offset.
pub(super) trait Ranges: Send + Sync {
    fn range(&self, offset: u64, len: usize) -> Result<StorageBuffer>;
}

#[derive(Clone)]
pub(crate) struct Bytes {
    pub(super) storage: DynStorage,
    /// What messages call the file's format.
    format: &'static str,
    /// Where [`Read`] goes on.
    position: u64,
}

impl Bytes {
    /// The path `-` is standard input. That and other pipes are read whole.
    pub fn open(path: &Path) -> Result<Bytes> {
        if path == Path::new("-") {
            return read_limited(io::stdin().lock(), 0, Problem::Io).map(Bytes::from);
        }
        let file = File::open(path).map_err(Problem::Io)?;
        if !file.metadata().map_err(Problem::Io)?.is_file() {
            return read_limited(file, 0, Problem::Io).map(Bytes::from);
        }
        let storage = FileStorage::from_file(file).map_err(|error| Problem::Io(io::Error::other(error)))?;
        Ok(Bytes::new(Arc::new(storage)))
    }

    fn new(storage: DynStorage) -> Bytes {
        Bytes { storage, format: "data", position: 0 }
    }

    pub(super) fn of_format(self, format: &'static str) -> Bytes {
        Bytes { format, ..self }
    }

    pub(super) fn len(&self) -> u64 {
        self.storage.len()
    }

    /// As many of these bytes as there are.
    pub(super) fn up_to(&self, offset: u64, len: usize) -> Result<StorageBuffer> {
        let offset = offset.min(self.len());
        self.range(offset, (self.len() - offset).min(len as u64) as usize)
    }

    pub(super) fn whole(&self) -> Result<StorageBuffer> {
        within(usize::try_from(self.len()).unwrap_or(usize::MAX), MAX_FILE_BYTES, "bytes")?;
        self.up_to(0, MAX_FILE_BYTES)
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Bytes {
        Bytes::new(Arc::new(BytesStorage::new(bytes)))
    }
}

impl Ranges for Bytes {
    fn range(&self, offset: u64, len: usize) -> Result<StorageBuffer> {
        self.storage.read_range(offset, len).map_err(|error| match error {
            Error::Io(error) => Problem::Io(error),
            error => Problem::damaged(self.format, error),
        })
    }
}

impl Read for Bytes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.up_to(self.position, buffer.len()).map_err(io::Error::other)?;
        buffer[..bytes.len()].copy_from_slice(&bytes);
        self.position += bytes.len() as u64;
        Ok(bytes.len())
    }
}

impl Seek for Bytes {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.len().checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
