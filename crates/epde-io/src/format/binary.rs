//! Numbers of any machine type, as `f64`.

use rayon::prelude::*;

use epde_data::arrays::GRAIN;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Float,
    Signed,
    Unsigned,
}

/// How one number is stored.
#[derive(Clone, Copy)]
pub(super) struct NumberType {
    pub kind: Kind,
    pub size: usize,
    pub big_endian: bool,
}

impl NumberType {
    /// Decodes numbers that lie side by side. `None` if there is no such type.
    pub fn decode(self, bytes: &[u8]) -> Option<Vec<f64>> {
        self.decode_member(bytes, 0, self.size)
    }

    /// Decodes the number at `offset` in each record of `stride` bytes.
    pub fn decode_member(self, bytes: &[u8], offset: usize, stride: usize) -> Option<Vec<f64>> {
        if self.size == 0 || offset.checked_add(self.size)? > stride {
            return None;
        }
        let records = Self::records(bytes, offset, stride);
        Some(match (self.kind, self.size) {
            (Kind::Float, 2) => self.each(records, |b| half(u16::from_le_bytes(b))),
            (Kind::Float, 4) => self.each(records, |b| f32::from_le_bytes(b).into()),
            (Kind::Float, 8) => self.each(records, f64::from_le_bytes),
            (Kind::Float, 16) if records.clone().all(is_extended) => self.each(records, extended),
            (Kind::Signed, 1) => self.each(records, |b| i8::from_le_bytes(b).into()),
            (Kind::Signed, 2) => self.each(records, |b| i16::from_le_bytes(b).into()),
            (Kind::Signed, 4) => self.each(records, |b| i32::from_le_bytes(b).into()),
            (Kind::Signed, 8) => self.each(records, |b| i64::from_le_bytes(b) as f64),
            (Kind::Unsigned, 1) => self.each(records, |[byte]| byte.into()),
            (Kind::Unsigned, 2) => self.each(records, |b| u16::from_le_bytes(b).into()),
            (Kind::Unsigned, 4) => self.each(records, |b| u32::from_le_bytes(b).into()),
            (Kind::Unsigned, 8) => self.each(records, |b| u64::from_le_bytes(b) as f64),
            _ => return None,
        })
    }

    /// Each record of `stride` bytes, from `offset` on.
    fn records(
        bytes: &[u8],
        offset: usize,
        stride: usize,
    ) -> impl IndexedParallelIterator<Item = &[u8]> + Clone {
        bytes.par_chunks_exact(stride).with_min_len(GRAIN).map(move |record| &record[offset..])
    }

    /// Converts the first `N` bytes of each record, taken in little-endian order.
    fn each<'a, const N: usize, T: Send>(
        self,
        records: impl IndexedParallelIterator<Item = &'a [u8]>,
        convert: impl Fn([u8; N]) -> T + Sync,
    ) -> Vec<T> {
        let decode = |record: &[u8]| {
            let mut bytes = [0; N];
            bytes.copy_from_slice(&record[..N]);
            if self.big_endian {
                bytes.reverse();
            }
            convert(bytes)
        };
        records.map(decode).collect()
    }
}

/// An IEEE 754 half-precision number.
fn half(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 0x1f), f64::from(bits & 0x3ff));
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-24),
        0x1f if fraction == 0.0 => f64::INFINITY,
        0x1f => f64::NAN,
        _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

/// Whether 16 bytes can be an x86 `long double`, whose leading bit is explicit. Files give
/// quadruple precision the same type name.
fn is_extended(bytes: &[u8]) -> bool {
    bytes[7] >> 7 == 1 || (bytes[..9] == [0; 9] && bytes[9] << 1 == 0)
}

fn extended(bytes: [u8; 16]) -> f64 {
    let bits = u128::from_le_bytes(bytes);
    let (significand, exponent) = (bits as u64, (bits >> 64) as i32 & 0x7fff);
    let magnitude = if exponent == 0x7fff && significand << 1 != 0 {
        f64::NAN
    } else {
        significand as f64 * 2f64.powi(-63) * 2f64.powi(exponent - 16383)
    };
    if bits >> 79 & 1 == 1 { -magnitude } else { magnitude }
}
