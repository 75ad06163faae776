//! Walks a file's groups. A member that cannot be read spoils only itself.

use std::collections::HashMap;
use std::sync::Arc;

use epde_data::Axis;
use hdf5_reader::group::Group;
use hdf5_reader::messages::link::{LinkMessage, LinkTarget};
use hdf5_reader::reference::read_object_references;
use hdf5_reader::{Dataset, Datatype};

use super::file::{File, problem};
use super::links::links;
use super::{dataset, types, well};
use crate::error::{Problem, Result};
use crate::format::bytes::Bytes;
use crate::format::cf::{self, Attributes};
use crate::format::mat;
use crate::limits::Budget;
use crate::names::axis_named;
use crate::node::Node;

/// How NetCDF names a dimension scale that has no coordinates.
const BARE_DIMENSION: &str = "This is a netCDF dimension but not";
/// What NetCDF puts before the name of a variable that is not the dimension of the same name.
const NOT_A_SCALE: &str = "_nc4_non_coord_";

struct Tree {
    file: Arc<File>,
    /// The links in each group, by its address.
    groups: HashMap<u64, Vec<LinkMessage>>,
    /// The group and the name under which each object was first found. Its other names are aliases.
    homes: HashMap<u64, (Group, String)>,
    /// The names of the axes in space, in a file of The Well.
    well_space: Option<Vec<String>>,
}

pub(in crate::format) fn read(bytes: &Bytes, from_matlab: bool) -> Result<Node> {
    let file = Arc::new(File::open(bytes, from_matlab)?);
    let root = file.inner.root_group().map_err(problem)?;
    let coordinates = root.group(well::COORDINATES).map(|group| attributes_of(&group)).ok();
    let well_space =
        coordinates.filter(|own| own.has(well::SPACE)).map(|own| own.texts(well::SPACE).to_vec());
    let homes = HashMap::from([(root.address(), (root.clone(), String::new()))]);
    let mut tree = Tree { file, groups: HashMap::new(), homes, well_space };
    let own = links(&tree.file, root.address()).map_err(problem)?.unwrap_or_default();
    tree.explore(&root, own, &mut Budget::default(), 0)?;
    tree.group(&root, &mut Budget::default(), 0)
}

fn attributes_of(group: &Group) -> Attributes {
    types::attributes(&group.attributes().unwrap_or_default())
}

impl Tree {
    /// Finds every object's home, since an array may refer to a scale anywhere.
    fn explore(
        &mut self,
        group: &Group,
        own: Vec<LinkMessage>,
        budget: &mut Budget,
        depth: usize,
    ) -> Result<()> {
        for link in &own {
            budget.node(depth)?;
            if let LinkTarget::Hard { address } = link.target
                && !self.homes.contains_key(&address)
            {
                self.homes.insert(address, (group.clone(), link.name.clone()));
                if let Ok(Some(inner)) = links(&self.file, address)
                    && let Ok(child) = group.group(&link.name)
                {
                    self.explore(&child, inner, budget, depth + 1)?;
                }
            }
        }
        self.groups.insert(group.address(), own);
        Ok(())
    }

    fn group(&self, group: &Group, budget: &mut Budget, depth: usize) -> Result<Node> {
        if self.file.from_matlab && attributes_of(group).has("MATLAB_sparse") {
            return Ok(Node::other(mat::SPARSE_ADVICE));
        }
        let (mut members, mut companions) = (Vec::new(), Vec::new());
        for LinkMessage { name, target, .. } in self.groups.get(&group.address()).into_iter().flatten() {
            let is_home = |address| {
                self.homes
                    .get(address)
                    .is_some_and(|(home, own)| home.address() == group.address() && own == name)
            };
            let node = match target {
                // MATLAB keeps the contents of cells in `#refs#`.
                _ if self.file.from_matlab && name.starts_with('#') => None,
                LinkTarget::External { .. } => Some(Node::other("a link to another file")),
                LinkTarget::Hard { address } if is_home(address) => {
                    self.object(*address, &mut companions, budget, depth + 1)?
                }
                _ => match group.dataset(name) {
                    Ok(dataset) => {
                        companions.push(name.clone());
                        self.object(dataset.address(), &mut Vec::new(), budget, depth + 1)?
                    }
                    Err(_) => Some(Node::other("a link to a group, or to nothing")),
                },
            };
            members.extend(node.map(|node| (name.trim_start_matches(NOT_A_SCALE).to_owned(), node)));
        }
        Ok(cf::group(members, &companions))
    }

    /// The object at an address, unless it is a named type or a dimension without coordinates.
    fn object(
        &self,
        address: u64,
        companions: &mut Vec<String>,
        budget: &mut Budget,
        depth: usize,
    ) -> Result<Option<Node>> {
        budget.node(depth)?;
        let nowhere = || Problem::damaged("HDF5", "a link or a cell refers to nothing");
        let (parent, name) = self.homes.get(&address).ok_or_else(nowhere)?;
        if self.groups.contains_key(&address) {
            return self.group(&parent.group(name).map_err(problem)?, budget, depth).map(Some);
        }
        let node = match parent.dataset(name) {
            Err(hdf5_reader::error::Error::DatasetNotFound(_)) => {
                return links(&self.file, address).map(|_| None).map_err(problem);
            }
            Err(error) => Err(problem(error)),
            Ok(dataset) => {
                let attributes = types::attributes(&dataset.attributes());
                if attributes.text("NAME").is_some_and(|name| name.starts_with(BARE_DIMENSION)) {
                    return Ok(None);
                }
                companions.extend(attributes.companions());
                match self.file.from_matlab {
                    true => self.matlab_node(&dataset, &attributes, budget, depth),
                    false => self.node(&dataset, parent.name(), name, &attributes),
                }
            }
        };
        match node {
            Err(Problem::Unsupported(words)) => Ok(Some(Node::Other(words))),
            Err(Problem::Damaged { detail, .. }) => Ok(Some(Node::Other(format!("unreadable: {detail}")))),
            node => node.map(Some),
        }
    }

    fn node(&self, dataset: &Dataset, group: &str, name: &str, attributes: &Attributes) -> Result<Node> {
        let scales = self.scales(dataset);
        // NetCDF lengthens an array on an unlimited dimension only when it writes there.
        let length = |(d, &len): (usize, &u64)| {
            let is_unlimited = dataset.max_dims().is_some_and(|greatest| greatest.get(d) == Some(&u64::MAX));
            let scale = scales.get(d).and_then(|scale| scale.filter(|_| is_unlimited));
            let full = scale.and_then(|(group, name)| group.dataset(name).ok()?.shape().first().copied());
            len.max(full.unwrap_or(0)) as usize
        };
        let mut node = dataset::node(
            &self.file,
            dataset,
            dataset.shape().iter().enumerate().map(length).collect(),
            attributes,
        )?;
        let is_scale = attributes.text("CLASS") == Some("DIMENSION_SCALE");
        let labels = attributes.texts("DIMENSION_LABELS");
        node.for_each_array(&mut |array| {
            for (d, dimension) in array.dimensions.iter_mut().enumerate() {
                let scale = scales.get(d).copied().flatten().map(|(_, name)| name.as_str());
                let label = labels.get(d).map(String::as_str).filter(|label| !label.is_empty());
                dimension.name = scale.or((is_scale && d == 0).then_some(name)).or(label).map(String::from);
            }
            if is_scale && axis_named(name).is_none() {
                array.axis =
                    array.axis.or(attributes.text("NAME").and_then(|name| name.parse::<Axis>().ok()));
            }
        });
        Ok(match (node, &self.well_space) {
            (Node::Array(array), Some(space)) => well::describe(array, space, group, name, attributes),
            (node, _) => node,
        })
    }

    /// The home of the scale on each dimension. Of several, one that is named as an axis wins.
    fn scales(&self, dataset: &Dataset) -> Vec<Option<&(Group, String)>> {
        let Ok(list) = dataset.attribute("DIMENSION_LIST") else { return Vec::new() };
        let size = self.file.offset_size;
        let scale = |reference: &[u8]| {
            let bytes = dataset.resolve_vlen_reference_bytes(reference, size.into()).ok()?;
            let addresses = read_object_references(&bytes, size).ok()?;
            let homes = addresses.iter().filter_map(|address| self.homes.get(address));
            homes.min_by_key(|(_, name)| axis_named(name).is_none())
        };
        list.raw_data.chunks_exact(dataset.vlen_reference_size()).map(scale).collect()
    }

    fn matlab_node(
        &self,
        dataset: &Dataset,
        attributes: &Attributes,
        budget: &mut Budget,
        depth: usize,
    ) -> Result<Node> {
        if attributes.text("MATLAB_class") == Some("char") {
            return Ok(Node::other("text"));
        } else if attributes.has("MATLAB_empty") {
            return Ok(Node::other("empty"));
        } else if attributes.has("MATLAB_object_decode") {
            return Ok(Node::other(mat::OBJECT_ADVICE));
        }
        let shape: Vec<_> = dataset.shape().iter().map(|&len| len as usize).collect();
        if !matches!(dataset.dtype(), Datatype::Reference { .. }) {
            return Ok(match dataset::node(&self.file, dataset, shape, attributes)? {
                Node::Array(array) => Node::Array(mat::as_vector(array)),
                node => node,
            });
        }
        if dataset.num_elements().map_err(problem)? > self.file.storage().len() {
            return Err(Problem::damaged("MAT", "it has more cells than bytes"));
        }
        let addresses =
            read_object_references(&dataset.read_raw_bytes().map_err(problem)?, self.file.offset_size);
        let cell = |address| {
            Ok(self.object(address, &mut Vec::new(), budget, depth + 1)?.unwrap_or(Node::other("empty")))
        };
        addresses.map_err(problem)?.into_iter().map(cell).collect::<Result<_>>().map(Node::Cells)
    }
}
