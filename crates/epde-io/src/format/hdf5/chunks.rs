//! Arrays that are stored in chunks, each of which may be compressed or absent.

use std::ops::Range;
use std::sync::Arc;

use hdf5_reader::StorageBuffer;
use hdf5_reader::btree_v1::{BTreeV1Key, collect_btree_v1_leaves_storage};
use hdf5_reader::chunk_index::{self, ChunkEntry};
use hdf5_reader::extensible_array::collect_extensible_array_chunk_entries_storage as in_extensible_array;
use hdf5_reader::filters::apply_pipeline_with_limit;
use hdf5_reader::fixed_array::collect_fixed_array_chunk_entries_storage as in_fixed_array;
use hdf5_reader::messages::filter_pipeline::FilterDescription;
use hdf5_reader::messages::layout::ChunkIndexing;

use super::file::{File, problem};
use crate::error::{Problem, Result};
use crate::format::blocks::{Block, Layout};
use crate::format::bytes::Ranges;
use crate::limits::{MAX_FILE_BYTES, count, within};

/// The most that deflate can shrink data. A selection of more values than this many times its file's bytes
/// gets no memory.
const MAX_COMPRESSION: u64 = 1032;

pub(super) struct Chunks {
    pub file: Arc<File>,
    /// Where their index is, and its kind. The oldest kind has no name.
    pub address: u64,
    pub indexing: Option<ChunkIndexing>,
    /// The lengths of a chunk, none of them zero.
    pub chunk: Vec<u32>,
    pub shape: Vec<u64>,
    /// The greatest shape that the array may grow to.
    pub greatest: Vec<u64>,
    pub record_size: usize,
    pub filters: Vec<FilterDescription>,
}

impl Chunks {
    fn chunk_bytes(&self) -> usize {
        count(self.chunk.iter().map(|&len| len as usize)).saturating_mul(self.record_size)
    }

    /// The chunks from one index to another on each dimension. An index may return more.
    fn entries(&self, first: &[u64], last: &[u64]) -> hdf5_reader::error::Result<Vec<ChunkEntry>> {
        let Chunks { file, address, chunk, shape, greatest, .. } = self;
        let (storage, offsets, lengths) = (file.storage(), file.offset_size, file.length_size);
        let (address, rank, bounds) = (*address, chunk.len(), Some((first, last)));
        match &self.indexing {
            None => {
                let entry = |(key, address)| match key {
                    BTreeV1Key::RawData { chunk_size, filter_mask, offsets } => {
                        Some(ChunkEntry { address, size: chunk_size.into(), filter_mask, offsets })
                    }
                    BTreeV1Key::Group { .. } => None,
                };
                let rank = Some(rank as u32);
                let leaves =
                    collect_btree_v1_leaves_storage(storage, address, offsets, lengths, rank, chunk, bounds)?;
                Ok(leaves.into_iter().filter_map(entry).collect())
            }
            Some(ChunkIndexing::SingleChunk { filtered_size, filters }) => {
                Ok(vec![chunk_index::single_chunk_entry(address, *filtered_size, *filters, rank)])
            }
            Some(ChunkIndexing::BTreeV2) => chunk_index::collect_v2_chunk_entries_storage(
                storage,
                address,
                offsets,
                lengths,
                rank as u32,
                chunk,
                bounds,
            ),
            // These two number the chunks over the greatest shape.
            Some(ChunkIndexing::Implicit) => chunk_index::collect_implicit_chunk_entries(
                address,
                greatest,
                chunk,
                self.record_size,
                bounds,
                storage.len(),
            ),
            Some(ChunkIndexing::FixedArray { .. }) => {
                in_fixed_array(storage, address, offsets, lengths, greatest, chunk, bounds)
            }
            Some(ChunkIndexing::ExtensibleArray { .. }) => {
                in_extensible_array(storage, address, offsets, lengths, shape, Some(greatest), chunk, bounds)
            }
        }
    }
}

impl Layout for Chunks {
    fn blocks(&self, ranges: &[Range<usize>]) -> Result<Vec<Block>> {
        within(self.chunk_bytes(), MAX_FILE_BYTES, "bytes in a chunk")?;
        if count(ranges.iter().map(Range::len)) as u64 / MAX_COMPRESSION > self.file.storage().len() {
            let message = "an array is far larger than its file, so most of it was never written; select the part that was";
            return Err(Problem::Unsupported(message.to_owned()));
        }
        let indices = |end: fn(&Range<usize>) -> usize| -> Vec<u64> {
            ranges.iter().zip(&self.chunk).map(|(range, &len)| end(range) as u64 / u64::from(len)).collect()
        };
        let entries =
            self.entries(&indices(|range| range.start), &indices(|range| range.end - 1)).map_err(problem)?;
        let block = |entry: ChunkEntry| {
            let range =
                |(&start, &len): (&u64, &u32)| start as usize..(start as usize).saturating_add(len as usize);
            let own: Vec<_> = entry.offsets.iter().zip(&self.chunk).map(range).collect();
            let meets = |(own, wanted): (&Range<usize>, &Range<usize>)| {
                own.start < wanted.end && wanted.start < own.end
            };
            let size = if entry.size == 0 { self.chunk_bytes() } else { entry.size as usize };
            let is_wanted = own.len() == ranges.len() && own.iter().zip(ranges).all(meets);
            is_wanted.then_some(Block {
                ranges: own,
                address: entry.address,
                size,
                skipped_filters: entry.filter_mask,
            })
        };
        Ok(entries.into_iter().filter_map(block).collect())
    }

    fn records(&self, block: &Block) -> Result<StorageBuffer> {
        let (mut bytes, expected) = (self.file.range(block.address, block.size)?, self.chunk_bytes());
        if !self.filters.is_empty() {
            let (registry, limit) = (Some(&self.file.filters), Some(expected + 1));
            let unpacked = apply_pipeline_with_limit(
                &bytes,
                &self.filters,
                block.skipped_filters,
                self.record_size,
                registry,
                limit,
            );
            bytes = StorageBuffer::from_vec(unpacked.map_err(problem)?);
        }
        if bytes.len() != expected {
            return Err(Problem::damaged("HDF5", format!("a chunk has {} bytes of {expected}", bytes.len())));
        }
        Ok(bytes)
    }
}
