//! Development tasks of the epde workspace.
