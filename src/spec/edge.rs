//! The edge rules.

use serde::{Deserialize, Serialize};

/// What a window sees past the side of an array `a b c d`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Edge {
    /// Nothing: the window is cut, and the divisor is the sum of the weights left.
    Renormalize,
    /// `a a a | a b c d | d d d`
    Nearest,
    /// `c b a | a b c d | d c b`
    Reflect,
    /// `d c b | a b c d | c b a`
    Mirror,
    /// `b c d | a b c d | a b c`
    Wrap,
    /// One value: 0, unless [`Stencil::with_cval`](crate::Stencil::with_cval) sets another.
    Constant,
}

impl Edge {
    /// Of the rules for several axes, the one that the backends apply. It shows no cells if any does not.
    pub(crate) fn chief(edges: &[Self]) -> Self {
        edges.iter().copied().find(|edge| edge.is_empty_outside()).unwrap_or(edges[0])
    }

    /// Whether sums are padded with zeros. What a `cval` gives is added afterwards.
    pub(crate) fn is_empty_outside(self) -> bool {
        matches!(self, Self::Renormalize | Self::Constant)
    }
}
