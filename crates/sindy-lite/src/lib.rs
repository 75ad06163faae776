//! Sparse regression: STLSQ, SR3, SSR, EvidenceGreedy and LASSO.
