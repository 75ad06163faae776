//! Which derivative is meant.

use std::ops::Index;

use crate::DiffError;

/// The order of a derivative along each axis, by the axis's position in the grid.
///
/// On a grid of `(t, x)`, `Orders([1, 2, 0, 0])` means `u_txx`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Orders(pub [u8; Orders::AXES]);

impl Orders {
    /// The most axes that a derivative can name.
    pub const AXES: usize = 4;

    /// No derivative: the field itself.
    pub const NONE: Self = Self([0; Self::AXES]);

    /// A derivative along one axis.
    ///
    /// # Panics
    /// If `axis` is not below [`Orders::AXES`].
    pub const fn along(axis: usize, order: u8) -> Self {
        Self::NONE.with(axis, order)
    }

    /// These orders, with that of one axis replaced.
    ///
    /// # Panics
    /// If `axis` is not below [`Orders::AXES`].
    pub const fn with(mut self, axis: usize, order: u8) -> Self {
        self.0[axis] = order;
        self
    }

    /// The sum of the orders.
    pub fn total(self) -> u32 {
        self.0.into_iter().map(u32::from).sum()
    }

    /// Checks that a grid with this many `axes` has every axis that is differentiated.
    pub fn check(self, axes: usize) -> Result<(), DiffError> {
        let absent = (axes..Self::AXES).find(|&axis| self[axis] > 0);
        absent.map_or(Ok(()), |axis| Err(DiffError::NoSuchAxis { axis, axes }))
    }
}

impl Index<usize> for Orders {
    type Output = u8;

    fn index(&self, axis: usize) -> &u8 {
        &self.0[axis]
    }
}
