//! MATLAB's level 4 files, which `save -v4`, Dymola and many instruments write.
//!
//! Each matrix has five 32-bit numbers before its name: its type, its rows, its columns, whether it is
//! complex, and the length of its name.

use super::binary::{Kind, NumberType};
use super::mat::{SPARSE_ADVICE, as_vector, text};
use crate::array::Array;
use crate::error::{Problem, Result};
use crate::limits::Budget;
use crate::node::Node;

const HEADER_BYTES: usize = 20;
const LONGEST_NAME: usize = 4096;
/// The types of numbers, by the tens digit of a matrix's type.
const PRECISIONS: [(Kind, usize); 6] = [
    (Kind::Float, 8),
    (Kind::Float, 4),
    (Kind::Signed, 4),
    (Kind::Signed, 2),
    (Kind::Unsigned, 2),
    (Kind::Unsigned, 1),
];

struct Header {
    number: NumberType,
    /// 0 for numbers, 1 for text and 2 for a sparse matrix.
    class: usize,
    shape: [usize; 2],
    is_complex: bool,
    name_length: usize,
}

impl Header {
    /// The thousands digit of the type says the byte order.
    fn parse(bytes: &[u8]) -> Option<Header> {
        let words = bytes.get(..HEADER_BYTES)?.as_chunks::<4>().0;
        [false, true].into_iter().find_map(|big_endian| {
            let word = if big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
            let [code, rows, columns, complex, name_length] =
                std::array::from_fn(|i| word(words[i]) as usize);
            let &(kind, size) = PRECISIONS.get(code / 10 % 100)?;
            let is_valid = code / 1000 == usize::from(big_endian) && code % 10 < 3 && complex < 2;
            (is_valid && (2..LONGEST_NAME).contains(&name_length)).then_some(Header {
                number: NumberType { kind, size, big_endian },
                class: code % 10,
                shape: [rows, columns],
                is_complex: complex == 1,
                name_length,
            })
        })
    }
}

pub(super) fn has_header(bytes: &[u8]) -> bool {
    Header::parse(bytes).is_some()
}

pub(super) fn read(mut bytes: &[u8]) -> Result<Node> {
    let damaged = || Problem::damaged("MAT", "a matrix is cut short or has no header");
    let (mut members, mut budget) = (Vec::new(), Budget::default());
    while !bytes.is_empty() {
        let Header { number, class, shape, is_complex, name_length } =
            Header::parse(bytes).ok_or_else(damaged)?;
        budget.node(0)?;
        budget.array(&shape)?;
        let name = bytes.split_off(..HEADER_BYTES + name_length).ok_or_else(damaged)?;
        let mut part = || {
            let numbers = bytes.split_off(..shape[0] * shape[1] * number.size);
            numbers.and_then(|numbers| number.decode(numbers)).ok_or_else(damaged)
        };
        let (real, imaginary) = (part()?, is_complex.then(part).transpose()?);
        let node = match class {
            0 => Node::Array(as_vector(Array::from_columns(&shape, real, imaginary).ok_or_else(damaged)?)),
            1 => Node::other("text"),
            _ => Node::other(SPARSE_ADVICE),
        };
        members.push((text(&name[HEADER_BYTES..])?, node));
    }
    Ok(Node::Struct(members))
}
