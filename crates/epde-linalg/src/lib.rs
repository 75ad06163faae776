//! Gram products, Cholesky solves and least squares.
