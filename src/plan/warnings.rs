//! Sentences for whatever hides less than its owner may think.

use super::edit::{Edit, LAYER_COST, Layer, reach_of};
use crate::base::box_index::BoxIndex;
use crate::base::error::Result;
use crate::base::grid::Block;
use crate::base::progress::{Meter, Progress};
use crate::data::image::Image;
use crate::data::transparency::Transparency;
use crate::mask::{Cover, Mask};
use crate::spec::filter::Filter;
use crate::spec::options::{Options, Overlap};
use crate::spec::region::{GRADES, Region, SizedEffect};

/// An effect of less strength leaves even small text readable.
const LEAST_STRENGTH: f64 = 0.5;
/// A picture can be made out when it shows through by this share.
const SHOWS_THROUGH: f64 = 0.05;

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
        let mut fault = misplacement(region, sides, picture, &meter).await?;
        if fault.is_none() && (!region.invert || background == Some(number)) {
            fault = weakness(region, image)?;
        }
        warnings.extend(fault.map(|fault| format!("The {} {fault}", name([sides[0], sides[1]]))));
        meter.spend(LAYER_COST).await?;
    }
    let mut masks = edit.layers.iter().filter_map(|layer| layer.mask.as_ref());
    if let Some(around) = masks.find(|mask| mask.is_inverted)
        && !hides_any(around, Block::whole(edit.context.shape), &meter).await?
    {
        warnings.push("The inverted regions hold the whole picture, so they hide nothing.".into());
    }
    if options.overlap == Overlap::Later {
        warnings.extend(uncoverings(&edit.layers, &meter).await?);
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
    if let Some(peak @ 1..) = shape.peak().filter(|_| !region.invert && !region.graded)
        && f64::from(peak) < 255.0 * (1.0 - SHOWS_THROUGH)
    {
        return Ok(Some(format!("is too faint to hide: it reaches {peak} of 255.")));
    }
    Ok(match reach_of(region, sides, picture) {
        Some(bounds) if hides_any(&shape, bounds, meter).await? => None,
        _ => Some(format!("covers no pixel of this {width}×{height} picture.")),
    })
}

/// Whether a mask covers any pixel of a box.
async fn hides_any(mask: &Mask, block: Block, meter: &Meter<'_>) -> Result<bool> {
    for patch in mask.patches(block) {
        if mask.covers_any(&patch, |_, _, _| true) {
            return Ok(true);
        }
        meter.spend(patch.cost).await?;
    }
    Ok(false)
}

fn weakness(region: &Region, image: &Image) -> Result<Option<String>> {
    let (effect, picture) = (&region.sized_effect(image)?, [image.width, image.height]);
    let reason = match effect {
        _ if region.strength(effect, picture) >= LEAST_STRENGTH => return Ok(None),
        SizedEffect::Blur(stencil) if stencil.radius == [0; 3] => "nothing: its radius is 0",
        SizedEffect::Blur(stencil) if stencil.filter == Filter::Manhattan => {
            "little: the manhattan filter keeps a sharp copy of the picture"
        }
        SizedEffect::Blur(_) => "little: its blur keeps fine detail along one axis or both",
        SizedEffect::Pixelate(1) => "nothing: its block is 1 pixel",
        _ => "little: less than 2 pixels of its width or height are on the picture",
    };
    Ok(Some(format!("hides {reason}.")))
}

/// A sentence for each region that lies over a stronger one.
async fn uncoverings(layers: &[Layer], meter: &Meter<'_>) -> Result<Vec<String>> {
    let (index, mut warnings) = (BoxIndex::new(layers.iter().map(|it| it.bounds)), Vec::new());
    let mut strongest: f64 = 0.0;
    for (number, later) in layers.iter().enumerate() {
        strongest = strongest.max(later.strength);
        if later.strength == strongest {
            continue;
        }
        let met = index.meeting([later.bounds]);
        meter.spend(LAYER_COST + 100.0 * met.len() as f64).await?;
        for earlier in met.into_iter().take_while(|&it| it < number).map(|it| &layers[it]) {
            if earlier.strength > later.strength && uncovers(later, earlier, meter).await? {
                let hidden = match earlier.mask.as_ref().is_some_and(|mask| mask.is_inverted) {
                    true => "the inverted background".into(),
                    false => format!("the {}", name(earlier.corner)),
                };
                warnings.push(format!(
                    "The {} is weaker than {hidden}, and uncovers a part of what that hid. The \
                     option overlap: \"strongest\" prevents this.",
                    name(later.corner)
                ));
                break;
            }
        }
    }
    // Each size of a graded blur may have found the same.
    warnings.dedup();
    Ok(warnings)
}

/// Whether `later` shows on some pixel that `earlier` mostly covers.
async fn uncovers(later: &Layer, earlier: &Layer, meter: &Meter<'_>) -> Result<bool> {
    let (Some(above), Some(below), Some(shared)) =
        (&later.mask, &earlier.mask, later.bounds.intersection(earlier.bounds))
    else {
        return Ok(false);
    };
    // One size of a graded blur shows from the start of its ramp to the end of the next size's.
    let [low, high] = above.ramp;
    let next = GRADES.into_iter().find(|&grade| grade > high).unwrap_or(f64::INFINITY);
    let showing = low + SHOWS_THROUGH * (high - low)..next - SHOWS_THROUGH * high;
    for outer in below.patches(shared) {
        meter.spend(outer.cost).await?;
        if matches!(outer.cover, Cover::None) {
            continue;
        }
        let is_found =
            |x, y, cover| showing.contains(&cover) && below.cover_in(&outer, x, y) >= 0.5;
        for inner in above.patches(outer.block) {
            if above.covers_any(&inner, is_found) {
                return Ok(true);
            }
            meter.spend(inner.cost + inner.block.cells() as f64).await?;
        }
    }
    Ok(false)
}
