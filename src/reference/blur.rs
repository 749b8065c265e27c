//! A region's blur, on a lattice of pixels.

use super::stencil::Reference;
use crate::base::error::Result;
use crate::base::grid::Lattice;
use crate::base::progress::Progress;
use crate::data::content::Content;
use crate::data::image::Image;
use crate::spec::filter::{Alpha, Stencil3};
use crate::spec::options::Tone;

pub struct Blurred {
    lattice: Lattice,
    /// A plane for each channel, before any clamping.
    planes: Vec<Vec<f64>>,
    rule: Alpha,
    is_isolated: bool,
}

impl Blurred {
    /// A region's window can hold a million taps. So a separable window goes along the rows and
    /// then down the columns, which is the same sum and lets a sample be hundreds of times larger.
    ///
    /// With `weights`, one for each pixel, the colours are weighted means and each pixel keeps its alpha.
    pub async fn new(
        source: &Content,
        stencil: &Stencil3,
        tone: Tone,
        lattice: Lattice,
        weights: &[f32],
        progress: Progress<'_>,
    ) -> Result<Self> {
        let [_, down, across] = stencil.radius;
        let radii = match stencil.is_separable_throughout() {
            true => [[0, 0, across], [0, down, 0]],
            false => [stencil.radius, [0; 3]],
        };
        let [first, second] = radii.map(|radius| Stencil3 { radius, ..stencil.clone() });
        let mut planes = Vec::new();
        if lattice.iter().all(|lines| !lines.is_empty()) {
            let mut first = Reference::new(source, &first, tone, progress).await?;
            first.weights = weights;
            // Weights are summed as an alpha, also where the image has none.
            let channels = if weights.is_empty() {
                source.channels()
            } else {
                source.channels().next_multiple_of(2)
            };
            for channel in 0..channels {
                let progress = progress.part(channel, channels);
                planes.push(if stencil.is_separable_throughout() {
                    let mut second = Reference::new(source, &second, tone, progress).await?;
                    let needed = second.needed(&lattice, progress).await?;
                    let between = &needed[needed.len() - 1];
                    let values = first.channel(channel, between, progress.part(0, 2)).await?;
                    second.steps(channel, values, &needed, progress.part(1, 2)).await?
                } else {
                    first.channel(channel, &lattice, progress).await?
                });
            }
        }
        Ok(Self { lattice, planes, rule: stencil.alpha(), is_isolated: !weights.is_empty() })
    }

    /// A pixel's values, if it is on the lattice: colour weighted by alpha, then any alpha. Both
    /// are clamped to what a pixel can hold.
    pub fn at(&self, source: &Image, [x, y]: [usize; 2]) -> Option<[f64; 4]> {
        let [_, rows, columns] = &self.lattice;
        let place =
            rows.binary_search(&y).ok()? * columns.len() + columns.binary_search(&x).ok()?;
        let colours = source.colours();
        let own = f64::from(source.rgba(y * source.width + x)[3]) / f64::from(source.top());
        let alpha = match self.planes.get(colours) {
            Some(alphas) if self.rule != Alpha::Kept => alphas[place],
            _ => own,
        };
        let mut values = [if self.is_isolated { own } else { alpha.clamp(0.0, 1.0) }; 4];
        for (value, plane) in values.iter_mut().zip(&self.planes[..colours]) {
            let weight = if self.rule == Alpha::Apart { 1.0 } else { alpha };
            *value *= if weight > 0.0 { (plane[place] / weight).clamp(0.0, 1.0) } else { 0.0 };
        }
        Some(values)
    }
}
