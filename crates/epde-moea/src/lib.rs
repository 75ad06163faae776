//! MOEA/DD, a many-objective evolutionary optimizer.
