//! Arrays and tables that a program holds, which are resolved as a file's would be.

use ndarray::{Array1, ArrayD};

use crate::contents::{Array, Budget, Contents, Node};
use crate::error::{Result, quote};
use crate::table::{Column, Data, Table, elapsed, text_column};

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
            Self::Real(values) | Self::Complex(values, _) => values.shape().to_vec(),
            Self::Instants(instants) => vec![instants.len()],
            Self::Text(cells) => vec![cells.len()],
        }
    }
}

/// Columns of one length are a table, whose dates and text have a meaning. Other members are arrays.
pub(crate) fn contents(members: Vec<Member>, notes: &mut Vec<String>) -> Result<Contents> {
    let shapes: Vec<_> = members.iter().map(|member| member.values.shape()).collect();
    let mut budget = Budget::default();
    shapes.iter().try_for_each(|shape| budget.array(shape))?;
    let is_complex = |member: &Member| matches!(member.values, MemberValues::Complex(..));
    let is_real = |member: &Member| matches!(member.values, MemberValues::Real(_));
    if let Some(&[len]) = shapes.first().map(Vec::as_slice)
        && shapes.iter().all(|shape| *shape == [len])
        && !members.iter().any(is_complex)
        && !members.iter().all(is_real)
    {
        let column = |member: Member| Ok(Column { label: member.name, data: data(member.values)? });
        let columns = members.into_iter().map(column).collect::<Result<_>>()?;
        return Ok(Contents::Table(Table { columns, lines: None, len }));
    }
    let nodes = members.into_iter().map(|member| Ok((member.name.clone(), node(member, notes)?)));
    Ok(Contents::from_node(Node::Struct(nodes.collect::<Result<_>>()?)))
}

fn data(values: MemberValues) -> Result<Data> {
    Ok(match values {
        MemberValues::Real(values) | MemberValues::Complex(values, _) => {
            Data::Numbers(values.into_flat().to_vec())
        }
        MemberValues::Instants(instants) => Data::Instants { instants, dated: true },
        MemberValues::Text(cells) => text_column(&cells)?,
    })
}

fn node(Member { name, dimensions, values }: Member, notes: &mut Vec<String>) -> Result<Node> {
    let vector = |numbers: Vec<f64>| Array::new(Array1::from(numbers).into_dyn(), None);
    let mut array = match values {
        MemberValues::Real(real) => Array::new(real, None),
        MemberValues::Complex(real, imaginary) if real.shape() == imaginary.shape() => {
            Array::new(real, Some(imaginary))
        }
        MemberValues::Complex(..) => return Ok(Node::Other("complex numbers whose parts differ in shape")),
        other => match data(other)? {
            Data::Numbers(numbers) => vector(numbers),
            Data::Instants { instants, .. } => {
                let (times, unit) = elapsed(&instants);
                notes.push(format!("the times in {} count {unit} from the first", quote(&name)));
                vector(times)
            }
            Data::Text(_) | Data::Faulty { .. } => return Ok(Node::Other("text")),
        },
    };
    array.dimensions.iter_mut().zip(dimensions).for_each(|(own, name)| *own = Some(name));
    Ok(Node::Array(array))
}
