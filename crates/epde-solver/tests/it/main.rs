//! The solvers, through their public interface.

mod estimate;
mod forward;
#[cfg(feature = "neural")]
mod pinn;
