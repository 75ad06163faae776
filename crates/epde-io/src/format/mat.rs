//! MATLAB's level 5 files, which `save -v6` and `save -v7` write.
//!
//! The published readers do not serve: `matfile` 0.5 skips cells and structs, and `matrw` 0.1
//! panics on damaged input. This one borrows from the file's bytes, so that it allocates only for
//! data that are there.

use flate2::bufread::ZlibDecoder;

use super::binary::{Kind, NumberType};
use crate::array::Array;
use crate::error::{Problem, Result, quote};
use crate::limits::{Budget, read_limited};
use crate::node::Node;

pub(super) const SPARSE_ADVICE: &str = "sparse; save it with full()";
pub(super) const OBJECT_ADVICE: &str = "a MATLAB object; save its numbers as plain arrays";

const HEADER_BYTES: usize = 128;
const LEVEL_5: [&[u8]; 2] = [b"\x00\x01IM", b"\x01\x00MI"];

// Types of data elements.
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;

// Classes of matrices, and their flags.
const CELL: u32 = 1;
const STRUCT: u32 = 2;
const CHAR: u32 = 4;
const SPARSE: u32 = 5;
const DOUBLE: u32 = 6;
const UINT64: u32 = 15;
const OPAQUE: u32 = 17;
const COMPLEX: u32 = 0x800;

pub(super) fn has_header(bytes: &[u8]) -> bool {
    (bytes.get(HEADER_BYTES - 4..HEADER_BYTES)).is_some_and(|end| LEVEL_5.contains(&end))
}

/// Reads a file for which [`has_header`] holds.
pub(super) fn read(bytes: &[u8]) -> Result<Node> {
    let budget = &mut Budget::default();
    let (header, bytes) = bytes.split_at(HEADER_BYTES);
    let big_endian = header.ends_with(b"MI");
    let mut file = Elements { bytes, big_endian };
    let mut members = Vec::new();
    while !file.bytes.is_empty() {
        let (kind, mut element) = file.next()?;
        let (name, node) = match kind {
            MATRIX => element.matrix(budget, 0)?,
            COMPRESSED => {
                // Measured doubles shrink little, so this is most often the only allocation.
                let capacity = element.bytes.len() + element.bytes.len() / 4;
                let bytes = &read_limited(ZlibDecoder::new(element.bytes), capacity, damaged)?;
                Elements { bytes, big_endian }.next_matrix(budget, 0)?
            }
            _ => return Err(damaged("a variable is no matrix")),
        };
        // The storage behind MATLAB's objects is a matrix without a name.
        if !name.is_empty() {
            members.push((name, node));
        }
    }
    Ok(Node::Struct(members))
}

fn damaged(detail: impl std::fmt::Display) -> Problem {
    Problem::damaged("MAT", detail)
}

/// The bytes of an element, which may be elements in turn.
struct Elements<'a> {
    bytes: &'a [u8],
    big_endian: bool,
}

impl<'a> Elements<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let left = self.bytes.len();
        let cut = || damaged(format!("{count} more bytes are due, and there are {left}"));
        self.bytes.split_off(..count).ok_or_else(cut)
    }

    fn word(&mut self) -> Result<u32> {
        let bytes = self.take(4)?;
        let word = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]);
        Ok(if self.big_endian { word.swap_bytes() } else { word })
    }

    /// The type and the bytes of the next element.
    fn next(&mut self) -> Result<(u32, Elements<'a>)> {
        let tag = self.word()?;
        let (kind, count, alignment) = match tag >> 16 {
            0 if tag == COMPRESSED => (tag, self.word()? as usize, 1),
            0 => (tag, self.word()? as usize, 8),
            small => (tag & 0xffff, small as usize, 4),
        };
        let bytes = self.take(count)?;
        let padding = count.next_multiple_of(alignment) - count;
        self.take(padding.min(self.bytes.len()))?;
        Ok((kind, Elements { bytes, ..*self }))
    }

    fn next_numbers(&mut self) -> Result<Vec<f64>> {
        let (code, element) = self.next()?;
        let (kind, size) = match code {
            1 => (Kind::Signed, 1),
            2 => (Kind::Unsigned, 1),
            3 => (Kind::Signed, 2),
            4 => (Kind::Unsigned, 2),
            5 => (Kind::Signed, 4),
            6 => (Kind::Unsigned, 4),
            7 => (Kind::Float, 4),
            9 => (Kind::Float, 8),
            12 => (Kind::Signed, 8),
            13 => (Kind::Unsigned, 8),
            _ => (Kind::Float, 0),
        };
        let number = NumberType { kind, size, big_endian: self.big_endian };
        let unknown = || damaged(format!("{code} is no type of number"));
        number.decode(element.bytes).ok_or_else(unknown)
    }

    fn next_matrix(&mut self, budget: &mut Budget, depth: usize) -> Result<(String, Node)> {
        match self.next()? {
            (MATRIX, mut element) => element.matrix(budget, depth),
            _ => Err(damaged("a matrix is missing")),
        }
    }

    /// Reads these bytes as a matrix, and returns its name too.
    fn matrix(&mut self, budget: &mut Budget, depth: usize) -> Result<(String, Node)> {
        budget.node(depth)?;
        if self.bytes.is_empty() {
            return Ok((String::new(), Node::other("empty")));
        }
        let flags = self.next()?.1.word()?;
        let class = flags & 0xff;
        let mut shape = Vec::new();
        if class != OPAQUE {
            shape.extend(self.next_numbers()?.iter().map(|&len| len as usize));
        }
        let name = text(self.next()?.1.bytes)?;
        let node = match class {
            CELL => {
                let cell = |_| Ok(self.next_matrix(budget, depth + 1)?.1);
                let count = shape.iter().fold(1, |n: usize, &len| n.saturating_mul(len));
                Node::Cells((0..count).map(cell).collect::<Result<_>>()?)
            }
            STRUCT => self.structs(budget, depth)?,
            DOUBLE..=UINT64 => {
                budget.array(&shape)?;
                let real = self.next_numbers()?;
                let imaginary = (flags & COMPLEX != 0).then(|| self.next_numbers());
                let array = Array::from_columns(&shape, real, imaginary.transpose()?);
                let short = || damaged(format!("{} does not fill its shape", quote(&name)));
                Node::Array(as_vector(array.ok_or_else(short)?))
            }
            CHAR => Node::other("text"),
            SPARSE => Node::other(SPARSE_ADVICE),
            _ => Node::other(OBJECT_ADVICE),
        };
        Ok((name, node))
    }

    /// Reads the rest of a struct array: the members' names, then each struct's members.
    fn structs(&mut self, budget: &mut Budget, depth: usize) -> Result<Node> {
        let name_length = (self.next()?.1.word()? as usize).max(1);
        let names = self.next()?.1.bytes.chunks(name_length);
        let mut structs = Vec::new();
        while names.len() > 0 && !self.bytes.is_empty() {
            let member = |name| Ok((text(name)?, self.next_matrix(budget, depth + 1)?.1));
            let members = names.clone().map(member).collect::<Result<_>>()?;
            structs.push(Node::Struct(members));
        }
        Ok(match structs.len() {
            1 => structs.remove(0),
            _ => Node::Cells(structs),
        })
    }
}

/// MATLAB stores a vector as a matrix of one row or one column.
pub(super) fn as_vector(array: Array) -> Array {
    match array.ndim() {
        2 => array.squeezed(),
        _ => array,
    }
}

/// A name, which a zero may end.
pub(super) fn text(bytes: &[u8]) -> Result<String> {
    let end = bytes.iter().position(|&byte| byte == 0);
    String::from_utf8(bytes[..end.unwrap_or(bytes.len())].to_vec()).map_err(damaged)
}
