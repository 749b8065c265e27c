//! Turns a TIFF's stored samples into grey or RGB pixels with straight alpha.

use std::sync::Arc;

use super::layout::Layout;
use crate::file::fault::Fault;
use crate::file::ifd::{Directory, tag};
use crate::file::samples::rescale;

/// The most, in 8-bit levels, that a lookup table's colour changes between neighbours.
const RAMP_STEP: u16 = 16;

#[derive(PartialEq)]
enum Model {
    Grey,
    InvertedGrey,
    Rgb,
    /// Holds the 8-bit colour of each index.
    Palette(Vec<[u16; 3]>),
    Cmyk,
    YCbCr(YCbCr),
}

/// The conversion of TIFF 6, sections 20 and 21.
#[derive(PartialEq)]
struct YCbCr {
    /// The shares of red, green and blue in luma.
    weights: [f32; 3],
    /// The stored levels of black and of white, and of no chroma and full chroma in blue and red.
    references: [f32; 6],
}

#[derive(Clone, Copy, PartialEq)]
enum Alpha {
    None,
    Straight,
    Premultiplied,
}

pub(super) struct Colour {
    model: Model,
    alpha: Alpha,
    /// Stored samples in a pixel: the model's, then alpha, then any others.
    samples: usize,
    stored_top: u16,
    /// The highest level of the result: 255 or 65535.
    top: u16,
}

impl Model {
    fn new(directory: &Directory, layout: &Layout) -> Result<Self, Fault> {
        let subsampled = directory.number(tag::COMPRESSION) != Some(7)
            && !directory.numbers(tag::CHROMA_SUBSAMPLING).eq([1, 1]);
        let usual = if layout.samples < 3 { 1 } else { 2 };
        Ok(match directory.number(tag::PHOTOMETRIC).unwrap_or(usual) {
            0 => Self::InvertedGrey,
            1 => Self::Grey,
            2 => Self::Rgb,
            3 => match palette(directory, layout)? {
                colours if is_ramp(&colours) => Self::Grey,
                colours => Self::Palette(colours),
            },
            5 => Self::Cmyk,
            6 if layout.samples == 1 => Self::Grey,
            6 if layout.bits == 8 && !subsampled => Self::YCbCr(YCbCr::new(directory)),
            6 => return Err(Fault::unsupported("subsampled or deep YCbCr colour")),
            8..=10 => return Err(Fault::unsupported("Lab colour")),
            32803 | 34892 => return Err(Fault::unsupported("camera raw data")),
            other => return Err(Fault::unsupported(format!("colour model {other}"))),
        })
    }

    fn samples(&self) -> usize {
        match self {
            Self::Grey | Self::InvertedGrey | Self::Palette(_) => 1,
            Self::Rgb | Self::YCbCr(_) => 3,
            Self::Cmyk => 4,
        }
    }
}

fn palette(directory: &Directory, layout: &Layout) -> Result<Vec<[u16; 3]>, Fault> {
    let count = 1 << layout.bits;
    let levels = directory.numbers(tag::PALETTE);
    if levels.len() != 3 * count {
        return Err(Fault::damaged("its palette is missing or of the wrong length"));
    }
    let levels: Vec<u16> = levels.map(|level| level as u16).collect();
    // Writers widen 8-bit colours by 256 or by 257, and some old ones not at all.
    let shift = if levels.iter().all(|&level| level < 256) { 0 } else { 8 };
    Ok((0..count)
        .map(|index| [0, 1, 2].map(|part| levels[part * count + index] >> shift))
        .collect())
}

/// Whether a palette is a lookup table, which only shows measured numbers in colour. Its colours then
/// change little from one number to the next.
fn is_ramp(colours: &[[u16; 3]]) -> bool {
    let are_near =
        |pair: &[[u16; 3]]| (0..3).all(|part| pair[0][part].abs_diff(pair[1][part]) <= RAMP_STEP);
    colours.len() == 256 && colours.windows(2).all(are_near) && colours[0] != colours[255]
}

/// A page's palette, for saving it with the page's own numbers.
pub fn lookup_table(page: &Directory, layout: &Layout) -> Option<Arc<[u16]>> {
    let levels = page.numbers(tag::PALETTE);
    let is_sound =
        layout.number.is_none() && layout.samples == 1 && levels.len() == 3 << layout.bits;
    (is_sound && page.number(tag::PHOTOMETRIC) == Some(3))
        .then(|| levels.map(|it| it as u16).collect())
}

impl Colour {
    pub fn new(directory: &Directory, layout: &Layout) -> Result<Self, Fault> {
        let model = Model::new(directory, layout)?;
        let Some(extra) = layout.samples.checked_sub(model.samples()) else {
            return Err(Fault::damaged("it has too few channels for its colour model"));
        };
        let alpha = match (extra, directory.number(tag::EXTRA_SAMPLES)) {
            (1.., Some(1)) => Alpha::Premultiplied,
            (1.., Some(2)) | (1, None) => Alpha::Straight,
            _ => Alpha::None,
        };
        let deep = layout.bits > 8 && !matches!(model, Model::Palette(_));
        let top = if deep { u16::MAX } else { 255 };
        Ok(Self { model, alpha, samples: layout.samples, stored_top: layout.top_level(), top })
    }

    pub fn is_deep(&self) -> bool {
        self.top > 255
    }

    pub fn is_palette(&self) -> bool {
        matches!(self.model, Model::Palette(_))
    }

    pub fn is_cmyk(&self) -> bool {
        self.model == Model::Cmyk
    }

    /// Channels in the result.
    pub fn channels(&self) -> usize {
        let grey = matches!(self.model, Model::Grey | Model::InvertedGrey);
        (if grey { 1 } else { 3 }) + usize::from(self.alpha != Alpha::None)
    }

    pub fn unused_samples(&self) -> usize {
        self.samples - self.model.samples() - usize::from(self.alpha != Alpha::None)
    }

    /// Replaces `pixels` with the channels of the pixels in `stored`.
    pub fn convert(&self, stored: &[u16], pixels: &mut Vec<u16>) {
        pixels.clear();
        if matches!(self.model, Model::Grey | Model::Rgb)
            && self.alpha != Alpha::Premultiplied
            && (self.channels(), self.top) == (self.samples, self.stored_top)
        {
            return pixels.extend_from_slice(stored);
        }
        let top = self.top;
        for pixel in stored.chunks_exact(self.samples) {
            let alpha = (self.alpha != Alpha::None).then(|| pixel[self.model.samples()]);
            let full =
                alpha.filter(|_| self.alpha == Alpha::Premultiplied).unwrap_or(self.stored_top);
            let level = |index: usize| rescale(pixel[index].min(full), full.max(1), top);
            match &self.model {
                Model::Grey => pixels.push(level(0)),
                Model::InvertedGrey => pixels.push(top - level(0)),
                Model::Rgb => pixels.extend([0, 1, 2].map(level)),
                Model::Palette(colours) => pixels.extend(colours[usize::from(pixel[0])]),
                Model::Cmyk => {
                    pixels.extend(
                        [0, 1, 2].map(|ink| rescale(top - level(ink), top, top - level(3))),
                    );
                }
                Model::YCbCr(coding) => pixels.extend(coding.to_rgb([0, 1, 2].map(level))),
            }
            pixels.extend(alpha.map(|alpha| rescale(alpha, self.stored_top, top)));
        }
    }
}

impl YCbCr {
    /// Full-range Rec. 601.
    const AS_IN_JPEG: Self = Self {
        weights: [0.299, 0.587, 0.114],
        references: [0.0, 255.0, 128.0, 255.0, 128.0, 255.0],
    };

    fn new(directory: &Directory) -> Self {
        fn reals<const N: usize>(directory: &Directory, tag: u16) -> Option<[f32; N]> {
            let reals: Vec<_> = directory.reals(tag).take(N).map(|real| real as f32).collect();
            // As in libtiff, a JPEG strip is converted as any JPEG is.
            reals.try_into().ok().filter(|_| directory.number(tag::COMPRESSION) != Some(7))
        }
        let weights = reals(directory, tag::LUMA_WEIGHTS).filter(|[_, green, _]| *green > 0.0);
        // Some writers give 0 for no chroma, as they would for RGB.
        let references = reals(directory, tag::REFERENCE_BLACK_WHITE)
            .filter(|all: &[f32; 6]| all.chunks(2).all(|pair| pair[0] < pair[1]) && all[2] > 0.0);
        Self {
            weights: weights.unwrap_or(Self::AS_IN_JPEG.weights),
            references: references.unwrap_or(Self::AS_IN_JPEG.references),
        }
    }

    fn to_rgb(&self, levels: [u16; 3]) -> [u16; 3] {
        let [luma, blue, red] = std::array::from_fn(|index| {
            let (zero, full) = (self.references[2 * index], self.references[2 * index + 1]);
            (f32::from(levels[index]) - zero) * if index == 0 { 255.0 } else { 127.0 }
                / (full - zero)
        });
        let [of_red, of_green, of_blue] = self.weights;
        let (red, blue) = (luma + (2.0 - 2.0 * of_red) * red, luma + (2.0 - 2.0 * of_blue) * blue);
        [red, (luma - of_red * red - of_blue * blue) / of_green, blue]
            .map(|level| (level + 0.5).clamp(0.0, 255.0) as u16)
    }
}
