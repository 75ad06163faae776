//! Arrays and tables that a program holds, which are resolved as a file's would be.

use ndarray::ArrayD;

use crate::array::Array;
use crate::contents::Contents;
use crate::error::Result;
use crate::limits::Budget;
use crate::node::Node;
use crate::table::{Column, Data, Table, text_column};
use crate::time::{Unit, elapsed};

/// One named array, or one column of a table.
#[derive(Clone, Debug)]
pub struct Member {
    /// What a selection calls it.
    pub name: String,
    /// The name of each dimension, or nothing. A dimension belongs to the axis whose array has it too.
    pub dimensions: Vec<String>,
    /// Its contents.
    pub values: MemberValues,
}

/// The contents of a [`Member`].
#[derive(Clone, Debug)]
pub enum MemberValues {
    /// Numbers, of which NaN marks a missing one.
    Real(ArrayD<f64>),
    /// Numbers, and their unit as NetCDF would state it: `m`, or `hours since 2024-01-01`.
    InUnit(ArrayD<f64>, String),
    /// The real and the imaginary parts, of one shape.
    Complex(ArrayD<f64>, ArrayD<f64>),
    /// Dates or durations, in nanoseconds from any origin.
    Instants(Vec<Option<i128>>),
    /// Cells that are read as those of a text file: as numbers, dates or names.
    Text(Vec<String>),
}

impl MemberValues {
    fn shape(&self) -> Vec<usize> {
        match self {
            Self::Real(values) | Self::InUnit(values, _) | Self::Complex(values, _) => {
                values.shape().to_vec()
            }
            Self::Instants(instants) => vec![instants.len()],
            Self::Text(cells) => vec![cells.len()],
        }
    }

    fn unit(&self) -> Option<Unit> {
        if let Self::InUnit(_, unit) = self { Unit::stated(unit) } else { None }
    }
}

/// Columns of one length are a table, whose dates and text have a meaning. Other members are arrays.
pub(crate) fn contents(members: Vec<Member>) -> Result<Contents> {
    let shapes: Vec<_> = members.iter().map(|member| member.values.shape()).collect();
    let mut budget = Budget::default();
    shapes.iter().try_for_each(|shape| budget.array(shape))?;
    let is_complex = |member: &Member| matches!(member.values, MemberValues::Complex(..));
    let is_real = |member: &Member| matches!(member.values, MemberValues::Real(_) | MemberValues::InUnit(..));
    if let Some(&[len]) = shapes.first().map(Vec::as_slice)
        && shapes.iter().all(|shape| *shape == [len])
        && !members.iter().any(is_complex)
        && !members.iter().all(is_real)
    {
        let column = |Member { name, values, .. }| {
            Ok(Column { unit: values.unit(), ..Column::new(name, data(values)?) })
        };
        let columns = members.into_iter().map(column).collect::<Result<_>>()?;
        return Ok(Contents::Table(Table { columns, lines: None, len }));
    }
    let nodes = members.into_iter().map(|member| Ok((member.name.clone(), node(member)?)));
    Ok(Node::Struct(nodes.collect::<Result<_>>()?).into())
}

fn data(values: MemberValues) -> Result<Data> {
    Ok(match values {
        MemberValues::Real(values) | MemberValues::InUnit(values, _) | MemberValues::Complex(values, _) => {
            Data::Numbers(values.into_flat().to_vec())
        }
        MemberValues::Instants(instants) => Data::Instants { instants, dated: true },
        MemberValues::Text(cells) => text_column(&cells)?,
    })
}

fn node(Member { dimensions, values, .. }: Member) -> Result<Node> {
    let mut unit = values.unit();
    let mut array = match values {
        MemberValues::Real(real) | MemberValues::InUnit(real, _) => Array::new(real, None),
        MemberValues::Complex(real, imaginary) if real.shape() == imaginary.shape() => {
            Array::new(real, Some(imaginary))
        }
        MemberValues::Complex(..) => return Ok(Node::other("complex numbers whose parts differ in shape")),
        other => match data(other)? {
            Data::Numbers(numbers) => Array::vector(numbers),
            Data::Instants { instants, .. } => {
                let (times, counted) = elapsed(&instants);
                unit = Some(counted);
                Array::vector(times)
            }
            Data::Text(_) | Data::Faulty { .. } => return Ok(Node::other("text")),
        },
    };
    array.name_dimensions(dimensions);
    array.unit = unit;
    Ok(Node::Array(array))
}
