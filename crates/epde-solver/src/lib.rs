//! Solving equations, and fitting their solutions to data.
