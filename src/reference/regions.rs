//! The definition of an image with regions: their order, and how they are mixed.

use std::borrow::Cow;

use super::blur::Blurred;
use super::colour;
use super::lattice::{lattice_of, lattice_within};
use super::pixelation::Pixelation;
use super::shapes::{Hit, Placed};
use crate::base::error::Result;
use crate::base::grid::{Block, Lattice};
use crate::base::memory;
use crate::base::order::sort_by_number;
use crate::base::progress::{Meter, Progress};
use crate::data::content::Content;
use crate::data::image::Image;
use crate::spec::filter::{Alpha, Stencil3};
use crate::spec::options::{Options, Overlap, Tone};
use crate::spec::region::{GRADES, LEAST_WEIGHT, Region, SizedEffect};

/// Pixels of a row that are mixed at once.
const RUN: usize = 4096;
/// Pixels whose blurs are held at once, unless a blur reaches so far that this would waste work.
const BAND_PIXELS: usize = 1 << 21;

/// An effect, and the shapes that say where it shows.
struct Layer<'a> {
    shapes: Vec<Placed<'a>>,
    is_inverted: bool,
    surroundings: Block,
    effect: SizedEffect,
    /// A layer goes under the layers of higher rank, and over the rest.
    rank: f64,
    /// The covers between which the layer goes from clear to opaque.
    fade: [f64; 2],
    is_isolated: bool,
}

impl Layer<'_> {
    /// The hits along a part of a row.
    async fn hits(&self, run: Block, meter: &Meter<'_>) -> Result<Vec<Hit>> {
        let mut hits = vec![Hit::default(); run.size[2]];
        for shape in &self.shapes {
            meter.spend(200.0 * shape.add_to(&mut hits, run.start[2], run.start[1]) as f64).await?;
        }
        meter.spend(100.0 * hits.len() as f64).await?;
        Ok(if self.is_inverted { hits.into_iter().map(Hit::inverted).collect() } else { hits })
    }
}

/// The paint that a layer shows within one band of rows.
enum Paint<'a> {
    Blurred(Blurred),
    Pixelated(&'a mut Pixelation),
    Colour([f64; 4]),
}

#[derive(Clone, Copy)]
enum Pixel {
    Original,
    /// A value for each channel, with colour weighted by alpha.
    Mixed([f64; 4]),
    /// The pixel shows a blur, and is not among the pixels for which blurs are worked out.
    Unknown,
}

pub struct Regions<'a> {
    original: &'a Content,
    image: &'a Image,
    options: &'a Options,
    /// The layers, from the lowest up.
    layers: Vec<Layer<'a>>,
}

impl<'a> Regions<'a> {
    /// `None` unless the content is an image and the options have regions.
    pub fn new(original: &'a Content, options: &'a Options) -> Result<Option<Self>> {
        let Some(image) = options.image_with_regions(original)? else { return Ok(None) };
        let (picture, regions) = ([image.width, image.height], &options.regions);
        let background = regions.iter().find(|region| region.invert);
        let mut layers = Vec::new();
        for region in background.into_iter().chain(regions.iter().filter(|it| !it.invert)) {
            let mut add = |effect: SizedEffect, fade: [f64; 2]| {
                let place = |region: &'a Region| Placed::new(region, picture);
                let (shapes, surroundings) = if region.invert {
                    let holes = regions.iter().filter(|region| region.invert);
                    (holes.map(place).collect(), Block::whole(original.dims()))
                } else {
                    (vec![place(region)], place(region).surroundings())
                };
                let rank = match (&effect, options.overlap) {
                    (SizedEffect::Fill(_), _) | (_, Overlap::Strongest) => {
                        region.strength(&effect, picture)
                    }
                    (_, Overlap::Later) => 0.0,
                };
                let is_inverted = region.invert;
                let is_isolated =
                    matches!(&effect, SizedEffect::Blur(blur) if region.isolates(blur));
                layers.push(Layer {
                    shapes,
                    is_inverted,
                    surroundings,
                    effect,
                    rank,
                    fade,
                    is_isolated,
                });
            };
            match region.sized_effect(image)? {
                SizedEffect::Blur(stencil) if region.graded => {
                    for (&from, &to) in GRADES.iter().zip(&GRADES[1..]) {
                        add(SizedEffect::Blur(stencil.scaled(to)), [from, to]);
                    }
                }
                effect => add(effect, [0.0, 1.0]),
            }
        }
        sort_by_number(&mut layers, |layer| layer.rank);
        Ok(Some(Self { original, image, options, layers }))
    }

    /// Each blur, with a box around the pixels that it may show in.
    pub fn blurs(&self) -> impl Iterator<Item = (&Stencil3, Block)> {
        self.layers.iter().filter_map(|layer| match &layer.effect {
            SizedEffect::Blur(stencil) if layer.surroundings.cells() > 0 => {
                Some((stencil, layer.surroundings))
            }
            _ => None,
        })
    }

    /// The whole output.
    pub async fn filter(&self, progress: Progress<'_>) -> Result<Content> {
        let shape = self.original.dims();
        let mut output = self.original.blank(shape)?;
        let blurred = self.blurs().map(|(_, block)| block).reduce(|a, b| a.union(b));
        let lattice = blurred.map(lattice_of).unwrap_or_default();
        self.visit(&lattice, progress, &mut |index, level| output.set(index, level)).await?;
        Ok(output)
    }

    /// Gives `take` each level of the output with its index, a pixel's channels together and in
    /// order. Of the pixels that show a blur, it gives only the pixels on the lattice.
    pub async fn visit(
        &self,
        lattice: &Lattice,
        progress: Progress<'_>,
        take: &mut dyn FnMut(usize, f64),
    ) -> Result<()> {
        let (width, height) = (self.image.width, self.image.height);
        let source = self.filled(&progress.silent_meter()).await?;
        let weights = self.weights(&progress.silent_meter()).await?;
        let reach = self.blurs().map(|(blur, _)| blur.radius[1] * blur.steps).max().unwrap_or(0);
        let thickness = (BAND_PIXELS / width).max(2 * reach).max(1);
        let mut pixelations: Vec<_> =
            self.layers.iter().map(|layer| self.pixelation(layer)).collect();

        for (number, top) in (0..height).step_by(thickness).enumerate() {
            let band = Block::of(top..top + thickness.min(height - top), 0..width);
            let progress = progress.part(number, height.div_ceil(thickness));
            let (stages, mut paints) = (self.layers.len() + 1, Vec::new());
            for (layer, pixelation) in self.layers.iter().zip(&mut pixelations) {
                let progress = progress.part(paints.len(), stages);
                paints.push(match (&layer.effect, pixelation) {
                    (_, Some(pixelation)) => Paint::Pixelated(pixelation),
                    (SizedEffect::Blur(stencil), _) => {
                        let lines = (band.intersection(layer.surroundings))
                            .map_or_else(Lattice::default, |block| lattice_within(lattice, block));
                        let weights = if layer.is_isolated { &weights[..] } else { &[] };
                        Paint::Blurred(
                            Blurred::new(&source, stencil, self.tone(), lines, weights, progress)
                                .await?,
                        )
                    }
                    _ => Paint::Colour(self.fill_values(layer)),
                });
            }
            let meter = progress.part(stages - 1, stages).meter(300.0 * band.cells() as f64);
            for run in runs(band) {
                let pixels = self.mix(run, &mut paints, &source, &meter).await?;
                let first = run.start[1] * width + run.start[2];
                for (index, pixel) in (first..).zip(pixels) {
                    let channels = self.image.channels;
                    for (channel, &level) in
                        self.levels(index, pixel).iter().flatten().take(channels).enumerate()
                    {
                        take(index * channels + channel, level);
                    }
                }
                meter.spend(100.0 * run.cells() as f64).await?;
            }
        }
        Ok(())
    }

    /// The tone in which layers are worked out and mixed. Grey comes last.
    fn tone(&self) -> Tone {
        Tone { grey: false, ..self.options.tone() }
    }

    fn pixelation(&self, layer: &Layer) -> Option<Pixelation> {
        let SizedEffect::Pixelate(side) = layer.effect else { return None };
        let sides = match layer.is_inverted {
            true => [self.image.width, self.image.height].map(|length| [0.0, length as f64]),
            false => [0, 1].map(|axis| layer.shapes[0].box_along(axis)),
        };
        Some(Pixelation::new(side, sides))
    }

    /// A fill's red, green and blue, from 0 to 255.
    fn fill_colour(&self, layer: &Layer) -> Option<[f64; 3]> {
        let SizedEffect::Fill(colour) = layer.effect else { return None };
        let colour = colour.map(f64::from);
        let is_grey = self.options.grey || self.image.colours() == 1;
        Some(if is_grey { [colour::luma(colour).round(); 3] } else { colour })
    }

    fn fill_values(&self, layer: &Layer) -> [f64; 4] {
        let mut values = [1.0; 4];
        let levels = self.fill_colour(layer).into_iter().flatten();
        for (value, level) in values[..self.image.colours()].iter_mut().zip(levels) {
            *value = colour::light(level / 255.0, self.tone());
        }
        values
    }

    /// The image that blurs and pixelations read: the original, with each fill where it covers
    /// wholly.
    async fn filled(&self, meter: &Meter<'_>) -> Result<Cow<'a, Content>> {
        let fills: Vec<_> = self
            .layers
            .iter()
            .filter_map(|layer| Some((layer, self.fill_colour(layer)?)))
            .collect();
        if fills.is_empty() || fills.len() == self.layers.len() {
            return Ok(Cow::Borrowed(self.original));
        }
        let Content::Image(mut filled) = self.original.copy()? else {
            unreachable!("it is an image")
        };
        for (layer, [red, green, blue]) in fills {
            let rgba = [red, green, blue, 255.0].map(|level| level as u16 * (filled.top() / 255));
            for run in runs(layer.surroundings) {
                for (x, hit) in run.range(2).zip(layer.hits(run, meter).await?) {
                    if hit.is_inside {
                        filled.set_rgba(run.start[1] * filled.width + x, rgba);
                    }
                }
            }
        }
        Ok(Cow::Owned(filled.into()))
    }

    /// Each pixel's weight in the blur behind a person, if there is one: its cover by that blur.
    async fn weights(&self, meter: &Meter<'_>) -> Result<Vec<f32>> {
        let mut weights = Vec::new();
        if let Some(layer) = self.layers.iter().find(|layer| layer.is_isolated) {
            memory::check_for::<f32>(layer.surroundings.cells())?;
            weights.reserve_exact(layer.surroundings.cells());
            for run in runs(layer.surroundings) {
                weights.extend(
                    layer
                        .hits(run, meter)
                        .await?
                        .iter()
                        .map(|hit| hit.cover.max(LEAST_WEIGHT) as f32),
                );
            }
        }
        Ok(weights)
    }

    /// Lays every layer over a part of a row.
    async fn mix(
        &self,
        run: Block,
        paints: &mut [Paint<'_>],
        source: &Content,
        meter: &Meter<'_>,
    ) -> Result<Vec<Pixel>> {
        let source = source.as_image().expect("it is a copy of the image");
        let (mut pixels, y) = (vec![Pixel::Original; run.size[2]], run.start[1]);
        for (layer, paint) in self.layers.iter().zip(paints) {
            let Some(part) = run.intersection(layer.surroundings) else { continue };
            for (x, hit) in part.range(2).zip(layer.hits(part, meter).await?) {
                let opacity =
                    ((hit.cover - layer.fade[0]) / (layer.fade[1] - layer.fade[0])).min(1.0);
                if opacity <= 0.0 {
                    continue;
                }
                let over = match paint {
                    Paint::Blurred(blurred) => blurred.at(source, [x, y]),
                    Paint::Pixelated(blocks) => {
                        Some(blocks.mean(source, [x, y], self.tone(), meter).await?)
                    }
                    Paint::Colour(values) => Some(*values),
                };
                let pixel = &mut pixels[x - run.start[2]];
                let under =
                    if opacity < 1.0 { self.values(y * source.width + x, *pixel) } else { over };
                *pixel = over.zip(under).map_or(Pixel::Unknown, |(over, under)| {
                    Pixel::Mixed(std::array::from_fn(|i| {
                        opacity * over[i] + (1.0 - opacity) * under[i]
                    }))
                });
            }
        }
        Ok(pixels)
    }

    fn values(&self, index: usize, pixel: Pixel) -> Option<[f64; 4]> {
        match pixel {
            Pixel::Original => Some(std::array::from_fn(|channel| {
                colour::value(self.image, index, channel.min(self.image.channels - 1), self.tone())
            })),
            Pixel::Mixed(values) => Some(values),
            Pixel::Unknown => None,
        }
    }

    /// A pixel's level in each channel, if they are known.
    fn levels(&self, index: usize, pixel: Pixel) -> Option<[f64; 4]> {
        let (image, options) = (self.image, self.options);
        let is_cleared = options.tone().clears_invisible && image.rgba(index)[3] == 0;
        if matches!(pixel, Pixel::Original) && !options.grey && !is_cleared {
            let level =
                |channel: usize| image.level(index * image.channels + channel % image.channels);
            return Some(std::array::from_fn(|channel| level(channel).into()));
        }
        let mut values = self.values(index, pixel)?;
        if options.grey && image.colours() == 3 {
            let luma = colour::luma([values[0], values[1], values[2]]);
            values[..3].fill(luma);
        }
        Some(colour::levels(image, index, values, self.tone(), Alpha::Averaged))
    }
}

/// A box as parts of rows.
fn runs(block: Block) -> impl Iterator<Item = Block> {
    block.range(1).flat_map(move |y| {
        let run = move |x: usize| Block::of(y..y + 1, x..block.end(2).min(x + RUN));
        block.range(2).step_by(RUN).map(run)
    })
}
