//! Sentences for whatever hides less than its owner may think.

use super::edit::{Edit, Layer, reach_of};
use crate::base::error::Result;
use crate::base::grid::Block;
use crate::base::progress::{Meter, Progress};
use crate::data::image::Image;
use crate::data::transparency::Transparency;
use crate::mask::{Cover, Mask};
use crate::spec::options::Options;
use crate::spec::region::{Region, SizedEffect};
use crate::spec::stencil::Filter;

/// An effect of less strength leaves even small text readable.
const LEAST_STRENGTH: f64 = 0.5;

/// The warnings for an edit with regions.
pub async fn of(
    image: &Image,
    transparency: &Transparency,
    options: &Options,
    edit: &Edit,
    progress: Progress<'_>,
) -> Result<Vec<String>> {
    let (meter, picture) = (progress.silent_meter(), [image.width, image.height]);
    let background = options.regions.iter().position(|region| region.invert);
    let mut warnings = Vec::new();
    for (number, region) in options.regions.iter().enumerate() {
        let sides = region.bounds(picture);
        let has_effect = !region.invert || background == Some(number);
        let faults = [
            misplacement(region, sides, picture, &meter).await?,
            if has_effect { weakness(&region.sized_effect(picture)?) } else { None },
        ];
        let name = name([sides[0], sides[1]]);
        warnings.extend(faults.into_iter().flatten().map(|fault| format!("The {name} {fault}")));
    }
    // A graded blur is judged by its full size.
    let is_full_size = |layer: &&Layer| layer.mask.as_ref().is_some_and(|mask| mask.ramp[1] == 1.0);
    let layers: Vec<&Layer> = edit.layers.iter().filter(is_full_size).collect();
    for (number, later) in layers.iter().enumerate() {
        warnings.extend(uncovering(later, &layers[..number], &meter).await?);
    }
    if !edit.context.changes_every_pixel() && transparency.has_invisible_picture(image) {
        warnings.push(
            "The invisible pixels of this picture, those of alpha 0, still hold a picture, which \
             anyone can bring back. The option clearInvisible erases it."
                .into(),
        );
    }
    Ok(warnings)
}

fn name([left, top]: [f64; 2]) -> String {
    format!("region at ({}, {})", left as f32, top as f32)
}

async fn misplacement(
    region: &Region,
    sides @ [left, top, right, bottom]: [f64; 4],
    picture @ [width, height]: [usize; 2],
    meter: &Meter<'_>,
) -> Result<Option<String>> {
    let area = (right - left) * (bottom - top);
    if left.min(top) >= 0.0 && right.max(bottom) <= 1.0 && area > 0.0 && area < 1.0 {
        return Ok(Some(
            "lies within one pixel. Positions are pixels, not shares of the picture.".into(),
        ));
    }
    let mut shape = Mask::new(&[region], picture)?;
    shape.drop_feathers();
    if let Some(bounds) = reach_of(region, sides, picture) {
        for patch in shape.patches(bounds) {
            if shape.covers_any(&patch, |_, _| true) {
                return Ok(None);
            }
            meter.spend(patch.cost).await?;
        }
    }
    Ok(Some(match shape.peak() {
        Some(peak @ 1..) => format!("is too faint to hide: it reaches {peak} of 255."),
        _ => format!("covers no pixel of this {width}×{height} picture."),
    }))
}

fn weakness(effect: &SizedEffect) -> Option<String> {
    let reason = match effect {
        _ if effect.strength() >= LEAST_STRENGTH => return None,
        SizedEffect::Blur(stencil) if stencil.radius == [0; 3] => "nothing: its radius is 0",
        SizedEffect::Blur(stencil) if stencil.filter == Filter::Manhattan => {
            "little: the manhattan filter keeps a sharp copy of the picture"
        }
        SizedEffect::Blur(_) => "little: its blur keeps fine detail along one axis or both",
        _ => "nothing: its block is 1 pixel",
    };
    Some(format!("hides {reason}."))
}

/// A sentence if `later` lies over a stronger layer.
async fn uncovering(
    later: &Layer,
    earlier: &[&Layer],
    meter: &Meter<'_>,
) -> Result<Option<String>> {
    meter.spend(4.0 * earlier.len() as f64).await?;
    for stronger in earlier.iter().filter(|layer| layer.strength > later.strength) {
        if let Some(shared) = later.bounds.intersection(stronger.bounds)
            && let (Some(above), Some(below)) = (&later.mask, &stronger.mask)
            && overlap(above, below, shared, meter).await?
        {
            let hidden = match below.is_inverted {
                true => "the inverted background".into(),
                false => format!("the {}", name(stronger.corner)),
            };
            return Ok(Some(format!(
                "The {} is weaker than {hidden}, and uncovers a part of what that hid. The option \
                 overlap: \"strongest\" prevents this.",
                name(later.corner)
            )));
        }
    }
    Ok(None)
}

/// Whether two masks both cover most of some pixel in a box.
async fn overlap(first: &Mask, second: &Mask, block: Block, meter: &Meter<'_>) -> Result<bool> {
    for outer in first.patches(block) {
        meter.spend(outer.cost).await?;
        if matches!(outer.cover, Cover::None) {
            continue;
        }
        for inner in second.patches(outer.block) {
            if second.covers_any(&inner, |x, y| first.cover_in(&outer, x, y) >= 0.5) {
                return Ok(true);
            }
            meter.spend(inner.cost).await?;
        }
    }
    Ok(false)
}
