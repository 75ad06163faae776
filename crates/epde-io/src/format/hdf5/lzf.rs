//! LZF, the fast compression that h5py offers.

use hdf5_reader::error::{Error, Result};

/// Its number among HDF5's filters.
pub(super) const FILTER: u16 = 32000;

pub(super) fn unpack(packed: &[u8]) -> Result<Vec<u8>> {
    runs(packed).ok_or_else(|| Error::DecompressionError("an LZF run reaches outside its chunk".to_owned()))
}

/// The top three bits of a run's first byte are zero before literal bytes, and else the length of a copy of
/// earlier output.
fn runs(mut packed: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(2 * packed.len());
    while let Some(&first) = packed.split_off_first() {
        let (mut length, low) = (usize::from(first >> 5), usize::from(first & 0x1f));
        if length == 0 {
            bytes.extend_from_slice(packed.split_off(..low + 1)?);
            continue;
        } else if length == 7 {
            length += usize::from(*packed.split_off_first()?);
        }
        let distance = (low << 8) + usize::from(*packed.split_off_first()?) + 1;
        let start = bytes.len().checked_sub(distance)?;
        // A copy may overlap what it writes.
        (start..start + length + 2).for_each(|i| bytes.push(bytes[i]));
    }
    Some(bytes)
}
