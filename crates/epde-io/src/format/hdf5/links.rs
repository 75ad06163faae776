//! The names in a group, without opening what they name.

use hdf5_reader::btree_v1::collect_btree_v1_leaves_storage;
use hdf5_reader::btree_v2::{BTreeV2Header, BTreeV2Record, collect_btree_v2_records_storage};
use hdf5_reader::error::Result;
use hdf5_reader::fractal_heap::{FractalHeap, FractalHeapDirectBlockCache};
use hdf5_reader::io::Cursor;
use hdf5_reader::local_heap::LocalHeap;
use hdf5_reader::messages::HdfMessage;
use hdf5_reader::messages::link::{self, LinkMessage, LinkTarget};
use hdf5_reader::messages::link_info::LinkInfoMessage;
use hdf5_reader::messages::symbol_table_msg::SymbolTableMessage;
use hdf5_reader::symbol_table::SymbolTableNode;

use super::file::File;

/// The links of the object at an address, or `None` if that is no group. They are in the order of their
/// creation if the file records it, and else of their names.
pub(super) fn links(file: &File, address: u64) -> Result<Option<Vec<LinkMessage>>> {
    let mut links: Option<Vec<_>> = None;
    for message in &file.inner.get_or_parse_header(address)?.messages {
        let more = match message {
            HdfMessage::Link(link) => vec![link.clone()],
            HdfMessage::LinkInfo(info) if file.is_nowhere(info.fractal_heap_address) => Vec::new(),
            HdfMessage::LinkInfo(info) => in_heap(file, info)?,
            HdfMessage::SymbolTable(table) => in_symbol_table(file, table)?,
            _ => continue,
        };
        links.get_or_insert_default().extend(more);
    }
    if let Some(links) = &mut links {
        links.sort_by(|a, b| (a.creation_order, &a.name).cmp(&(b.creation_order, &b.name)));
    }
    Ok(links)
}

fn in_heap(file: &File, info: &LinkInfoMessage) -> Result<Vec<LinkMessage>> {
    let (storage, offsets, lengths) = (file.storage(), file.offset_size, file.length_size);
    let heap = FractalHeap::parse_at_storage(storage, info.fractal_heap_address, offsets, lengths)?;
    let index = BTreeV2Header::parse_at_storage(storage, info.btree_name_index_address, offsets, lengths)?;
    let (mut links, mut cache) = (Vec::new(), FractalHeapDirectBlockCache::default());
    for record in collect_btree_v2_records_storage(storage, &index, offsets, lengths, None, &[], None)? {
        if let BTreeV2Record::LinkNameHash { heap_id, .. } = record {
            let bytes = heap.get_object_storage_cached(&heap_id, storage, offsets, lengths, &mut cache)?;
            links.push(link::parse(&mut Cursor::new(&bytes), offsets, lengths, bytes.len())?);
        }
    }
    Ok(links)
}

fn in_symbol_table(file: &File, table: &SymbolTableMessage) -> Result<Vec<LinkMessage>> {
    /// A node's signature, version and number of entries.
    const NODE_HEADER: usize = 8;
    const SOFT_LINK: u32 = 2;
    let (storage, offsets, lengths) = (file.storage(), file.offset_size, file.length_size);
    let heap = LocalHeap::parse_at_storage(storage, table.heap_address, offsets, lengths)?;
    let names = storage.read_range(heap.data_segment_address, heap.data_segment_size as usize)?;
    let heap = LocalHeap { data_segment_address: 0, ..heap };
    let mut links = Vec::new();
    for (_, address) in
        collect_btree_v1_leaves_storage(storage, table.btree_address, offsets, lengths, None, &[], None)?
    {
        let header = storage.read_range(address, NODE_HEADER)?;
        let entries = usize::from(u16::from_le_bytes([header[6], header[7]]));
        let node = storage.read_range(address, NODE_HEADER + entries * (2 * usize::from(offsets) + 24))?;
        for entry in SymbolTableNode::parse(&mut Cursor::new(&node), offsets, lengths)?.entries {
            let target = match (entry.cache_type, entry.scratch) {
                (SOFT_LINK, [a, b, c, d, ..]) => LinkTarget::Soft {
                    path: heap.get_string(u32::from_le_bytes([a, b, c, d]).into(), &names)?,
                },
                _ => LinkTarget::Hard { address: entry.object_header_address },
            };
            let name = heap.get_string(entry.link_name_offset, &names)?;
            links.push(LinkMessage { name, target, creation_order: None });
        }
    }
    Ok(links)
}
