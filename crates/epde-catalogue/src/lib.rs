//! Test problems with known equations, and their generators.
