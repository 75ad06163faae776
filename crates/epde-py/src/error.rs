//! Errors as Python's exceptions.

use std::io;

use epde::Error;
use epde::data::files::{Problem, ReadError};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::{PyErr, create_exception};

create_exception!(epde_rs, EpdeError, PyValueError, "The data, an equation or an option cannot be used.");

/// A fault of the file system is an `OSError` of its kind, and an unknown keyword a `TypeError`.
pub fn raised(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let mut message = error.to_string();
    if message.contains(" --") {
        message += "\nIn Python each flag is a keyword, as in axes=\"t,x\" for --axes t,x.";
    }
    match error {
        Error::Read { source, .. }
        | Error::Write { source, .. }
        | Error::Files(ReadError { problem: Problem::Io(source), .. }) => {
            io::Error::new(source.kind(), message).into()
        }
        Error::Exists(_) => io::Error::new(io::ErrorKind::AlreadyExists, message).into(),
        Error::Keyword(_) => PyTypeError::new_err(message),
        Error::NoFiles => EpdeError::new_err("no data: pass some, or a `config` that names files"),
        _ => EpdeError::new_err(message),
    }
}
