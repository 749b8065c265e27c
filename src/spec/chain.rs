//! Stencils that follow each other on an array of any number of axes, with no rounding between them.

use super::edge::Edge;
use super::filter::{Filter, Stencil3};
use super::kernel::Kernel;
use super::stencil::{LARGEST_CVAL, Stencil};
use crate::base::error::{Result, require};
use crate::base::grid::{self, Block, Dims};
use crate::data::slabs::Slabs;

/// A stencil along up to three of an array's axes.
#[derive(Debug, Clone)]
pub struct Link {
    /// The array's axes that the stencil's last ones stand for.
    pub axes: Vec<usize>,
    pub stencil: Stencil3,
}

/// One or more terms, each of which is links in order. Every term starts from the stage's input.
#[derive(Debug, Clone)]
pub struct Stage {
    pub terms: Vec<Vec<Link>>,
    /// Whether the result is the root of the terms' squares, and not their sum.
    pub is_magnitude: bool,
}

/// What a tile needs beyond its outputs along one axis.
#[derive(Debug, Clone, Copy, Default)]
pub struct Reach {
    pub halo: usize,
    /// Whether the halo goes on round the array's sides.
    pub wraps: bool,
}

impl Link {
    pub fn new(axes: Vec<usize>, stencil: &Stencil, shape: &[usize]) -> Result<Self> {
        require!(
            (1..=3).contains(&axes.len()),
            "A window that is not separable runs along 1 to 3 axes, not {}.",
            axes.len()
        );
        require!(
            axes.is_sorted_by(|a, b| a < b) && axes[axes.len() - 1] < shape.len(),
            "The axes {axes:?} do not suit the shape {shape:?}."
        );
        Ok(Self { stencil: stencil.for_axes(axes.len())?, axes })
    }

    /// Sets the value outside, if the edge rule shows one. Unlike a [`Stencil`]'s, it may be any float.
    pub fn with_cval(mut self, cval: f64) -> Self {
        if self.stencil.edge == Edge::Constant {
            self.stencil.cval = cval;
        }
        self
    }

    /// Whether the engine takes its value outside.
    pub fn has_usual_cval(&self) -> bool {
        self.stencil.cval.abs() <= LARGEST_CVAL
    }

    /// Each of the array's axes that the link has, with its place among the stencil's three.
    pub fn places(&self) -> impl Iterator<Item = (usize, usize)> {
        self.axes.iter().copied().zip(3 - self.axes.len()..)
    }

    /// A number for each of the stencil's axes, from one for each of the array's.
    pub fn pick(&self, numbers: &[usize], filler: usize) -> Dims {
        let mut picked = [filler; 3];
        self.places().for_each(|(axis, place)| picked[place] = numbers[axis]);
        picked
    }

    /// The stencil along these three axes of the array, which include all that it filters.
    pub fn along(&self, axes: Dims) -> Stencil3 {
        let own = axes.map(|axis| self.places().find(|it| it.0 == axis).map(|it| it.1));
        let mut unused = (0..3).filter(|&place| !own.contains(&Some(place)));
        let order = own.map(|place| place.or_else(|| unused.next()).expect("there are three"));
        let stencil = self.stencil.clone();
        let filter = match stencil.filter {
            Filter::Gaussian(sigma) => Filter::Gaussian(order.map(|it| sigma[it])),
            Filter::Custom(kernel) => Filter::Custom(transposed(&kernel, order)),
            Filter::Ranked(cells, place) => Filter::Ranked(transposed(&cells, order), place),
            other => other,
        };
        let edges = stencil.edges.map(|edges| order.map(|it| edges[it]));
        Stencil3 { filter, radius: order.map(|it| stencil.radius[it]), edges, ..stencil }
    }

    /// Three axes that the backends can take an array of this shape for, as it lies, and the stencil along them.
    pub fn view(&self, shape: &[usize]) -> Option<(Dims, Stencil3)> {
        let slabs = Slabs::new(shape, &self.axes);
        match self.axes[..] {
            _ if slabs.count == 1 && slabs.keeps_order() => {
                Some((slabs.dims, self.stencil.clone()))
            }
            [axis] => {
                let [before, after] =
                    [&shape[..axis], &shape[axis + 1..]].map(|it| it.iter().product());
                Some(([before, shape[axis], after], self.along([usize::MAX, axis, usize::MAX])))
            }
            _ => None,
        }
    }
}

fn transposed(kernel: &Kernel, order: Dims) -> Kernel {
    let radius = order.map(|it| kernel.radius[it]);
    let (sides, mut weights) = (radius.map(|it| 2 * it + 1), Vec::new());
    for (z, y) in Block::whole(sides).rows() {
        weights.extend((0..sides[2]).map(|x| {
            let mut offset = [0; 3];
            (0..3).for_each(|it| offset[order[it]] = [z, y, x][it] as isize - radius[it] as isize);
            kernel.at(offset)
        }));
    }
    debug_assert_eq!(weights.len(), grid::volume(sides));
    Kernel { normalize: kernel.normalize, ..Kernel::around(radius, weights) }
}

impl Stage {
    pub fn of(links: Vec<Link>) -> Self {
        Self { terms: vec![links], is_magnitude: false }
    }

    pub fn links(&self) -> impl Iterator<Item = &Link> {
        self.terms.iter().flatten()
    }

    /// The links, if they alone make the result.
    pub fn only_term(&self) -> Option<&[Link]> {
        match &self.terms[..] {
            [only] if !self.is_magnitude => Some(only),
            _ => None,
        }
    }

    /// Whether each output is one of the inputs.
    pub fn only_picks(&self) -> bool {
        let picks = |link: &Link| link.stencil.rank().is_some() && !link.stencil.ignores_nan;
        self.only_term().is_some_and(|links| links.iter().all(picks))
    }

    /// The most that an output can be, for inputs of at most 1 in size.
    pub fn gain(&self) -> f64 {
        let of_link = |Link { stencil, .. }: &Link| stencil.gain().powi(stencil.steps as i32);
        self.terms.iter().map(|term| term.iter().map(of_link).product::<f64>()).sum()
    }
}

/// How far stages that follow each other reach along each axis. A halo of an axis's length forbids any cut.
pub fn reach(stages: &[Stage], shape: &[usize]) -> Vec<Reach> {
    let along = |(axis, &length): (usize, &usize)| {
        let (mut halo, mut has_rule) = (0, [false; 2]);
        for stage in stages {
            let mut of_link = |link: &Link| {
                let (stencil, place) = (&link.stencil, link.places().find(|it| it.0 == axis)?.1);
                has_rule[usize::from(stencil.edge_on(place) == Edge::Wrap)] |=
                    stencil.radius[place] > 0;
                Some(stencil.radius[place] * stencil.steps)
            };
            let terms = stage.terms.iter().map(|term| term.iter().filter_map(&mut of_link).sum());
            halo += terms.max().unwrap_or(0);
        }
        // A halo from the far side would be wrong for the links that do not wrap.
        Reach {
            halo: if has_rule == [true; 2] { length } else { length.min(halo) },
            wraps: has_rule[1],
        }
    };
    shape.iter().enumerate().map(along).collect()
}
