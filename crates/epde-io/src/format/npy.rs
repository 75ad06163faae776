//! NumPy's NPY arrays.
//!
//! `ndarray-npy` sizes its buffers from the header and reads one element type chosen at compile
//! time, so the header is parsed here and the numbers go through the decoder that all formats share.

use std::io::Read;
use std::sync::Arc;

use super::binary::{Kind, NumberType};
use super::blocks::Contiguous;
use super::bytes::Ranges;
use super::literal::Literal;
use super::records::{Member, Records, UNKNOWN_TYPE};
use crate::array::Array;
use crate::error::{Problem, Result};
use crate::limits::count;
use crate::node::Node;
use crate::time::{Instants, elapsed, month_start};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// Nanoseconds in each unit of `datetime64` and `timedelta64` that has a fixed length.
const TIME_UNITS: [(&str, i128); 8] = [
    ("W", 604_800_000_000_000),
    ("D", 86_400_000_000_000),
    ("h", 3_600_000_000_000),
    ("m", 60_000_000_000),
    ("s", 1_000_000_000),
    ("ms", 1_000_000),
    ("us", 1_000),
    ("ns", 1),
];

/// What a header's `descr` describes.
enum Type {
    /// A type such as `<f8` or `<M8[ns]`.
    Plain { code: char, size: usize, big_endian: bool, unit: String },
    /// Each member's name, type and dimensions.
    Record(Vec<(String, Type, Vec<usize>)>),
}

/// Reads the header from `start`. The array stays in `source`, which has `len` bytes.
pub(super) fn read(start: impl Read, source: Arc<dyn Ranges>, len: u64) -> Result<Node> {
    let damaged = |detail: &str| Problem::damaged("NPY", detail);
    let (text, address) = header(start).ok_or_else(|| damaged("its header is cut short"))?;
    if text.contains("|O'") {
        return Ok(Node::other("pickled objects, which are never loaded"));
    }
    let parts = Literal::parse(&text).and_then(|header| {
        let Literal::Word(order) = header.get("fortran_order")? else { return None };
        let column_major = order.to_lowercase().parse::<bool>().ok()?;
        Some((Type::parse(header.get("descr")?)?, header.get("shape")?.shape()?, column_major))
    });
    let (kind, mut shape, column_major) = parts.ok_or_else(|| damaged("its header is unreadable"))?;
    let record_size = kind.size();
    let needed = count(shape.iter().copied()).saturating_mul(record_size);
    let found = len.saturating_sub(address);
    if needed as u64 != found {
        return Err(damaged(&format!("the shape {shape:?} needs {needed} bytes, and there are {found}")));
    }
    if column_major {
        shape.reverse();
    }
    let layout = Arc::new(Contiguous { source, address, shape: shape.clone(), record_size });
    kind.node(&Records { layout, shape, record_size, column_major }, 0, Vec::new())
}

/// The header's text, and where the data start. Version 3 is in UTF-8, and the others in Latin-1.
fn header(mut start: impl Read) -> Option<(String, u64)> {
    let mut take = |len: usize| {
        let mut bytes = Vec::new();
        start.by_ref().take(len as u64).read_to_end(&mut bytes).ok().filter(|&read| read == len)?;
        Some(bytes)
    };
    let version = *take(MAGIC.len() + 2)?.strip_prefix(MAGIC)?.first()?;
    let width = if version == 1 { 2 } else { 4 };
    let len = take(width)?.iter().rev().fold(0, |len, &byte| len << 8 | usize::from(byte));
    let text = match version {
        1 | 2 => take(len)?.into_iter().map(char::from).collect(),
        3 => String::from_utf8(take(len)?).ok()?,
        _ => return None,
    };
    Some((text, (MAGIC.len() + 2 + width + len) as u64))
}

impl Type {
    fn parse(description: &Literal) -> Option<Type> {
        let Literal::Text(text) = description else {
            let member = |member: &Literal| {
                let [name, kind, shape @ ..] = member.items()? else { return None };
                // A member may have a title before its name.
                let Literal::Text(name) = name.items().map_or(Some(name), <[_]>::last)? else { return None };
                let shape = shape.first().map_or(Some(Vec::new()), Literal::shape)?;
                Some((name.clone(), Type::parse(kind)?, shape))
            };
            return description.items()?.iter().map(member).collect::<Option<_>>().map(Type::Record);
        };
        let (text, unit) = text.split_once('[').unwrap_or((text, ""));
        let mut letters = text.strip_prefix(['<', '>', '|', '='])?.chars();
        let code = letters.next()?;
        let length: usize = letters.as_str().parse().ok()?;
        Some(Type::Plain {
            code,
            size: length.checked_mul(if code == 'U' { 4 } else { 1 })?,
            big_endian: text.starts_with('>'),
            unit: unit.trim_end_matches(']').to_owned(),
        })
    }

    fn size(&self) -> usize {
        match self {
            Type::Plain { size, .. } => *size,
            Type::Record(members) => {
                members.iter().map(|(_, kind, shape)| kind.size_of(shape)).fold(0, usize::saturating_add)
            }
        }
    }

    fn size_of(&self, shape: &[usize]) -> usize {
        count(shape.iter().copied()).saturating_mul(self.size())
    }

    /// The member of this type and shape at an offset in each record.
    fn node(&self, records: &Records, mut offset: usize, shape: Vec<usize>) -> Result<Node> {
        let (code, size, big_endian, unit) = match self {
            Type::Plain { code, size, big_endian, unit } => (*code, *size, *big_endian, unit),
            Type::Record(_) if !shape.is_empty() => {
                return Ok(Node::other("an array of records in a record"));
            }
            Type::Record(members) => {
                let mut nodes = Vec::new();
                for (name, kind, shape) in members {
                    // Padding has no name.
                    if !name.is_empty() {
                        nodes.push((name.clone(), kind.node(records, offset, shape.clone())?));
                    }
                    offset = offset.saturating_add(kind.size_of(shape));
                }
                return Ok(Node::Struct(nodes));
            }
        };
        let member = |kind, size, shape| {
            let number = NumberType { kind, size, big_endian };
            records.node(Member { number, is_complex: code == 'c', offset, shape })
        };
        Ok(match code {
            'f' => member(Kind::Float, size, shape),
            'c' => member(Kind::Float, size / 2, shape),
            'i' => member(Kind::Signed, size, shape),
            'u' | 'b' => member(Kind::Unsigned, size, shape),
            // An `f64` cannot hold every tick, so each is read in two halves.
            'M' | 'm' if size == 8 => match member(Kind::Unsigned, 4, [shape, vec![2]].concat()) {
                Node::Array(halves) => times(&halves, big_endian, unit, code == 'M')?,
                other => other,
            },
            'S' | 'U' => Node::other("text"),
            _ => Node::other(UNKNOWN_TYPE),
        })
    }
}

/// The time from the earliest of some dates or durations, in a unit such as `ns` or `15m`.
fn times(halves: &Array, big_endian: bool, unit: &str, are_dates: bool) -> Result<Node> {
    let name = unit.trim_start_matches(|c: char| c.is_ascii_digit());
    let multiple = unit[..unit.len() - name.len()].parse::<u16>().unwrap_or(1);
    let nanoseconds = TIME_UNITS.iter().find(|(own, _)| *own == name).map(|(_, length)| length);
    let instant = |pair: &[f64]| {
        let (high, low) = if big_endian { (pair[0], pair[1]) } else { (pair[1], pair[0]) };
        let ticks = ((high as u64) << 32 | low as u64) as i64;
        if ticks == i64::MIN {
            return Some(None);
        }
        let ticks = ticks.checked_mul(multiple.into())?;
        match name {
            "M" if are_dates => month_start(ticks),
            "Y" if are_dates => month_start(ticks.checked_mul(12)?),
            _ => Some(i128::from(ticks) * nanoseconds?),
        }
        .map(Some)
    };
    let Some(instants): Option<Instants> = halves.to_vec()?.chunks_exact(2).map(instant).collect() else {
        return Ok(Node::Other(format!("times in the unit {unit:?}; convert them to seconds")));
    };
    let (times, unit) = elapsed(&instants);
    let shape = &halves.shape()[..halves.ndim() - 1];
    let mut array =
        Array::new(ndarray::ArrayD::from_shape_vec(shape, times).expect("one for each pair"), None);
    array.unit = Some(unit);
    Ok(Node::Array(array))
}
