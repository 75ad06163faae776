//! NumPy's NPY arrays and NPZ archives.
//!
//! `ndarray-npy` sizes its buffers from the header and reads one element type chosen at compile
//! time, so the header is parsed here and the numbers go through the decoder that all formats share.

use std::io::Cursor;

use super::binary::{Kind, NumberType};
use super::{MAX_FILE_BYTES, read_limited};
use crate::contents::{Array, Budget, Node, within};
use crate::error::{Problem, Result, quote};
use crate::table::elapsed;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// Nanoseconds in each unit of `datetime64` and `timedelta64` that has a fixed length.
const TIME_UNITS: [(&str, i128); 8] = [
    ("W]", 604_800_000_000_000),
    ("D]", 86_400_000_000_000),
    ("h]", 3_600_000_000_000),
    ("m]", 60_000_000_000),
    ("s]", 1_000_000_000),
    ("ms]", 1_000_000),
    ("us]", 1_000),
    ("ns]", 1),
];

struct Header<'a> {
    /// The name and type of each member of a record. A plain array has one, without a name.
    members: Vec<(&'a str, Element<'a>)>,
    column_major: bool,
    shape: Vec<usize>,
}

/// A type such as `<f8` or `<M8[ns]`.
struct Element<'a> {
    code: char,
    size: usize,
    big_endian: bool,
    unit: &'a str,
}

/// The arrays of an NPZ file, or `None` for a zip archive that has none.
pub(super) fn read_archive(
    bytes: &[u8],
    budget: &mut Budget,
    notes: &mut Vec<String>,
) -> Result<Option<Node>> {
    let damaged = |error| Problem::damaged("NPZ or xlsx", error);
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut members, mut unpacked) = (Vec::new(), 0usize);
    for index in 0..archive.len() {
        let mut file = archive.by_index(index).map_err(damaged)?;
        unpacked = unpacked.saturating_add(usize::try_from(file.size()).unwrap_or(usize::MAX));
        within(unpacked, MAX_FILE_BYTES, "bytes")?;
        let name = String::from_utf8_lossy(file.name_raw());
        let Some(name) = name.strip_suffix(".npy").map(String::from) else {
            continue;
        };
        let unreadable = |error| Problem::damaged("NPZ", error);
        let start = file.data_start().filter(|_| file.compression() == zip::CompressionMethod::Stored);
        let node = match start.and_then(|start| bytes.get(start as usize..)?.get(..file.size() as usize)) {
            // An uncompressed member is decoded where it lies. Reading it through checks its checksum.
            Some(array) => {
                let check = || std::io::copy(&mut file, &mut std::io::sink());
                let (checked, node) = rayon::join(check, || read(array, budget, notes));
                checked.map_err(unreadable)?;
                node
            }
            None => {
                let capacity = bytes.len().min(file.size() as usize);
                read(&read_limited(file, capacity, unreadable)?, budget, notes)
            }
        };
        members.push((name, node?));
    }
    Ok((!members.is_empty()).then_some(Node::Struct(members)))
}

pub(super) fn read(bytes: &[u8], budget: &mut Budget, notes: &mut Vec<String>) -> Result<Node> {
    let damaged = |detail: &str| Problem::damaged("NPY", detail);
    let (text, data) = split_header(bytes).ok_or_else(|| damaged("its header is cut short"))?;
    let text = String::from_utf8_lossy(text);
    if text.contains("|O'") {
        return Ok(Node::Other("pickled objects, which are never loaded"));
    }
    let header = Header::parse(&text)
        .ok_or_else(|| damaged("its header is unreadable, or describes nested records"))?;
    let sizes = header.members.iter().map(|(_, element)| element.size);
    let stride = sizes.fold(0, usize::saturating_add);
    let needed = (header.shape.iter()).fold(stride, |n, &len| n.saturating_mul(len));
    if needed != data.len() {
        let (shape, found) = (&header.shape, data.len());
        let detail = format!("the shape {shape:?} needs {needed} bytes, and there are {found}");
        return Err(damaged(&detail));
    }
    let (mut members, mut offset) = (Vec::new(), 0);
    for (name, element) in &header.members {
        budget.array(&header.shape)?;
        let numbers = element.decode(data, offset, stride, notes);
        let array = numbers.and_then(|(real, imaginary)| {
            Array::from_numbers(&header.shape, header.column_major, real, imaginary)
        });
        let node = array.map_or(Node::Other("text, or an unknown type"), Node::Array);
        members.push(((*name).to_owned(), node));
        offset += element.size;
    }
    Ok(match members.as_slice() {
        [(name, node)] if name.is_empty() => node.clone(),
        _ => Node::Struct(members),
    })
}

fn split_header(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = match bytes.strip_prefix(MAGIC)? {
        [1, _, a, b, rest @ ..] => ([*a, *b, 0, 0], rest),
        [2 | 3, _, a, b, c, d, rest @ ..] => ([*a, *b, *c, *d], rest),
        _ => return None,
    };
    rest.split_at_checked(u32::from_le_bytes(length) as usize)
}

impl Header<'_> {
    /// Parses `{'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), }`.
    fn parse(text: &str) -> Option<Header<'_>> {
        let value = |key: &str| Some(text.split_once(key)?.1.trim_start());
        let lengths = value("'shape':")?.strip_prefix('(')?.split_once(')')?.0;
        let lengths = lengths.split(',').map(str::trim).filter(|s| !s.is_empty());
        let shape = lengths.map(|length| length.trim_end_matches('L').parse().ok());
        let description = value("'descr':")?;
        let members = match description.strip_prefix("[(") {
            Some(records) => (records.split_once(")]")?.0.split("), ("))
                .map(|member| {
                    let (name, element) = member.strip_prefix('\'')?.split_once("', '")?;
                    Some((name, Element::parse(element.strip_suffix('\'')?)?))
                })
                .collect::<Option<_>>()?,
            None => vec![("", Element::parse(description.split('\'').nth(1)?)?)],
        };
        let order = value("'fortran_order':")?.split([',', '}']).next()?;
        Some(Header {
            members,
            column_major: order.trim().to_lowercase().parse().ok()?,
            shape: shape.collect::<Option<_>>()?,
        })
    }
}

impl Element<'_> {
    fn parse(text: &str) -> Option<Element<'_>> {
        let (text, unit) = text.split_once('[').unwrap_or((text, ""));
        let mut letters = text.strip_prefix(['<', '>', '|', '='])?.chars();
        let code = letters.next()?;
        let length: usize = letters.as_str().parse().ok()?;
        Some(Element {
            code,
            size: length.checked_mul(if code == 'U' { 4 } else { 1 })?,
            big_endian: text.starts_with('>'),
            unit,
        })
    }

    /// The real and imaginary parts of this member of each record.
    fn decode(
        &self,
        data: &[u8],
        offset: usize,
        stride: usize,
        notes: &mut Vec<String>,
    ) -> Option<(Vec<f64>, Option<Vec<f64>>)> {
        let (kind, size) = match self.code {
            'f' => (Kind::Float, self.size),
            'c' => (Kind::Float, self.size / 2),
            'i' | 'M' | 'm' => (Kind::Signed, self.size),
            'u' | 'b' => (Kind::Unsigned, self.size),
            _ => return None,
        };
        let number = NumberType { kind, size, big_endian: self.big_endian };
        let part = |offset| number.decode_member(data, offset, stride);
        match self.code {
            'c' => Some((part(offset)?, Some(part(offset + size)?))),
            'M' | 'm' if size == 8 => {
                let (_, scale) = TIME_UNITS.iter().find(|(unit, _)| *unit == self.unit)?;
                let records = NumberType::records(data, offset, stride);
                let instants = number.each(records, |bytes| {
                    let ticks = i64::from_le_bytes(bytes);
                    (ticks != i64::MIN).then(|| i128::from(ticks) * scale)
                });
                let (times, unit) = elapsed(&instants);
                let kind = quote(&format!("{}8[{}", self.code, self.unit));
                notes.push(format!("times of type {kind} count {unit} from the first"));
                Some((times, None))
            }
            _ => Some((part(offset)?, None)),
        }
    }
}
