//! Decodes a file's bytes into named arrays or a table.

mod binary;
mod blocks;
mod bytes;
mod cf;
mod detect;
mod hdf5;
mod literal;
mod mat;
mod mat4;
mod netcdf;
mod npy;
mod npz;
mod records;
mod text;
mod workbook;

pub(crate) use bytes::Bytes;
pub(crate) use detect::decode;
