//! Arrays that stay in their file: one member of every record, read block by block.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use epde_data::arrays::generate;
use ndarray::{ArrayD, ArrayViewD, Slice};
use rayon::prelude::*;

use super::binary::NumberType;
use super::blocks::{Block, Layout};
use crate::array::Array;
use crate::error::{Problem, Result};
use crate::limits::count;
use crate::node::Node;
use crate::store::{Numbers, Store};

pub(super) const UNKNOWN_TYPE: &str = "numbers of an unknown type";

/// An array of records. That of plain numbers has records with one member.
#[derive(Clone)]
pub(super) struct Records {
    pub layout: Arc<dyn Layout>,
    pub shape: Vec<usize>,
    pub record_size: usize,
    /// The first index runs fastest, so `shape` is the reverse of what the user sees.
    pub column_major: bool,
}

/// Where the numbers are in a record.
pub(super) struct Member {
    pub number: NumberType,
    /// An imaginary part follows each number.
    pub is_complex: bool,
    pub offset: usize,
    /// The dimensions of a member that is an array itself.
    pub shape: Vec<usize>,
}

struct Stored {
    records: Records,
    member: Member,
}

impl Records {
    pub fn node(&self, member: Member) -> Node {
        let end = member.size().saturating_add(member.offset);
        if member.number.decode(&[]).is_none() || end > self.record_size {
            return Node::other(UNKNOWN_TYPE);
        }
        let (shape, is_complex) = ([&self.shape[..], &member.shape].concat(), member.is_complex);
        let mut array = Array::stored(Stored { records: self.clone(), member }, &shape, is_complex);
        if self.column_major {
            array.dimensions[..self.shape.len()].reverse();
        }
        Node::Array(array)
    }
}

impl Member {
    fn item_size(&self) -> usize {
        self.number.size.saturating_mul(1 + usize::from(self.is_complex))
    }

    fn size(&self) -> usize {
        count(self.shape.iter().copied()).saturating_mul(self.item_size())
    }

    /// The real parts of this member in each record, and then any imaginary parts.
    fn decode(&self, records: &[u8], record_size: usize) -> Option<Vec<Vec<f64>>> {
        let parts = |bytes: &[u8], offset: usize, stride: usize| {
            let part = |i: usize| self.number.decode_member(bytes, offset + i * self.number.size, stride);
            (0..=usize::from(self.is_complex)).map(part).collect()
        };
        if self.shape.is_empty() {
            return parts(records, self.offset, record_size);
        }
        let own = records.chunks_exact(record_size).flat_map(|record| &record[self.offset..][..self.size()]);
        parts(&own.copied().collect::<Vec<_>>(), 0, self.item_size())
    }
}

impl Stored {
    /// Copies what a block holds within `wanted` into the arrays of the real and the imaginary parts.
    fn copy(&self, block: &Block, wanted: &[Range<usize>], parts: &Mutex<Vec<ArrayD<f64>>>) -> Result<()> {
        let decoded = self.member.decode(&self.records.layout.records(block)?, self.records.record_size);
        let quadruple = "numbers in quadruple precision are not read; save them in double precision";
        let decoded = decoded.ok_or_else(|| Problem::Unsupported(quadruple.to_owned()))?;
        let inner = self.member.shape.iter().map(|&len| 0..len);
        let held: Vec<_> = block.ranges.iter().cloned().chain(inner).collect();
        let shared = |d: usize, within: &[Range<usize>]| {
            let (start, end) = (held[d].start.max(wanted[d].start), held[d].end.min(wanted[d].end));
            Slice::from(start - within[d].start..end - within[d].start)
        };
        let shape: Vec<_> = held.iter().map(Range::len).collect();
        let mut parts = parts.lock().unwrap_or_else(PoisonError::into_inner);
        for (to, from) in parts.iter_mut().zip(&decoded) {
            let from = ArrayViewD::from_shape(&shape[..], from).expect("a block has all of its records");
            let from = from.slice_each_axis(|along| shared(along.axis.index(), &held));
            to.slice_each_axis_mut(|along| shared(along.axis.index(), wanted)).assign(&from);
        }
        Ok(())
    }
}

impl Store for Stored {
    fn read(&self, ranges: &[Range<usize>]) -> Result<Numbers> {
        let shape: Vec<_> = ranges.iter().map(Range::len).collect();
        let outer = &ranges[..self.records.shape.len()];
        let blocks = if shape.contains(&0) { Vec::new() } else { self.records.layout.blocks(outer)? };
        let missing = (0..=usize::from(self.member.is_complex)).map(|_| generate(&shape, |_| f64::NAN));
        let parts = Mutex::new(missing.collect());
        let faults = blocks.par_iter().find_map_first(|block| self.copy(block, ranges, &parts).err());
        faults.map_or(Ok(()), Err)?;
        let mut parts = parts.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Numbers { real: parts.remove(0).into(), imaginary: parts.pop().map(Into::into) })
    }
}
