//! Turns pictures and arrays into the numbers and the tags that a TIFF stores.

use std::borrow::Cow;

use tiff::tags::SampleFormat;

use super::encoding::Encoding;
use super::ome;
use super::packer::Packer;
use crate::base::error::{Result, require};
use crate::base::limits;
use crate::base::warning::Warning;
use crate::data::array::Array;
use crate::data::content::Content;
use crate::data::image::Image;
use crate::data::origin::{Calibration, Coding, Dialect, Origin};
use crate::file::measurement::{self, Curve};
use crate::file::saving::Saving;
use crate::file::{profile, samples};

type Encoder<'a, 'e> = dyn FnMut(Encoding, usize) -> Result<Option<Cow<'a, [u8]>>> + 'e;

/// Equal pages that one description covers.
pub struct Stored<'a> {
    pub height: usize,
    pub width: usize,
    pub samples: usize,
    pub is_planar: bool,
    pub bits: usize,
    pub format: SampleFormat,
    /// The colour model, and the kind of each sample beyond the model's.
    pub colours: (u16, Vec<u16>),
    pub pages: usize,
    /// Every page's rows, in the machine's byte order.
    pub bytes: Cow<'a, [u8]>,
    pub is_compressed: bool,
    pub top_level: Option<u16>,
    pub profile: Option<Cow<'a, [u8]>>,
    pub about: Calibration,
    pub origin: &'a Origin,
}

/// Stores the first of these frames, and those after it that its description covers.
pub fn store<'a>(
    frames: &[&'a Content],
    saving: &Saving,
    warnings: &mut Vec<Warning>,
) -> Result<Stored<'a>> {
    match frames[0] {
        Content::Image(image) => of_pictures(image, frames, saving, warnings),
        Content::Array(array) => of_array(array, &mut |encoding, row| encoding.encode(array, row)),
    }
    .map(in_fitting_dialect)
}

/// Changes to a description that can hold the axes and the type.
pub fn in_fitting_dialect(mut stored: Stored) -> Stored {
    let about = &mut stored.about;
    let suits_dialect = match about.dialect {
        Dialect::ImageJ => {
            about.suits_imagej() && (stored.samples == 1 || stored.format == SampleFormat::Uint)
        }
        Dialect::Ome => ome::order_of(about).is_some(),
        _ => true,
    };
    if !suits_dialect {
        (about.dialect, about.is_named) = (Dialect::Tifffile, true);
    }
    if stored.format == SampleFormat::IEEEFP {
        about.entries.retain(|(key, _)| key != "SignificantBits");
    }
    stored
}

fn of_pictures<'a>(
    first: &'a Image,
    frames: &[&'a Content],
    saving: &Saving,
    warnings: &mut Vec<Warning>,
) -> Result<Stored<'a>> {
    let &Image { height, width, channels, ref origin, .. } = first;
    let is_planar = origin.tiff.is_planar && channels > 1;
    let (names, shape) = match (channels, is_planar) {
        (1, _) => ("YX", vec![height, width]),
        (_, true) => ("SYX", vec![channels, height, width]),
        _ => ("YXS", vec![height, width, channels]),
    };
    let mut about = origin.tiff.calibration.as_deref().cloned().unwrap_or_else(Calibration::plain);
    let are_alike = |pages: &&[&Content]| pages.iter().all(|it| it.is_like(frames[0]));
    let pages =
        match about.pages_like(names, &shape).and_then(|it| frames.get(..it)).filter(are_alike) {
            Some(pages) => {
                for (axis, name) in about.axes.char_indices().filter(|it| "YX".contains(it.1)) {
                    about.shape[axis] = if name == 'Y' { height } else { width };
                }
                pages
            }
            None => {
                about = about.of_part(names.into(), shape);
                &frames[..1]
            }
        };
    let images = Vec::from_iter(pages.iter().filter_map(|it| it.as_image()));

    let (top, bits) = own_depth(&images);
    let is_inverted = origin.tiff.is_white_at_zero && channels == 1;
    let bytes = if top == first.top() && !is_inverted && !is_planar && images.len() == 1 {
        Cow::Borrowed(first.bytes())
    } else {
        let planes = if is_planar { channels } else { 1 };
        let mut packer =
            Packer::new(bits, width * channels / planes, images.len() * planes * height)?;
        for (image, plane) in images.iter().flat_map(|it| (0..planes).map(move |plane| (it, plane)))
        {
            let numbers = measurement::stored_numbers(image, top).skip(plane).step_by(planes);
            numbers.for_each(|number| packer.push(number.into()));
        }
        packer.bytes.into()
    };
    let model = match first.colours() {
        3 => 2,
        _ if origin.tiff.lookup_table.is_some() => 3,
        _ => u16::from(!is_inverted),
    };
    Ok(Stored {
        height,
        width,
        samples: channels,
        is_planar,
        bits,
        format: SampleFormat::Uint,
        colours: (model, Vec::from_iter(first.has_alpha().then_some(2))),
        pages: images.len(),
        bytes,
        is_compressed: !(saving.keeps_quality && origin.tiff.is_uncompressed),
        top_level: Some(top)
            .filter(|&top| u32::from(top) + 1 != 1 << bits)
            .or(origin.tiff.top_level.filter(|_| origin.maxval == Some(top))),
        profile: profile::for_output(first, samples::is_grey(first), warnings),
        about,
        origin,
    })
}

/// The top level and the bits in which pictures are saved.
fn own_depth(images: &[&Image]) -> (u16, usize) {
    let first = images[0];
    let (top, full) = (first.top(), if first.top() == 255 { 8 } else { 16 });
    let is_exact = |own: u16| {
        let is_a_level = |&level: &u8| (u16::from(level) * own).is_multiple_of(top);
        top == 255 && images.iter().all(|image| image.bytes().iter().all(is_a_level))
    };
    match (first.origin.maxval.filter(|&own| own < top), first.origin.tiff.integers) {
        // A scan of few levels stays so only while that loses nothing.
        (Some(own), _) if first.origin.coding == Coding::Indexed && !is_exact(own) => (top, full),
        (Some(own), Some((_, bits))) => (own, bits),
        // A PNM's measurements keep their numbers.
        (Some(own), None) if !first.has_alpha() && first.maxval().is_some() => (own, full),
        _ => (top, full),
    }
}

/// Stores an array in the first encoding for which `encode` gives bytes. That gets the length of a row too.
pub fn of_array<'a>(array: &'a Array, encode: &mut Encoder<'a, '_>) -> Result<Stored<'a>> {
    let (origin, shape, names) = (&array.origin, &array.shape, array.axes());
    let (tiff, count) = (&origin.tiff, shape.len());
    require!(count > 1, "An array of one axis can be saved as npy, but not as tiff.");
    // As in tifffile, axes of one cell at the end are no part of a page.
    let last = (2..count)
        .rev()
        .find(|&axis| shape[axis] > 1 || names.as_bytes()[axis] == b'X')
        .unwrap_or(1);
    let holds_samples = |axis: usize| {
        let is_channel = axis == last && names[..=last].ends_with("YXC");
        (&names[axis..=axis] == "S" || is_channel) && (2..=u16::MAX.into()).contains(&shape[axis])
    };
    let (samples, is_planar, plane) = match shape[..=last] {
        [.., height, width, samples] if holds_samples(last) => (samples, false, [height, width]),
        [.., samples, height, width] if holds_samples(last - 2) => (samples, true, [height, width]),
        _ => (1, false, [shape[last - 1], shape[last]]),
    };
    let [height, width] = plane;
    let pages = shape.iter().product::<usize>() / (height * width * samples);
    require!(
        pages as u64 <= limits::FRAMES,
        "The array would have {pages} pages as a TIFF, and the limit is {}. Save it as npy.",
        limits::FRAMES
    );

    let mut about = tiff.calibration.as_deref().cloned().unwrap_or_else(Calibration::plain);
    if (&about.axes, &about.shape) != (&names, shape) {
        about.is_named |= array.axes.is_some() && !names.contains('Q');
        about = about.of_part(names, shape.clone());
        // Without a description, a stack would open as pages.
        if about.dialect == Dialect::Plain && (pages > 1 || samples > 1) {
            about.dialect = Dialect::Tifffile;
        }
    } else if about.dialect == Dialect::Plain
        && pages > 1
        && (about.is_named || about.axes.starts_with('S'))
    {
        (about.dialect, about.is_named) = (Dialect::Tifffile, true);
    }

    let row = width * if is_planar { 1 } else { samples };
    // Only ImageJ's description gives the line that turns integers into values.
    let loses_line =
        matches!(measurement::curve_of(origin), Some(Curve::Line(_))) && !about.suits_imagej();
    let mut encodings = Encoding::all_for(array)
        .filter(|it| !(loses_line && matches!(it, Encoding::Integers { .. })));
    let attempt =
        |encoding| encode(encoding, row).map(|bytes| Some(encoding).zip(bytes)).transpose();
    let (encoding, bytes) = encodings.find_map(attempt).expect("the last holds every value")?;
    let (format, bits) = match encoding {
        Encoding::Integers { is_signed: true, bits } => (SampleFormat::Int, bits),
        Encoding::Integers { bits, .. } => (SampleFormat::Uint, bits),
        floats => {
            if measurement::curve_of(origin) == Some(Curve::Bent) {
                about.entries.retain(|(key, _)| key != "vunit");
            }
            about.forget_curve();
            (SampleFormat::IEEEFP, if floats == Encoding::Float32 { 32 } else { 64 })
        }
    };
    let are_integers = format != SampleFormat::IEEEFP;
    let (model, mut extras) = match &tiff.colours {
        Some((model @ (2 | 5), extras)) if samples >= if *model == 2 { 3 } else { 4 } => {
            (*model, extras.clone())
        }
        _ if samples == 1 && are_integers && tiff.lookup_table.is_some() => (3, Vec::new()),
        Some((1, extras)) => (u16::from(!tiff.is_white_at_zero), extras.clone()),
        _ => (u16::from(!tiff.is_white_at_zero), Vec::new()),
    };
    extras.resize(samples - [1, 1, 3, 1, 1, 4][usize::from(model)], 0);
    Ok(Stored {
        height,
        width,
        samples,
        is_planar,
        bits,
        format,
        colours: (model, extras),
        pages,
        bytes,
        // ImageJ expects a stack's pages one after another, uncompressed.
        is_compressed: false,
        top_level: tiff.top_level.filter(|_| are_integers),
        profile: tiff.profile.as_deref().filter(|_| model == 2 || samples == 1).map(Cow::from),
        about,
        origin,
    })
}
