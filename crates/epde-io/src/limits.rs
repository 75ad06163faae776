//! How much a file may hold where it is read whole.

use std::io::{self, Read};

use epde_data::MAX_VALUES;

use crate::error::{Problem, Result};

/// The most bytes that are read whole, of a file or of a compressed array in it: 2 GiB.
pub const MAX_FILE_BYTES: usize = 1 << 31;

/// Counts what a reader has taken from one file, and refuses more than the limits.
#[derive(Default)]
pub(crate) struct Budget {
    values: usize,
    nodes: usize,
}

impl Budget {
    const MAX_NODES: usize = 1 << 20;
    const MAX_DEPTH: usize = 16;
    const MAX_RANK: usize = 32;

    /// Books an array that is held in memory. An empty one counts too, since its lengths bound loops.
    pub fn array(&mut self, shape: &[usize]) -> Result<()> {
        within(shape.len(), Self::MAX_RANK, "dimensions in an array")?;
        self.values = self.values.saturating_add(count(shape.iter().map(|&len| len.max(1))));
        within(self.values, MAX_VALUES, "values")
    }

    /// Books a node at this depth of nesting.
    pub fn node(&mut self, depth: usize) -> Result<()> {
        self.nodes += 1;
        within(self.nodes, Self::MAX_NODES, "arrays")?;
        within(depth, Self::MAX_DEPTH, "levels of nesting")
    }
}

/// The product of some lengths, which saturates.
pub(crate) fn count(lengths: impl IntoIterator<Item = usize>) -> usize {
    lengths.into_iter().fold(1, usize::saturating_mul)
}

/// Refuses a count past its limit.
pub(crate) fn within(count: usize, limit: usize, what: &'static str) -> Result<()> {
    if count > limit {
        return Err(Problem::TooLarge { limit, what });
    }
    Ok(())
}

/// Reads to the end. `capacity` must come from bytes that exist, and not from a header.
pub(crate) fn read_limited(
    reader: impl Read,
    capacity: usize,
    on_error: impl Fn(io::Error) -> Problem,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(capacity);
    reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(on_error)?;
    within(bytes.len(), MAX_FILE_BYTES, "bytes")?;
    Ok(bytes)
}
