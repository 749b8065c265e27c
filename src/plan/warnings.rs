//! The warnings for regions that hide less than their owner may think.

use super::edit::{Edit, LAYER_COST, Layer, reach_of};
use crate::base::box_index::BoxIndex;
use crate::base::error::Result;
use crate::base::grid::Block;
use crate::base::progress::{Meter, Progress};
use crate::base::warning::{Warning, WarningCode};
use crate::data::image::Image;
use crate::data::transparency::Transparency;
use crate::mask::{Cover, Mask, Patch};
use crate::spec::filter::Filter;
use crate::spec::options::{Options, Overlap};
use crate::spec::region::{GRADES, LEAST_STRENGTH, Region, SizedEffect};

/// A picture can be made out when it shows through by this share.
const SHOWS_THROUGH: f64 = 0.05;

/// The warnings for an edit with regions.
pub async fn of(
    image: &Image,
    transparency: &Transparency,
    options: &Options,
    edit: &Edit,
    progress: Progress<'_>,
) -> Result<Vec<Warning>> {
    let (meter, picture) = (progress.silent_meter(), [image.width, image.height]);
    let background = options.regions.iter().position(|region| region.invert);
    let index = BoxIndex::new(edit.layers.iter().map(|layer| layer.bounds));
    let (mut warnings, mut weak) = (Vec::new(), Vec::<WeakRegions>::new());
    if options.regions.is_empty() {
        warnings.push(
            WarningCode::NothingHidden.with("The list of regions is empty, so nothing is hidden."),
        );
    }
    for (number, region) in options.regions.iter().enumerate() {
        meter.spend(LAYER_COST).await?;
        let sides = region.bounds(picture);
        let (corner, mut shape) = ([sides[0], sides[1]], Mask::new(&[region], picture)?);
        shape.drop_feathers();
        let bounds = match placement(region, &shape, sides, picture, &meter).await? {
            Ok(bounds) => bounds,
            // That nobody was found has its own warning.
            Err(_) if region.is_background => continue,
            Err(fault) => {
                let sentence = format!("The {} {fault}", name(corner));
                warnings.push(WarningCode::MisplacedRegion.with(sentence));
                continue;
            }
        };
        // Only the first inverted region's effect is used.
        if region.invert && background != Some(number) {
            continue;
        }
        let effect = &region.sized_effect(image)?;
        let Some(reason) = weakness(region, &shape, effect, picture) else { continue };
        if !region.invert {
            let needed = region.needed_strength(effect, picture);
            let is_above = |layer: &&Layer| {
                layer.is_fill() || options.overlap == Overlap::Strongest && layer.strength >= needed
            };
            let above = index.meeting([bounds]).into_iter().map(|it| &edit.layers[it]);
            if lies_under_any(&shape, bounds, above.filter(is_above), &meter).await? {
                continue;
            }
        }
        match weak.iter_mut().find(|group| group.reason == reason) {
            Some(group) => group.others += 1,
            None => weak.push(WeakRegions { reason, first_corner: corner, others: 0 }),
        }
    }
    warnings.extend(weak.iter().map(WeakRegions::warning));
    let mut masks = edit.layers.iter().filter_map(|layer| layer.mask.as_ref());
    if let Some(around) = masks.find(|mask| mask.is_inverted)
        && !hides_any(around, Block::whole(edit.context.shape), &meter).await?
    {
        let sentence = "The inverted regions hold the whole picture, so they hide nothing.";
        warnings.push(WarningCode::MisplacedRegion.with(sentence));
    }
    if options.overlap == Overlap::Later {
        warnings.extend(uncoverings(&edit.layers, &index, &meter).await?);
    }
    if !edit.context.changes_every_pixel() && transparency.has_invisible_picture(image) {
        warnings.push(WarningCode::InvisiblePicture.with(
            "The invisible pixels of this picture, those of alpha 0, still hold a picture, which \
             anyone can bring back. The option clearInvisible erases it.",
        ));
    }
    Ok(warnings)
}

fn name([left, top]: [f64; 2]) -> String {
    format!("region at ({}, {})", left as f32, top as f32)
}

/// The regions that are too weak for one reason. A crowd's faces share one warning.
struct WeakRegions {
    reason: String,
    first_corner: [f64; 2],
    others: usize,
}

impl WeakRegions {
    fn warning(&self) -> Warning {
        let others = match self.others {
            0 => String::new(),
            count => format!(" The same goes for {count} more."),
        };
        let sentence = format!("The {} {}.{others}", name(self.first_corner), self.reason);
        WarningCode::WeakEffect.with(sentence)
    }
}

/// The box of the pixels that a region changes, or else the end of a sentence on why it misses.
async fn placement(
    region: &Region,
    shape: &Mask,
    sides @ [left, top, right, bottom]: [f64; 4],
    picture @ [width, height]: [usize; 2],
    meter: &Meter<'_>,
) -> Result<std::result::Result<Block, String>> {
    let area = (right - left) * (bottom - top);
    if left.min(top) >= 0.0 && right.max(bottom) <= 1.0 && area > 0.0 && area < 1.0 {
        let fault = "lies within one pixel. Positions are pixels, not shares of the picture.";
        return Ok(Err(fault.into()));
    }
    Ok(match reach_of(region, sides, picture) {
        Some(bounds) if hides_any(shape, bounds, meter).await? => Ok(bounds),
        _ => Err(format!("covers no pixel of this {width}×{height} picture.")),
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

/// The end of a sentence on why a region is too weak to hide what it covers, if it is.
fn weakness(
    region: &Region,
    shape: &Mask,
    effect: &SizedEffect,
    picture: [usize; 2],
) -> Option<String> {
    if !region.invert
        && !region.graded
        && let Some(peak) = shape.peak()
        && f64::from(peak) < 255.0 * (1.0 - SHOWS_THROUGH)
    {
        return Some(format!("is too faint to hide: it reaches {peak} of 255"));
    }
    let strength = region.strength(effect, picture);
    let reason = match effect {
        _ if strength >= region.needed_strength(effect, picture) => return None,
        _ if strength >= LEAST_STRENGTH => {
            "little: its effect is too weak for its size, so what it covers may stay recognisable. \
             Left unset, the effect's size suits the region"
        }
        SizedEffect::Blur(stencil) if stencil.radius == [0; 3] => "nothing: its radius is 0",
        SizedEffect::Blur(stencil) if stencil.filter == Filter::Manhattan => {
            "little: the manhattan filter keeps a sharp copy of the picture"
        }
        SizedEffect::Blur(_) => "little: its blur keeps fine detail along one axis or both",
        SizedEffect::Pixelate(1) => "nothing: its block is 1 pixel",
        _ => "little: less than 2 pixels of its width or height are on the picture",
    };
    Some(format!("hides {reason}"))
}

/// Whether one of these layers covers all that `shape` covers within `bounds`.
async fn lies_under_any(
    shape: &Mask,
    bounds: Block,
    layers: impl Iterator<Item = &Layer>,
    meter: &Meter<'_>,
) -> Result<bool> {
    let shows = |_, above: f64| above < 1.0 - SHOWS_THROUGH;
    for above in layers.filter_map(|layer| layer.mask.as_deref()) {
        let open = above.patches(bounds).filter(|patch| !matches!(patch.cover, Cover::Full));
        if !has_pixel([shape, above], open, shows, meter).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A warning for each region that lies over a stronger one.
async fn uncoverings(
    layers: &[Layer],
    index: &BoxIndex,
    meter: &Meter<'_>,
) -> Result<Vec<Warning>> {
    let mut warnings = Vec::new();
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
                warnings.push(WarningCode::Uncovered.with(format!(
                    "The {} is weaker than {hidden}, and uncovers a part of what that hid. The \
                     option overlap: \"strongest\" prevents this.",
                    name(later.corner)
                )));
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
    let is_uncovered = |above: f64, below: f64| showing.contains(&above) && below >= 0.5;
    let hidden = below.patches(shared).filter(|patch| !matches!(patch.cover, Cover::None));
    has_pixel([above, below], hidden, is_uncovered, meter).await
}

/// Whether `first` covers a pixel, in these patches of `second`, at which their two covers pass a test.
async fn has_pixel(
    [first, second]: [&Mask; 2],
    patches: impl Iterator<Item = Patch>,
    passes: impl Fn(f64, f64) -> bool,
    meter: &Meter<'_>,
) -> Result<bool> {
    for outer in patches {
        meter.spend(outer.cost).await?;
        let is_found = |x, y, cover| passes(cover, second.cover_in(&outer, x, y));
        for inner in first.patches(outer.block) {
            if first.covers_any(&inner, is_found) {
                return Ok(true);
            }
            meter.spend(inner.cost + inner.block.cells() as f64).await?;
        }
    }
    Ok(false)
}
