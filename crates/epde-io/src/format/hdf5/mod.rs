//! HDF5 files, and the formats built on them: NetCDF 4, MATLAB's version 7.3 and The Well's.
//!
//! `hdf5-reader` parses the headers and the indices. Listing a group and gathering an array's chunks are done
//! here, since its own listing fails whole on one member that it cannot parse, and its own reads misplace the
//! chunks of an array that has room to grow.

mod chunks;
mod dataset;
mod file;
mod links;
mod lzf;
mod tree;
mod types;
mod well;

pub(super) use tree::read;
