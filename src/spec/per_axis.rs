//! A size that is one number, or one for each axis.

/// One size for `Z`, `Y` and `X`, or a list with a size for each of those, or for each axis, slowest first.
#[derive(Debug, Clone, PartialEq)]
pub struct PerAxis<T> {
    pub(crate) sizes: Vec<T>,
    pub(crate) for_all: bool,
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

    /// The size along each of three axes, which [`Stencil::along`](super::stencil::Stencil) has given.
    pub(super) fn of_slab(&self) -> [T; 3] {
        std::array::from_fn(|axis| self.sizes[if self.for_all { 0 } else { axis }])
    }
}
