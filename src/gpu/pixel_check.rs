//! Tests the shaders that work on an image's pixels, before their output is trusted. They have no
//! fallbacks, so the CPU takes any job that needs a failed shader.

use super::bands::Bands;
use super::images::ImageJob;
use super::ops::Source;
use super::ops::view::{self, Scene};
use super::programs::Programs;
use super::runtime::Device;
use super::shader::Shader;
use crate::base::error::Result;
use crate::base::grid::Block;
use crate::base::progress::Progress;
use crate::data::content::Content;
use crate::data::image::{Image, Samples};
use crate::data::transparency::Transparency;
use crate::plan::Edit;
use crate::plan::edit::Effect as Layered;
use crate::plan::executor::Run;
use crate::plan::graph::{Graph, TileBudget};
use crate::reference::{self, noise};
use crate::spec::options::{Light, Options};
use crate::spec::region::{Effect, Region};
use crate::spec::shape::Shape;
use crate::spec::stencil::Stencil;
use crate::spec::view::View;

/// The side of a test image: more than a workgroup, and more than one square of a mask.
const SIDE: usize = 20;

/// The shaders around an edit's convolutions. Each shader's trial needs only the shaders before it.
pub fn shaders_for(edit: &Edit) -> Vec<Shader> {
    let has = |is_it: fn(&Layered) -> bool| edit.layers.iter().any(|layer| is_it(&layer.effect));
    let reads = has(|effect| !matches!(effect, Layered::Fill(..)));
    let isolates = has(
        |effect| matches!(effect, Layered::Convolve(it) if it.planes.is_some_and(|it| it.is_isolated)),
    );
    let needs = [
        (Shader::Mix, true),
        (Shader::Unpack, reads),
        (Shader::Fill, isolates || reads && has(|effect| matches!(effect, Layered::Fill(..)))),
        (Shader::Pixelate, has(|effect| matches!(effect, Layered::Pixelate(..)))),
    ];
    needs.into_iter().filter_map(|(shader, is_needed)| is_needed.then_some(shader)).collect()
}

/// Compiles and checks the shaders not seen before, and fails unless all are sound.
pub async fn require(
    device: &Device,
    programs: &Programs,
    shaders: &[Shader],
    progress: Progress<'_>,
) -> Result<()> {
    let is_right = async |shader| is_right(device, programs, shader, progress.silent()).await;
    programs.tuner.trust.require(device, shaders, progress, is_right).await
}

async fn is_right(
    device: &Device,
    programs: &Programs,
    shader: Shader,
    progress: Progress<'_>,
) -> Result<bool> {
    for (top, light) in [(255, Light::Stored), (u16::MAX, Light::Linear)] {
        let image = noisy_image(top)?;
        let bands = Bands::new(device, [SIDE; 2], top, usize::MAX)?;
        bands.write(device, &image, progress).await?;
        let (content, options) = (&Content::from(image), Options { light, ..trial(shader)? });
        let expected = reference::filter(content, &options, progress).await?;
        let (result, like) = (bands.blank(device), expected.as_image().expect("it is an image"));
        let is_close = |got: f64, expected: f64| (got - expected).abs() <= 1.01 / 255.0;
        let share = |content: &Content, index| content.get(index) / f64::from(top);

        let is_right = if shader == Shader::View {
            result.write(device, like, progress).await?;
            let view = &View { split: (SIDE / 2) as f64, ..View::new(SIDE, SIDE) };
            let scene = Scene { original: &bands, result: &result, profile: None, view };
            let drawn = view::draw_to_bytes(device, &scene, progress).await?;
            drawn.iter().enumerate().all(|(index, &level)| {
                let shown = if index / 4 % SIDE < SIDE / 2 { content } else { &expected };
                is_close(f64::from(level) / 255.0, share(shown, index))
            })
        } else {
            let edit = Edit::new(content, &Transparency::default(), &options, progress).await?;
            let budget = TileBudget {
                floats: [1 << 20; 2],
                planes_share_buffer: true,
                ordinary_halo: 0,
                concurrency: 1,
            };
            let graph =
                Graph::new(&edit, &[Block::whole(content.dims())], budget, progress).await?;
            let source =
                Source { device, bands: &bands, origin: [0; 3], context: edit.context, progress };
            let job = ImageJob {
                programs,
                source,
                target: &result,
                interactive: true,
                waits_for_best: false,
            };
            job.enqueue(&graph.tiles, &mut Run::default()).await?;
            let got = &result.read(device, like, progress).await?.into();
            (0..4 * SIDE * SIDE).all(|index| is_close(share(got, index), share(&expected, index)))
        };
        if !is_right {
            return Ok(false);
        }
    }
    Ok(true)
}

/// RGBA from a quarter of the top level up, since a faint alpha would magnify rounding. In 16 bits
/// the image is opaque, so that any algorithm is precise enough to blur it.
fn noisy_image(top: u16) -> Result<Image> {
    let levels = noise().take(4 * SIDE * SIDE).map(|it| (0.25 + 0.75 * it) * f64::from(top));
    let opaque = |(index, level)| if index % 4 == 3 { top } else { level as u16 };
    let samples = match top {
        255 => Samples::U8(levels.map(|level| level as u8).collect()),
        _ => Samples::U16(levels.enumerate().map(opaque).collect()),
    };
    Image::new(SIDE, SIDE, 4, samples)
}

/// An edit that shows any fault of this shader.
fn trial(shader: Shader) -> Result<Options> {
    let soft =
        |effect| Region::new(Shape::Ellipse([3.0, 4.0, 13.0, 9.0]), effect)?.with_feather(3.0);
    let fill = Region::new(Shape::Rectangle([8.0, 2.0, 5.0, 9.0]), Effect::Fill([200, 90, 10]))?;
    let blur = Stencil::manhattan(2)?;
    let regions = match shader {
        Shader::Mix => vec![soft(Effect::Fill([0, 60, 255]))?, fill],
        Shader::Fill => {
            let blurred = soft(Effect::Blur(Some(blur.clone())))?;
            vec![blurred.clone().for_background(), blurred, fill]
        }
        Shader::Pixelate => {
            vec![Region::new(Shape::Rectangle([0.0, 0.0, 20.0, 20.0]), Effect::Pixelate(Some(12)))?]
        }
        _ => Vec::new(),
    };
    Ok(Options { regions, ..blur.into() })
}
