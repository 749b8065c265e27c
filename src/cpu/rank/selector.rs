//! Picks each window's value in a patch, by the algorithm that the planner chose.

use super::key::Key;
use super::network::MedianNetwork;
use super::patch::Patch;
use super::{histogram, sorted};
use crate::base::grid::{Block, Dims};
use crate::plan::rank::{CPU_BLOCK, Selection, bounds};
use crate::plan::selection_network::SelectionNetwork;
use crate::spec::filter::{Filter, Rank, Stencil3};

pub enum Selector {
    Least(Block),
    Greatest(Block),
    Network(MedianNetwork),
    #[cfg(not(target_arch = "wasm32"))]
    Square,
    Histogram,
    Median {
        skips_nan: bool,
    },
    Listed(Vec<Dims>, usize),
}

impl Selector {
    /// `radius` is that of one pass.
    pub fn new(stencil: &Stencil3, radius: Dims, selection: Selection) -> Self {
        let network = |network| Self::Network(MedianNetwork::new(network));
        let window = Block::whole(radius.map(|radius| 2 * radius + 1));
        match (&stencil.filter, selection) {
            (&Filter::Ranked(ref footprint, place), _) => match (footprint.cells(), selection) {
                (cells, Selection::Extreme) if place == 0 => Self::Least(bounds(&cells)),
                (cells, Selection::Extreme) => Self::Greatest(bounds(&cells)),
                (cells, Selection::Network) => {
                    network(SelectionNetwork::of_cells(CPU_BLOCK, radius, &cells, place))
                }
                (cells, _) => Self::Listed(cells, place),
            },
            (Filter::Rank(Rank::Minimum), _) => Self::Least(window),
            (Filter::Rank(Rank::Maximum), _) => Self::Greatest(window),
            #[cfg(not(target_arch = "wasm32"))]
            (_, Selection::Network) if matches!(radius, [0, 1, 1] | [0, 2, 2]) => Self::Square,
            (_, Selection::Network) => network(SelectionNetwork::new(CPU_BLOCK, radius)),
            (_, Selection::Histogram) => Self::Histogram,
            _ => Self::Median { skips_nan: stencil.ignores_nan },
        }
    }

    /// Leaves each output's key in `selected`, at the index of its window's first cell. It may spoil the patch.
    pub fn select<K: Key>(&mut self, patch: &mut Patch<K>, selected: &mut Vec<K>) {
        match self {
            Self::Least(part) => patch.keep_extremes(*part, selected, K::min),
            Self::Greatest(part) => patch.keep_extremes(*part, selected, K::max),
            Self::Network(network) => network.select(patch, selected),
            #[cfg(not(target_arch = "wasm32"))]
            Self::Square => super::square::select(patch, selected),
            Self::Histogram => {
                let levels = (patch as &dyn std::any::Any).downcast_ref();
                let levels = levels.expect("only levels are counted");
                histogram::select(levels, bytemuck::cast_slice_mut(selected));
            }
            Self::Median { skips_nan } => sorted::select(patch, *skips_nan, selected),
            Self::Listed(cells, place) => sorted::select_listed(patch, cells, *place, selected),
        }
        if matches!(self, Self::Least(_) | Self::Greatest(_)) {
            std::mem::swap(&mut patch.keys, selected);
        }
    }
}
