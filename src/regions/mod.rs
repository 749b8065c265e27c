//! Applies regions to an image.
//!
//! Every blur and pixelation reads the original with its solid regions already filled, so nothing
//! under a fill can leak out through a neighbour. They are then laid over the original: the
//! background of the inverted regions first, the others in order, and the fills last.

mod mask;
mod pixelate;

use std::borrow::Cow;

use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::cpu::planes::Curve;
use crate::data::content::Content;
use crate::data::image::Image;
use crate::plan::tiles::{Tile, Tiling};
use crate::spec::options::{Light, Options};
use crate::spec::region::{Effect, Region};
use crate::spec::stencil::{Stencil, Stencil3};
use mask::Mask;

/// One effect and the regions that shape it.
struct Layer<'a> {
    /// One region, or all the inverted ones.
    regions: Vec<&'a Region>,
    stencil: Option<Stencil3>,
}

impl<'a> Layer<'a> {
    fn new(regions: Vec<&'a Region>) -> Result<Self> {
        let stencil = match &regions[0].effect {
            Effect::Blur(Some(stencil)) => Some(stencil.for_axes(2)?),
            Effect::Blur(None) => {
                Some(Stencil::gaussian(regions[0].shape.hiding_size())?.for_axes(2)?)
            }
            _ => None,
        };
        Ok(Self { regions, stencil })
    }
}

/// The image with its regions applied. `filter` takes a tile's input and gives the tile's output.
pub async fn apply(
    original: &Content,
    options: &Options,
    progress: Progress<'_>,
    mut filter: impl AsyncFnMut(Content, &Stencil3, Tile, Progress<'_>) -> Result<Content>,
) -> Result<Content> {
    let (inverted, others): (Vec<_>, Vec<_>) =
        options.regions.iter().partition(|region| region.invert);
    let groups = std::iter::once(inverted)
        .filter(|all| !all.is_empty())
        .chain(others.into_iter().map(|one| vec![one]));
    let layers = groups.map(Layer::new).collect::<Result<Vec<_>>>()?;
    let fills = || {
        layers.iter().filter_map(|layer| match layer.regions[0].effect {
            Effect::Fill(colour) => Some((layer, colour)),
            _ => None,
        })
    };
    let curve = Curve::new(image(original).top(), options.light == Light::Linear);
    let fill = |target: &mut Content, is_feathered: bool| {
        for (layer, colour) in fills() {
            let Some(mask) = Mask::new(&layer.regions, image(target))? else { continue };
            let level = fill_levels(colour, image(target), options.grey);
            lay(image_mut(target), &mask, is_feathered, &curve, |_| level);
        }
        Result::Ok(())
    };

    let mut source = Cow::Borrowed(original);
    if (1..layers.len()).contains(&fills().count()) {
        source = Cow::Owned(original.copy()?);
        fill(source.to_mut(), false)?;
    }
    let mut result = original.copy()?;
    for (number, layer) in layers.iter().enumerate() {
        progress.report(number as f64 / layers.len() as f64).await?;
        let region = layer.regions[0];
        if matches!(region.effect, Effect::Fill(_)) {
            continue;
        }
        let Some(mask) = Mask::new(&layer.regions, image(original))? else { continue };
        let effect = match (&layer.stencil, &region.effect) {
            (Some(stencil), _) => {
                let tile = Tiling::new(stencil, original.dims()).tile(mask.block);
                filter(source.crop(tile.input)?, stencil, tile, progress.part(number, layers.len()))
                    .await?
            }
            (None, effect) => {
                let given = if let Effect::Pixelate(side) = *effect { side } else { None };
                let mut part = source.crop(mask.block)?;
                let side = given.unwrap_or(region.shape.hiding_size().round() as usize);
                pixelate::pixelate(image_mut(&mut part), side, &curve);
                part
            }
        };
        lay(image_mut(&mut result), &mask, true, &curve, |pixel| image(&effect).rgba(pixel));
    }
    if options.grey {
        make_grey(image_mut(&mut result), &curve);
    }
    fill(&mut result, true)?;
    Ok(result)
}

/// A sentence for each region that hides nothing, since its owner may think that it does.
pub fn warnings(content: &Content, options: &Options) -> Vec<String> {
    let image @ Image { width, height, .. } = image(content);
    let warning = |region: &Region| {
        let [left, top, right, bottom] = mask::sides(&region.shape);
        let name = format!("The region at ({}, {})", left as f32, top as f32);
        if left.min(top) >= 0.0 && right.max(bottom) <= 1.0 && (right - left) * (bottom - top) < 1.0
        {
            Some(format!(
                "{name} lies within one pixel. Positions are pixels, not shares of the picture."
            ))
        } else {
            (!mask::holds_a_pixel(&region.shape, image))
                .then(|| format!("{name} covers no pixel of this {width}×{height} picture."))
        }
    };
    options.regions.iter().filter_map(warning).collect()
}

fn image(content: &Content) -> &Image {
    content.as_image().expect("options with regions are refused for arrays")
}

fn image_mut(content: &mut Content) -> &mut Image {
    let Content::Image(image) = content else {
        unreachable!("options with regions are refused for arrays")
    };
    image
}

fn make_grey(image: &mut Image, curve: &Curve) {
    for pixel in 0..image.width * image.height {
        let rgba = image.rgba(pixel);
        let luma = curve.level(curve.luma(rgba));
        image.set_rgba(pixel, [luma, luma, luma, rgba[3]]);
    }
}

fn fill_levels(colour: [u8; 3], image: &Image, is_grey: bool) -> [u16; 4] {
    let curve = Curve::new(255, false);
    let [red, green, blue] = colour.map(u16::from);
    let luma = curve.level(curve.luma([red, green, blue, 255]));
    let levels = if is_grey || image.colours() == 1 {
        [luma, luma, luma, 255]
    } else {
        [red, green, blue, 255]
    };
    levels.map(|level| level * (image.top() / 255))
}

/// Lays an effect over an image. `effect` gives the levels for each pixel of the mask's box.
/// Unless `is_feathered`, only the pixels that are wholly covered change.
fn lay(
    image: &mut Image,
    mask: &Mask,
    is_feathered: bool,
    curve: &Curve,
    effect: impl Fn(usize) -> [u16; 4],
) {
    let [_, _, width] = mask.block.size;
    for ((_, y), (row, covers)) in mask.block.rows().zip(mask.cover.chunks(width).enumerate()) {
        for (column, &cover) in covers.iter().enumerate() {
            let pixel = y * image.width + mask.block.start[2] + column;
            if cover == u8::MAX {
                image.set_rgba(pixel, effect(row * width + column));
            } else if cover > 0 && is_feathered {
                let share = f64::from(cover) / f64::from(u8::MAX);
                let mut mean = Mean::default();
                mean.add(image.rgba(pixel), 1.0 - share, curve);
                mean.add(effect(row * width + column), share, curve);
                image.set_rgba(pixel, mean.levels(curve));
            }
        }
    }
}

/// A mean of pixels, with colour weighted by alpha.
#[derive(Clone, Default)]
struct Mean {
    colour: [f64; 3],
    alpha: f64,
    weight: f64,
}

impl Mean {
    fn add(&mut self, rgba: [u16; 4], weight: f64, curve: &Curve) {
        let alpha = weight * f64::from(rgba[3]);
        for (sum, level) in self.colour.iter_mut().zip(rgba) {
            *sum += alpha * curve.value(level);
        }
        self.alpha += alpha;
        self.weight += weight;
    }

    fn levels(&self, curve: &Curve) -> [u16; 4] {
        let [red, green, blue] =
            self.colour.map(|sum| if self.alpha > 0.0 { curve.level(sum / self.alpha) } else { 0 });
        [red, green, blue, (self.alpha / self.weight).round() as u16]
    }
}
