//! How one stencil is computed: as which passes, and each by which algorithm.

use serde::{Deserialize, Serialize};

use super::diffusion::Diffusion;
use super::direct::{Form, Unrolling};
use super::fft::Cut;
use super::rank::Selection;
use crate::base::error::Result;
use crate::base::grid::{self, Block, Dims};
use crate::base::progress::Meter;
use crate::spec::edge::Edge;
use crate::spec::filter::Stencil3;
use crate::weights::factors::{self, Factors, GROUP};
use crate::weights::{EdgeTable, Weights};

/// The algorithms, without their settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Method {
    /// Every tap is multiplied out. On a GPU, by a shader unrolled for one radius.
    Direct,
    /// Every tap is multiplied out by a shader that loops, and so serves any radius.
    General,
    /// Like `General`, for weights that lie along a column.
    Column,
    /// Radius 1, as a sum of differences to the neighbours, which loses little to rounding.
    Diffuse,
    /// Overlap-save convolution of tiles. On a GPU, by shaders unrolled for one size of tile.
    Fft,
    /// Like `Fft`, by one shader that loops, and so serves any size.
    LoopedFft,
    /// Each axis of a separable stencil is a banded matrix, or two with a low rate between them.
    Factored,
    /// Every tap is multiplied out from packed pixels, by a shader unrolled for one radius.
    Packed,
    /// An unrolled FFT from packed pixels to packed pixels.
    PackedFft,
    /// An algorithm for rank filters.
    Rank(Selection),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Algorithm {
    Direct(Unrolling),
    General,
    Column,
    Diffuse(Diffusion),
    /// The cuts along the height and the width.
    Fft([Cut; 2]),
    LoopedFft([Cut; 2]),
    /// Along the height and the width, the spacing of the low rate if there is one.
    Factored([Option<f64>; 2]),
    Packed(Form),
    PackedFft([Cut; 2]),
    /// The algorithm, and the outputs in one tile.
    Rank(Selection, Dims),
}

impl Algorithm {
    pub fn method(&self) -> Method {
        match self {
            Self::Direct(_) => Method::Direct,
            Self::General => Method::General,
            Self::Column => Method::Column,
            Self::Diffuse(_) => Method::Diffuse,
            Self::Fft(_) => Method::Fft,
            Self::LoopedFft(_) => Method::LoopedFft,
            Self::Factored(_) => Method::Factored,
            Self::Packed(_) => Method::Packed,
            Self::PackedFft(_) => Method::PackedFft,
            Self::Rank(selection, _) => Method::Rank(*selection),
        }
    }

    /// Whether the algorithm works on whole pixels, and not on planes.
    pub fn takes_pixels(&self) -> bool {
        matches!(self, Self::Factored(_) | Self::Packed(_) | Self::PackedFft(_))
    }

    /// The cuts of any FFT.
    pub fn cuts(&self) -> Option<[Cut; 2]> {
        match *self {
            Self::Fft(cuts) | Self::LoopedFft(cuts) | Self::PackedFft(cuts) => Some(cuts),
            _ => None,
        }
    }

    /// The algorithm with any cuts changed by a function of their axis.
    pub fn recut(self, change: impl Fn(usize, Cut) -> Cut) -> Self {
        let changed = |[rows, columns]: [Cut; 2]| [change(1, rows), change(2, columns)];
        match self {
            Self::Fft(cuts) => Self::Fft(changed(cuts)),
            Self::LoopedFft(cuts) => Self::LoopedFft(changed(cuts)),
            Self::PackedFft(cuts) => Self::PackedFft(changed(cuts)),
            other => other,
        }
    }
}

/// A single sweep over the array.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    /// The stencil's axes whose weights this pass applies.
    pub axes: [bool; 3],
    /// The array as this pass sees it. A pass along the depth alone sees each slice as one row.
    pub shape: Dims,
    /// The radius along the axes of `shape`. For a weighted stencil, this is the folded radius.
    pub radius: Dims,
    /// The outputs that are needed. A backend may compute more.
    pub window: Block,
    pub algorithm: Algorithm,
    /// Whether a second sweep [adds to its sums](Stencil3::adds_to_sums), or rescales them.
    pub maps: bool,
    /// The cost, in the unit of `cost.rs`.
    pub cost: f64,
}

impl Pass {
    /// On smooth data, a direct sum makes the same rounding errors on every step, up to 2.6e-7 in all.
    /// If so many steps of that could matter, a GPU multiplies the array by another factor every few
    /// steps. The errors then differ, and mostly cancel.
    pub fn drifts(&self, steps: usize) -> bool {
        steps > 24
            && matches!(
                self.algorithm,
                Algorithm::Direct(_) | Algorithm::General | Algorithm::Column
            )
    }

    /// The pass's weights, and the table that its edge rule needs, for the array's own `shape`.
    pub async fn weights(
        &self,
        stencil: &Stencil3,
        shape: Dims,
        meter: &Meter<'_>,
    ) -> Result<(Weights, Option<EdgeTable>)> {
        let weights = Weights::new(stencil, shape, self.axes, meter).await?;
        let weights = Weights { radius: self.radius, ..weights };
        let table = match stencil.edge {
            Edge::Renormalize => Some(EdgeTable::reciprocals(&weights, self.shape, meter).await?),
            _ if stencil.cval == 0.0 => None,
            _ => Some(EdgeTable::outside(&weights, self.shape, stencil.total(), meter).await?),
        };
        Ok((weights, table))
    }

    /// The matrices of a factored pass along the height and the width.
    pub fn factors(&self, stencil: &Stencil3) -> [Factors; 2] {
        let spacings = if let Algorithm::Factored(it) = self.algorithm { it } else { [None; 2] };
        [1, 2].map(|axis| {
            Factors::new(
                stencil,
                axis,
                self.shape[axis],
                self.window.range(axis),
                spacings[axis - 1],
            )
        })
    }

    /// The rows and the columns that a factored pass downsamples to.
    pub fn samples(&self, spacings: [Option<f64>; 2]) -> [usize; 2] {
        std::array::from_fn(|axis| {
            let outputs = self.window.size[axis + 1];
            let samples = spacings[axis].map_or(outputs, |it| factors::samples(outputs, it));
            samples.next_multiple_of(GROUP)
        })
    }

    /// The weights in all matrices of a factored pass.
    pub fn factor_weights(&self, spacings: [Option<f64>; 2]) -> f64 {
        self.factor_taps(spacings).iter().flatten().sum()
    }

    /// Along the height and the width, the weights in the downsampling matrix and in the upsampling
    /// matrix.
    pub fn factor_taps(&self, spacings: [Option<f64>; 2]) -> [[f64; 2]; 2] {
        std::array::from_fn(|axis| {
            let exact = [(2 * self.radius[axis + 1] + GROUP) as f64, 0.0];
            let [down, up] = spacings[axis].map_or(exact, factors::taps);
            [down * self.samples(spacings)[axis] as f64, up * self.window.size[axis + 1] as f64]
        })
    }
}

/// The passes of one step.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub passes: Vec<Pass>,
}

impl Plan {
    pub fn cost(&self) -> f64 {
        self.passes.iter().map(|pass| pass.cost).sum()
    }

    /// Whether the plan works on whole pixels, and so has one pass.
    pub fn takes_pixels(&self) -> bool {
        self.passes[0].algorithm.takes_pixels()
    }

    /// The bytes of each large block that working out the weights and divisors takes.
    pub fn weight_blocks(&self, stencil: &Stencil3) -> [f64; 3] {
        let count = |pass: &Pass| match pass.algorithm {
            Algorithm::Factored(spacings) => pass.factor_weights(spacings),
            Algorithm::Rank(..) => 0.0,
            _ => Weights::count_for(pass.radius, stencil.is_symmetric()),
        };
        [8.0 * self.passes.iter().map(count).sum::<f64>(); 3]
    }

    /// Notes where the `output` of this plan begins, and where the FFT's own tiles do.
    pub fn add_seams(&self, output: Block, seams: &mut grid::Lattice) {
        let mut steps = output.size;
        if let Some(Pass { algorithm, axes: [_, true, true], .. }) = self.passes.last()
            && let Some([rows, columns]) = algorithm.cuts()
        {
            steps = [steps[0], rows.valid, columns.valid];
        }
        for (axis, seams) in seams.iter_mut().enumerate() {
            for seam in output.range(axis).step_by(steps[axis]) {
                if let (1.., Err(place)) = (seam, seams.binary_search(&seam)) {
                    seams.insert(place, seam);
                }
            }
        }
    }

    /// The passes in words, such as `column + general`.
    pub fn describe(&self) -> String {
        let name = |pass: &Pass| match pass.algorithm {
            Algorithm::Direct(_) => "direct".into(),
            Algorithm::General => "general".into(),
            Algorithm::Column => "column".into(),
            Algorithm::Diffuse(it) if it.compensates => "compensated".into(),
            Algorithm::Diffuse(_) => "differences".into(),
            Algorithm::Factored([None, None]) => "separable".into(),
            Algorithm::Factored(_) => "low rate".into(),
            Algorithm::Packed(_) => "packed".into(),
            Algorithm::Rank(selection, _) => format!("{selection:?}").to_ascii_lowercase(),
            Algorithm::Fft([rows, columns]) => format!("fft {}×{}", columns.size, rows.size),
            Algorithm::PackedFft([rows, columns]) => {
                format!("packed fft {}×{}", columns.size, rows.size)
            }
            Algorithm::LoopedFft([rows, columns]) => {
                format!("looped fft {}×{}", columns.size, rows.size)
            }
        };
        self.passes.iter().map(name).collect::<Vec<String>>().join(" + ")
    }
}
