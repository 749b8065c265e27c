//! Chooses the 256 colours of a GIF's frame. The `gif` crate's own choice may give the clear index to
//! opaque pixels too, and moves every colour when there is one too many.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use color_quant::NeuQuant;

/// A colour, or `None` where what lies beneath shows.
pub type Pixel = Option<[u8; 3]>;

/// The quantiser learns from about this many of a frame's pixels.
const SAMPLE_PIXELS: usize = 30_000;
/// A picture whose commonest colours cover less of it than this never had a palette, or has lost it.
const LEAST_KEPT_SHARE: f64 = 1.0 / 3.0;
/// The most of a frame's pixels that give up their colour for colours that have no near match.
const MOST_DISPLACED_SHARE: f64 = 0.01;

/// `None` if there are too many colours.
pub fn exact(pixels: &[Pixel]) -> Option<gif::Frame<'static>> {
    let mut seen = BTreeSet::new();
    if pixels.iter().any(|pixel| seen.insert(*pixel) && seen.len() > 256) {
        return None;
    }
    let colours: Vec<Pixel> = seen.into_iter().collect();
    let index = |pixel: &Pixel| colours.binary_search(pixel).unwrap_or_default() as u8;
    Some(indexed(&colours, pixels.iter().map(index).collect()))
}

/// The frame in fewer colours than it has.
pub fn reduced(pixels: &[Pixel]) -> gif::Frame<'static> {
    commonest(pixels).unwrap_or_else(|| quantised(pixels))
}

fn indexed(colours: &[Pixel], indices: Vec<u8>) -> gif::Frame<'static> {
    gif::Frame {
        buffer: indices.into(),
        palette: Some(colours.iter().flat_map(|colour| colour.unwrap_or_default()).collect()),
        transparent: colours.iter().position(Option::is_none).map(|index| index as u8),
        ..gif::Frame::default()
    }
}

/// Keeps the commonest colours exactly, so that an edit of one part leaves the rest as it was.
fn commonest(pixels: &[Pixel]) -> Option<gif::Frame<'static>> {
    let mut colours: Vec<[u8; 3]> = pixels.iter().flatten().copied().collect();
    let (shown, has_clear) = (colours.len(), colours.len() < pixels.len());
    colours.sort_unstable_by_key(|&[red, green, blue]| u32::from_be_bytes([0, red, green, blue]));
    let mut kept = Vec::from_iter(colours.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())));
    kept.sort_by_key(|&(_, count)| Reverse(count));
    let mut others = kept.split_off(kept.len().min(256 - usize::from(has_clear)));
    if (kept.iter().map(|it| it.1).sum::<usize>() as f64) < LEAST_KEPT_SHARE * shown as f64 {
        return None;
    }

    // The worst-served colours, such as a fill's, take the places of the rarest.
    let mut errors = Vec::from_iter(others.iter().map(|it| nearest(&kept, it.0).1));
    let (mut displaced, mut moved_out) = (0, Vec::new());
    let harm = |error: u32, pixels: usize| u64::from(error).pow(2) * pixels as u64;
    for place in (0..kept.len()).rev() {
        let (colour, count) = kept[place];
        let Some(worst) = (0..others.len()).max_by_key(|&it| harm(errors[it], others[it].1)) else {
            break;
        };
        let rest = kept.iter().filter(|it| it.0 != colour);
        let loss = rest.map(|it| distance(it.0, colour)).min().unwrap_or(0);
        let is_affordable =
            displaced == 0 || ((displaced + count) as f64) <= MOST_DISPLACED_SHARE * shown as f64;
        if is_affordable && harm(errors[worst], others[worst].1) > harm(loss, count) {
            (kept[place], displaced) = (others[worst], displaced + count);
            moved_out.push((colour, count));
            errors
                .iter_mut()
                .zip(&others)
                .for_each(|(error, it)| *error = distance(it.0, kept[place].0).min(*error));
        }
    }
    others.extend(moved_out);
    let indices = BTreeMap::from_iter(
        kept.iter().chain(&others).map(|it| (it.0, nearest(&kept, it.0).0 as u8)),
    );
    let palette = Vec::from_iter(kept.iter().map(|it| Some(it.0)).chain(has_clear.then_some(None)));
    let index = |pixel: &Pixel| pixel.map_or(kept.len() as u8, |colour| indices[&colour]);
    Some(indexed(&palette, pixels.iter().map(index).collect()))
}

/// The square of the distance.
fn distance(a: [u8; 3], b: [u8; 3]) -> u32 {
    (0..3).map(|part| u32::from(a[part].abs_diff(b[part])).pow(2)).sum()
}

/// The index of the nearest colour, and its [`distance`].
fn nearest(palette: &[([u8; 3], usize)], colour: [u8; 3]) -> (usize, u32) {
    let distances = palette.iter().map(|it| distance(it.0, colour));
    distances.enumerate().min_by_key(|it| it.1).unwrap_or_default()
}

fn quantised(pixels: &[Pixel]) -> gif::Frame<'static> {
    const CLEAR: u8 = 255;
    let opaque = |[red, green, blue]: [u8; 3]| [red, green, blue, 255];
    let mut shown: Vec<u8> = pixels.iter().flatten().copied().flat_map(opaque).collect();
    // The quantiser learns by repetition, so a few pixels are shown to it many times.
    shown = shown.repeat(SAMPLE_PIXELS.div_ceil(shown.len() / 4));
    let stride = (shown.len() / 4 / SAMPLE_PIXELS).clamp(1, 30);
    let quantiser = NeuQuant::new(stride as i32, CLEAR.into(), &shown);
    let index = |pixel: &Pixel| pixel.map_or(CLEAR, |it| quantiser.index_of(&opaque(it)) as u8);
    gif::Frame {
        buffer: pixels.iter().map(index).collect(),
        palette: Some([quantiser.color_map_rgb(), vec![0; 3]].concat()),
        transparent: pixels.contains(&None).then_some(CLEAR),
        ..gif::Frame::default()
    }
}
