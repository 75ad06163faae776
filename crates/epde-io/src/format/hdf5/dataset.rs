//! One dataset, as arrays that stay in the file.

use std::sync::Arc;

use hdf5_reader::Dataset;
use hdf5_reader::messages::HdfMessage;
use hdf5_reader::messages::filter_pipeline::FilterDescription;
use hdf5_reader::messages::layout::DataLayout;

use super::chunks::Chunks;
use super::file::{File, problem};
use super::{lzf, types};
use crate::error::{Problem, Result};
use crate::format::blocks::{Contiguous, Layout};
use crate::format::bytes::{Bytes, Ranges};
use crate::format::cf::Attributes;
use crate::format::records::Records;
use crate::limits::count;
use crate::node::Node;

/// The filters of the format itself have the numbers up to this one.
const LAST_OWN_FILTER: u16 = 6;
const NEVER_WRITTEN: &str = "never written";
/// `hdf5-reader` misplaces the fields of version 2 of the layout message, and the sizes then disagree.
const OLD_LAYOUT: &str = "in a layout of HDF5 1.6 or older, or unreadable; rewrite it with h5repack";

/// `shape` is that of the dataset, or more where NetCDF has not yet written all of it. What is valid and
/// cannot be read is [`Problem::Unsupported`], with the words for it.
pub(super) fn node(
    file: &Arc<File>,
    dataset: &Dataset,
    shape: Vec<usize>,
    attributes: &Attributes,
) -> Result<Node> {
    let datatype = dataset.dtype();
    if !types::has_usual_bits(datatype, &dataset.raw_datatype().map_err(problem)?) {
        return Ok(Node::other("numbers with an unusual precision or layout of bits; save a standard type"));
    }
    let record_size = dataset.raw_element_size().map_err(problem)?;
    if shape.contains(&0) || dataset.num_elements().map_err(problem)? == 0 {
        return Ok(Node::other("empty"));
    }
    let layout = layout(file, dataset, &shape, record_size)?;
    let records = Records { layout, shape, record_size, column_major: file.from_matlab };
    Ok(match (types::node(&records, datatype, 0, Vec::new()), types::number_type(datatype)) {
        (Node::Array(array), Some(number)) => {
            // Zero is the fill value of every dataset that has none, and every byte is a value.
            let fill = dataset.fill_value().and_then(|fill| number.decode(fill.value.as_ref()?)?.pop());
            Node::Array(attributes.describe(
                array,
                number,
                fill.filter(|&fill| fill != 0.0 && number.size > 1),
            ))
        }
        (node, _) => node,
    })
}

fn layout(
    file: &Arc<File>,
    dataset: &Dataset,
    shape: &[usize],
    record_size: usize,
) -> Result<Arc<dyn Layout>> {
    let refuse = |words: &str| Err(Problem::Unsupported(words.to_owned()));
    let header = file.inner.get_or_parse_header(dataset.address()).map_err(problem)?;
    let (mut layout, mut filters) = (None, Vec::new());
    for message in &header.messages {
        match message {
            HdfMessage::DataLayout(message) => layout = Some(&message.layout),
            HdfMessage::FilterPipeline(pipeline) => filters.clone_from(&pipeline.filters),
            HdfMessage::ExternalFiles(_) => return refuse("stored in another file; save a plain copy"),
            _ => {}
        }
    }
    let is_foreign = |filter: &&FilterDescription| filter.id > LAST_OWN_FILTER && filter.id != lzf::FILTER;
    if let Some(FilterDescription { id, name, .. }) = filters.iter().find(is_foreign) {
        let name = name.as_ref().map_or(id.to_string(), |name| crate::error::quote(name));
        return refuse(&format!("compressed with the filter {name}; save it with gzip or lzf"));
    }
    let needed = count(shape.iter().copied()).saturating_mul(record_size) as u64;
    let contiguous = |source: Arc<dyn Ranges>, address| -> Result<Arc<dyn Layout>> {
        Ok(Arc::new(Contiguous { source, address, shape: shape.to_vec(), record_size }))
    };
    match layout {
        Some(DataLayout::Contiguous { address, .. } | DataLayout::Chunked { address, .. })
            if file.is_nowhere(*address) =>
        {
            refuse(NEVER_WRITTEN)
        }
        Some(DataLayout::Compact { data }) if data.len() as u64 == needed => {
            contiguous(Arc::new(Bytes::from(data.clone())), 0)
        }
        Some(&DataLayout::Contiguous { address, size })
            if size == needed && address.saturating_add(size) <= file.storage().len() =>
        {
            contiguous(file.clone(), address)
        }
        Some(DataLayout::Chunked { address, element_size, chunk_indexing, .. })
            if chunk_indexing.is_some() || *element_size as usize == record_size =>
        {
            let (chunk, stored) = (dataset.chunks().unwrap_or_default(), dataset.shape());
            let greatest = dataset.max_dims().unwrap_or(stored).to_vec();
            let is_within = greatest.len() == shape.len()
                && shape.iter().zip(&greatest).all(|(&len, &most)| len as u64 <= most);
            if chunk.len() != shape.len() || chunk.contains(&0) || !is_within {
                return Err(Problem::damaged("HDF5", "a dataset's chunks do not suit its shape"));
            }
            Ok(Arc::new(Chunks {
                file: file.clone(),
                address: *address,
                indexing: chunk_indexing.clone(),
                chunk,
                shape: shape.iter().map(|&len| len as u64).collect(),
                greatest,
                record_size,
                filters,
            }))
        }
        _ => refuse(OLD_LAYOUT),
    }
}
