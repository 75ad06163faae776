//! How a file lays out an array's records: in boxes that are each read at once.

use std::ops::Range;
use std::sync::Arc;

use hdf5_reader::StorageBuffer;

use super::bytes::Ranges;
use crate::error::Result;
use crate::limits::count;

/// The most bytes of a contiguous array that are read at once.
const BLOCK_BYTES: usize = 1 << 20;
/// So many bytes cost no more to read than one.
const PAGE_BYTES: usize = 1 << 12;
/// Reading so many times more than is wanted is still cheaper than skipping it.
const SLACK: usize = 16;

/// A box of records, with the last index running fastest.
pub(super) struct Block {
    /// Its indices in the array. It may reach past the array's end.
    pub ranges: Vec<Range<usize>>,
    pub address: u64,
    /// Its bytes in the file.
    pub size: usize,
    /// A bit for each of HDF5's filters that it did not pass through.
    pub skipped_filters: u32,
}

pub(super) trait Layout: Send + Sync {
    /// The blocks that hold anything within these ranges, of which none is empty. What no block holds was
    /// never written.
    fn blocks(&self, ranges: &[Range<usize>]) -> Result<Vec<Block>>;

    /// A block's records: exactly as many bytes as they take.
    fn records(&self, block: &Block) -> Result<StorageBuffer>;
}

/// Records side by side. Their bytes must all be there.
pub(super) struct Contiguous {
    pub source: Arc<dyn Ranges>,
    pub address: u64,
    pub shape: Vec<usize>,
    pub record_size: usize,
}

impl Layout for Contiguous {
    /// A block has one index of the first dimensions, some of the next, and all of the rest.
    fn blocks(&self, ranges: &[Range<usize>]) -> Result<Vec<Block>> {
        let block = |ranges, offset: usize, size| Block {
            ranges,
            address: self.address + offset as u64,
            size,
            skipped_filters: 0,
        };
        let Some(last) = ranges.len().checked_sub(1) else {
            return Ok(vec![block(Vec::new(), 0, self.record_size)]);
        };
        let stride = |d: usize| self.record_size * count(self.shape[d + 1..].iter().copied());
        let wanted = |d: usize| self.record_size * count(ranges[d + 1..].iter().map(Range::len));
        let reads_the_rest = |&d: &usize| stride(d) <= (SLACK * wanted(d)).clamp(PAGE_BYTES, BLOCK_BYTES);
        let split = (0..last).find(reads_the_rest).unwrap_or(last);
        let (along, per_block) = (&ranges[split], (BLOCK_BYTES / stride(split)).max(1));
        let mut blocks = Vec::new();
        for index in ndarray::indices(ranges[..split].iter().map(Range::len).collect::<Vec<_>>()) {
            for start in along.clone().step_by(per_block) {
                let range = |d: usize| match d.cmp(&split) {
                    std::cmp::Ordering::Less => ranges[d].start + index[d]..ranges[d].start + index[d] + 1,
                    std::cmp::Ordering::Equal => start..along.end.min(start + per_block),
                    std::cmp::Ordering::Greater => 0..self.shape[d],
                };
                let own: Vec<_> = (0..=last).map(range).collect();
                let offset = (0..=split).map(|d| own[d].start * stride(d)).sum();
                let size = own[split].len() * stride(split);
                blocks.push(block(own, offset, size));
            }
        }
        Ok(blocks)
    }

    fn records(&self, block: &Block) -> Result<StorageBuffer> {
        self.source.range(block.address, block.size)
    }
}
