//! Find the differential equations behind data.
