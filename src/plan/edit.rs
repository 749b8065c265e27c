//! An edit: layers of an effect and a mask, laid over the original from the first to the last.
//!
//! A whole-picture blur is one layer with no mask. Blurs and pixelations do not read each other.
//! Each reads the original with the fills in place, so nothing under a fill can leak out.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::blocks::BlockGrid;
use super::extent;
use super::planes::{LUMA, Planes};
use super::precision::Precision;
use super::tiles::Tiling;
use crate::base::error::Result;
use crate::base::grid::{Block, Dims};
use crate::base::order::sort_by_number;
use crate::base::progress::Progress;
use crate::data::array::Array;
use crate::data::content::Content;
use crate::data::image::{Image, light_of};
use crate::data::transparency::Transparency;
use crate::mask::Mask;
use crate::spec::filter::Stencil3;
use crate::spec::options::{Light, Options, Overlap, Tone};
use crate::spec::region::{GRADES, Region, SizedEffect};
use crate::spec::shape::{SLACK, Shape};

/// The approximate cost of handling a layer apart from its pixels, in the planner's unit.
pub const LAYER_COST: f64 = 2e4;

#[derive(Debug, Clone, PartialEq)]
pub struct Edit {
    pub context: Context,
    pub layers: Vec<Layer>,
}

/// The settings common to all layers of an edit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Context {
    pub shape: Dims,
    pub tone: Tone,
    pub is_opaque: bool,
}

impl Context {
    /// Whether pixels that no layer covers may change too.
    pub fn changes_every_pixel(&self) -> bool {
        self.tone.grey || self.tone.clears_invisible
    }

    /// How far off a mask's cover may be, for an image whose top level is `top`, before a mixed
    /// pixel is 0.4 of a level off.
    pub fn cover_tolerance(&self, top: u16) -> f64 {
        // Near black the sRGB curve magnifies an error, and so does dividing by a faint alpha.
        let curve = if self.tone.light == Light::Linear { 12.92 } else { 1.0 };
        let alpha = if self.is_opaque { 1.0 } else { f64::from(top).sqrt() };
        0.4 / (f64::from(top) * curve * alpha)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Layer {
    /// The layer covers nothing outside this box.
    pub bounds: Block,
    /// `None` covers everything.
    pub mask: Option<Arc<Mask>>,
    pub effect: Effect,
    /// See [`Region::strength`].
    pub strength: f64,
    /// The left and top of the layer's region, by which a warning names the region.
    pub corner: [f64; 2],
}

#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    Convolve(Arc<Convolution>),
    /// The grid along the rows, then the one along the columns.
    Pixelate([BlockGrid; 2], Planes),
    /// A colour in the values that are averaged, and the pixels that it covers wholly.
    Fill([f64; 3], Arc<Mask>),
}

/// A stencil, which may be a rank filter, and how it is to be run on one content.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Convolution {
    pub stencil: Stencil3,
    /// Set for an image.
    pub planes: Option<Planes>,
    pub precision: Precision,
    /// The stencil's `cval` in each plane. An array has the same value four times.
    pub outside: [f64; 4],
}

impl Convolution {
    pub fn plane_count(&self) -> usize {
        self.planes.map_or(1, |planes| planes.count())
    }
}

impl Edit {
    pub async fn new(
        content: &Content,
        transparency: &Transparency,
        options: &Options,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let (shape, image) = (content.dims(), content.as_image());
        let is_opaque = image.is_none_or(|image| transparency.is_opaque(image));
        let mut tone = options.tone();
        tone.clears_invisible &= !is_opaque;
        // The curve keeps the order of levels, so a rank filter alone need not apply it.
        if options.stencil.is_rank() && !options.hides() && !tone.grey {
            tone.light = Light::Stored;
        }
        let context = Context { shape, tone, is_opaque };
        let convolve = async |mut stencil: Stencil3, is_grey: bool, isolates: bool| {
            if (stencil.ignores_nan || stencil.keeps_nan)
                && !content.as_array().is_some_and(Array::has_nan)
            {
                stencil.ignores_nan &= stencil.may_lack_weights();
                stencil.keeps_nan = false;
            }
            let planes = image.map(|image| Planes::new(image, &stencil, is_grey, is_opaque));
            let planes = planes.map(|planes| if isolates { planes.isolated() } else { planes });
            let precision =
                Precision::of(content, &stencil, planes, (is_opaque, tone.light), progress).await?;
            let outside = image.zip(planes).map_or([stencil.cval; 4], |(image, planes)| {
                planes.outside(stencil.cval / f64::from(image.top()), tone.light)
            });
            let convolution = Convolution { stencil, planes, precision, outside };
            Result::Ok(Effect::Convolve(Arc::new(convolution)))
        };
        let Some(image) = options.image_with_regions(content)? else {
            let effect = convolve(options.stencil_for(content)?, options.grey, false).await?;
            return Ok(Self::whole(context, effect));
        };

        let picture = [image.width, image.height];
        let (inverted, others): (Vec<_>, Vec<_>) = options.regions.iter().partition(|it| it.invert);
        let background = (!inverted.is_empty()).then_some(inverted);
        let (mut layers, meter) = (Vec::new(), progress.silent_meter());
        for regions in background.into_iter().chain(others.into_iter().map(|one| vec![one])) {
            let (region, sized) = (regions[0], regions[0].sized_effect(image)?);
            let sides = region.bounds(picture);
            let Some(bounds) = reach_of(region, sides, picture) else { continue };
            let mut mask = Mask::new(&regions, picture)?;
            mask.is_inverted = region.invert;
            for (sized, ramp) in grades(sized, region.graded) {
                let (strength, mut mask) = (region.strength(&sized, picture), mask.clone());
                meter.spend(LAYER_COST + 100.0 * mask.parts.len() as f64).await?;
                mask.ramp = ramp;
                let effect = match sized {
                    // Grey is taken afterwards, over the whole picture.
                    SizedEffect::Blur(stencil) => {
                        let isolates = region.isolates(&stencil);
                        convolve(stencil, false, isolates).await?
                    }
                    SizedEffect::Pixelate(side) => {
                        let (colours, filters_alpha) = (image.colours(), !is_opaque);
                        let planes = Planes {
                            colours,
                            filters_alpha,
                            is_weighted: true,
                            is_isolated: false,
                        };
                        Effect::Pixelate(block_grids(region, sides, side, picture), planes)
                    }
                    SizedEffect::Fill(colour) => {
                        Effect::Fill(fill_colour(colour, image, context.tone), mask.solid().into())
                    }
                };
                let (mask, corner) = (Some(mask.into()), [sides[0], sides[1]]);
                layers.push(Layer { bounds, mask, effect, strength, corner });
            }
        }
        // The sort is stable, and a fill is the strongest of all.
        let rank = |layer: &Layer| match options.overlap {
            Overlap::Later => f64::from(layer.strength.is_infinite()),
            Overlap::Strongest => layer.strength,
        };
        sort_by_number(&mut layers, rank);
        Ok(Self { context, layers })
    }

    /// A stencil over an array of three axes.
    #[cfg(feature = "python")]
    pub async fn of_stencil(
        array: &Content,
        stencil: Stencil3,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let context = Context { shape: array.dims(), tone: Tone::default(), is_opaque: true };
        let precision =
            Precision::of(array, &stencil, None, (true, Light::Stored), progress).await?;
        Ok(Self { context, layers: Vec::new() }.instead(stencil, precision))
    }

    /// An edit of one effect over everything.
    fn whole(context: Context, effect: Effect) -> Self {
        let bounds = Block::whole(context.shape);
        let layer = Layer { bounds, mask: None, effect, strength: 0.0, corner: [0.0; 2] };
        Self { context, layers: vec![layer] }
    }

    /// Another stencil over the array that this edit is for.
    pub fn instead(&self, stencil: Stencil3, precision: Precision) -> Self {
        let outside = [stencil.cval; 4];
        let convolution = Convolution { stencil, planes: None, precision, outside };
        Self::whole(self.context, Effect::Convolve(convolution.into()))
    }

    /// Another convolution, over the whole of a like content in another size.
    pub fn resized(&self, shape: Dims, convolution: Convolution) -> Self {
        Self::whole(Context { shape, ..self.context }, Effect::Convolve(convolution.into()))
    }

    /// A stand-in for a result that several edits made, of which a later edit can reuse nothing.
    pub fn of_parts() -> Self {
        let context = Context { shape: [0; 3], tone: Tone::default(), is_opaque: true };
        Self { context, layers: Vec::new() }
    }

    /// The convolution of an array's edit.
    pub fn of_array(&self) -> Option<&Convolution> {
        self.convolutions().next().filter(|only| only.planes.is_none())
    }

    /// The edit's one convolution, if that can go straight from levels to levels.
    pub fn only_plain(&self) -> Option<&Convolution> {
        match &self.layers[..] {
            [Layer { effect: Effect::Convolve(only), mask: None, .. }] => {
                Some(&**only).filter(|only| only.precision.is_plain && !self.context.tone.grey)
            }
            _ => None,
        }
    }

    /// Refuses an edit whose weights would not fit in memory.
    pub fn check_size(&self) -> Result<()> {
        self.convolutions().try_for_each(|it| extent::check_size(&it.stencil, self.context.shape))
    }

    pub fn convolutions(&self) -> impl Iterator<Item = &Convolution> {
        self.layers.iter().filter_map(|layer| match &layer.effect {
            Effect::Convolve(convolution) => Some(&**convolution),
            _ => None,
        })
    }
}

impl Layer {
    pub fn is_fill(&self) -> bool {
        matches!(self.effect, Effect::Fill(..))
    }

    /// How far around an output the layer's effect reads.
    pub fn tiling(&self, shape: Dims) -> Tiling {
        match &self.effect {
            Effect::Convolve(convolution) => Tiling::new(&convolution.stencil, shape),
            Effect::Pixelate([rows, columns], _) => {
                // With a short block joined at each end, the longest is under twice the size.
                let longest = |grid: &BlockGrid| grid.side.saturating_mul(2).min(grid.length);
                Tiling::with_halo(shape, [0, longest(rows), longest(columns)])
            }
            Effect::Fill(..) => Tiling::with_halo(shape, [0; 3]),
        }
    }
}

/// An effect with the covers across which it fades in. A graded blur is one layer for each size.
fn grades(effect: SizedEffect, is_graded: bool) -> Vec<(SizedEffect, [f64; 2])> {
    match effect {
        SizedEffect::Blur(stencil) if is_graded => {
            let grade =
                |ends: &[f64]| (SizedEffect::Blur(stencil.scaled(ends[1])), [ends[0], ends[1]]);
            GRADES.windows(2).map(grade).collect()
        }
        other => vec![(other, [0.0, 1.0])],
    }
}

/// The first pixel whose centre is within `from` to `to`, and the one after the last.
fn pixels_within(from: f64, to: f64) -> [i64; 2] {
    [(from - 0.5).ceil() as i64, (to + 0.5).floor() as i64]
}

/// The box of the pixels that a region can change, if there are any. `sides` is its bounding box.
pub(super) fn reach_of(region: &Region, sides: [f64; 4], picture: [usize; 2]) -> Option<Block> {
    let [columns, rows] = [0, 1].map(|axis| {
        let margin = match &region.shape {
            _ if region.invert => FAR,
            // A texel fades out across its neighbour.
            Shape::Mask { width, height, .. } => {
                picture[axis] as f64 / [*width, *height][axis] as f64
            }
            _ => region.feather + 2.0 * SLACK,
        };
        let [first, end] = pixels_within(sides[axis] - margin, sides[axis + 2] + margin)
            .map(|pixel| pixel.clamp(0, picture[axis] as i64) as usize);
        first..end
    });
    Some(Block::of(rows, columns)).filter(|block| block.cells() > 0)
}

/// A margin that holds any image, wherever its region is.
const FAR: f64 = 1e12;

fn block_grids(
    region: &Region,
    sides: [f64; 4],
    side: usize,
    picture: [usize; 2],
) -> [BlockGrid; 2] {
    [1, 0].map(|axis| {
        let length = picture[axis];
        let bounds = match region.invert {
            true => [0, length as i64],
            false => pixels_within(sides[axis] - SLACK, sides[axis + 2] + SLACK),
        };
        BlockGrid { bounds, side, length }
    })
}

fn fill_colour(colour: [u8; 3], image: &Image, tone: Tone) -> [f64; 3] {
    let mut levels = colour.map(f64::from);
    if tone.grey || image.colours() == 1 {
        levels =
            [levels.iter().zip(LUMA).map(|(level, share)| level * share).sum::<f64>().round(); 3];
    }
    levels.map(
        |level| if tone.light == Light::Linear { light_of(level / 255.0) } else { level / 255.0 },
    )
}
