//! A size that is one number, or one for each axis.

use crate::base::error::{Result, require};
use crate::base::grid;

/// A size for all axes, from one number, or for each axis, slowest first, from a list.
#[derive(Debug, Clone, PartialEq)]
pub struct PerAxis<T> {
    pub(super) sizes: Vec<T>,
    pub(super) for_all: bool,
}

impl<T> From<T> for PerAxis<T> {
    fn from(size: T) -> Self {
        Self { sizes: vec![size], for_all: true }
    }
}

impl<T> From<Vec<T>> for PerAxis<T> {
    fn from(sizes: Vec<T>) -> Self {
        Self { sizes, for_all: false }
    }
}

impl<T, const AXES: usize> From<[T; AXES]> for PerAxis<T> {
    fn from(sizes: [T; AXES]) -> Self {
        Vec::from(sizes).into()
    }
}

impl<T: Copy + Default> PerAxis<T> {
    pub(crate) fn map<U>(&self, change: impl Fn(T) -> U) -> PerAxis<U> {
        PerAxis { sizes: self.sizes.iter().copied().map(change).collect(), for_all: self.for_all }
    }

    /// A size for each of three axes. The axes in front of the data's own `axes` get 0.
    pub(super) fn spread(&self, name: &str, axes: usize) -> Result<[T; 3]> {
        let sizes = if self.for_all { self.sizes.repeat(axes) } else { self.sizes.clone() };
        require!(
            sizes.len() == axes,
            "The {name} needs one number, or one for each of the {axes} axes, but has {}.",
            sizes.len()
        );
        Ok(grid::pad_axes(&sizes, T::default()))
    }
}
