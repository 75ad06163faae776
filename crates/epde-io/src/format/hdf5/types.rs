//! HDF5's types, as numbers, records and attributes.

use hdf5_reader::{ByteOrder, CompoundField, Datatype};

use crate::format::binary::{Kind, NumberType};
use crate::format::cf::{Attribute, Attributes};
use crate::format::records::{Member, Records, UNKNOWN_TYPE};
use crate::node::Node;

/// The names of the two members of a complex number, for h5py and for MATLAB.
const COMPLEX_PARTS: [[&str; 2]; 2] = [["r", "i"], ["real", "imag"]];
/// For each size of a floating-point number: its precision, the place and the bits of its exponent, the bits
/// of its mantissa, and its exponent's bias. The last is the `long double` of x86.
const FLOAT_LAYOUTS: [(usize, u8, u8, u8, u8, u16); 4] =
    [(2, 16, 10, 5, 10, 15), (4, 32, 23, 8, 23, 127), (8, 64, 52, 11, 52, 1023), (16, 80, 64, 15, 64, 16383)];

pub(super) fn number_type(datatype: &Datatype) -> Option<NumberType> {
    let (kind, size, order) = match datatype {
        Datatype::FloatingPoint { size, byte_order } => (Kind::Float, size, byte_order),
        Datatype::FixedPoint { size, signed: true, byte_order } => (Kind::Signed, size, byte_order),
        Datatype::FixedPoint { size, byte_order, .. } | Datatype::Bitfield { size, byte_order } => {
            (Kind::Unsigned, size, byte_order)
        }
        Datatype::Enum { base, .. } => return number_type(base),
        _ => return None,
    };
    Some(NumberType { kind, size: usize::from(*size), big_endian: *order == ByteOrder::BigEndian })
}

/// The member of this type and shape at an offset in each record.
pub(super) fn node(records: &Records, datatype: &Datatype, offset: usize, shape: Vec<usize>) -> Node {
    let member =
        |number, is_complex, offset, shape| records.node(Member { number, is_complex, offset, shape });
    match datatype {
        Datatype::Compound { fields, .. } => match complex_type(fields) {
            Some(number) => member(number, true, offset, shape),
            None if shape.is_empty() => {
                let own = |field: &CompoundField| {
                    node(records, &field.datatype, offset + field.byte_offset as usize, Vec::new())
                };
                Node::Struct(fields.iter().map(|field| (field.name.clone(), own(field))).collect())
            }
            None => Node::other("an array of records in a record"),
        },
        Datatype::Array { base, dims } => node(
            records,
            base,
            offset,
            shape.into_iter().chain(dims.iter().map(|&len| len as usize)).collect(),
        ),
        Datatype::String { .. } => Node::other("text"),
        Datatype::VarLen { .. } => Node::other("text, or rows of varying length"),
        _ => number_type(datatype)
            .map_or(Node::other(UNKNOWN_TYPE), |number| member(number, false, offset, shape)),
    }
}

fn complex_type(fields: &[CompoundField]) -> Option<NumberType> {
    let [real, imaginary] = fields else { return None };
    let number = number_type(&real.datatype)?;
    let is_pair = real.datatype == imaginary.datatype
        && [real.byte_offset, imaginary.byte_offset] == [0, number.size as u32];
    (is_pair && COMPLEX_PARTS.contains(&[&real.name, &imaginary.name])).then_some(number)
}

/// Whether every number in a type has the usual layout of bits. The parsed type does not say, so each must
/// be found with that layout in the type's `encoding`.
pub(super) fn has_usual_bits(datatype: &Datatype, encoding: &[u8]) -> bool {
    let mut wanted = Vec::new();
    usual_encodings(datatype, &mut wanted);
    wanted.sort_unstable();
    wanted.chunk_by(|a, b| a == b).all(|same| {
        let (class, rest) = &same[0];
        // A type starts with its version and class in one byte, and three bytes of flags.
        let matches = |bytes: &&[u8]| bytes[0] & 0xf == *class && bytes[0] >> 4 > 0 && bytes[4..] == **rest;
        encoding.windows(4 + rest.len()).filter(matches).count() >= same.len()
    })
}

/// The class of each number in a type, and the bytes that its size and its layout would have.
fn usual_encodings(datatype: &Datatype, all: &mut Vec<(u8, Vec<u8>)>) {
    match *datatype {
        Datatype::Compound { ref fields, .. } => {
            fields.iter().for_each(|field| usual_encodings(&field.datatype, all))
        }
        Datatype::Array { ref base, .. } | Datatype::Enum { ref base, .. } => usual_encodings(base, all),
        // The bits that an unsigned number does not use are zero.
        Datatype::FixedPoint { size, signed: false, .. } => all.push((0, vec![size, 0, 0, 0, 0, 0])),
        Datatype::FixedPoint { size, .. } => {
            all.push((0, vec![size, 0, 0, 0, 0, 0, size.wrapping_mul(8), 0]))
        }
        Datatype::FloatingPoint { size, .. } => {
            if let Some(&(_, precision, place, exponent, mantissa, bias)) =
                FLOAT_LAYOUTS.iter().find(|layout| layout.0 == size.into())
            {
                let [low, high] = bias.to_le_bytes();
                all.push((
                    1,
                    vec![size, 0, 0, 0, 0, 0, precision, 0, place, exponent, 0, mantissa, low, high],
                ));
            }
        }
        _ => {}
    }
}

/// The attributes that hold numbers or text.
pub(super) fn attributes(all: &[hdf5_reader::Attribute]) -> Attributes {
    let value = |own: &hdf5_reader::Attribute| match number_type(&own.datatype) {
        Some(number) if number.kind == Kind::Float => number.decode(&own.raw_data).map(Attribute::Real),
        Some(number) => number.decode(&own.raw_data).map(Attribute::Whole),
        None => own.read_strings().ok().map(Attribute::Texts),
    };
    Attributes(all.iter().filter_map(|own| Some((own.name.clone(), value(own)?))).collect())
}
