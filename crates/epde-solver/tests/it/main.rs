//! The solvers, through their public interface.

mod forward;
#[cfg(feature = "neural")]
mod pinn;
