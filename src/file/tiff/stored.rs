//! Turns pictures and arrays into the numbers and the tags that a TIFF stores.

use std::borrow::Cow;

use tiff::tags::SampleFormat;

use super::ome;
use crate::base::error::{Result, require};
use crate::base::warning::Warning;
use crate::base::{limits, memory};
use crate::data::array::{Array, Values};
use crate::data::content::Content;
use crate::data::image::Image;
use crate::data::origin::{Calibration, Coding, Dialect, Origin};
use crate::file::measurement::{self, Curve};
use crate::file::saving::Saving;
use crate::file::{profile, samples};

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
    let mut stored = match frames[0] {
        Content::Image(image) => of_pictures(image, frames, saving, warnings)?,
        Content::Array(array) => of_array(array)?,
    };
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
    Ok(stored)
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

fn of_array(array: &Array) -> Result<Stored<'_>> {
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
    let pages = array.values.len() / (height * width * samples);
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
    let integers = if loses_line { None } else { as_integers(array, row)? };
    let (format, bits, bytes) = match (integers, tiff.integers) {
        (Some(bytes), Some((true, bits))) => (SampleFormat::Int, bits, bytes.into()),
        (Some(bytes), Some((false, bits))) => (SampleFormat::Uint, bits, bytes.into()),
        _ => {
            if measurement::curve_of(origin) == Some(Curve::Bent) {
                about.entries.retain(|(key, _)| key != "vunit");
            }
            about.forget_curve();
            let bytes = as_floats(array)?;
            (SampleFormat::IEEEFP, 8 * (bytes.len() / array.values.len()), bytes)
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

/// The array in its file's own integers, in rows of this length, if they hold each value.
fn as_integers(array: &Array, row: usize) -> Result<Option<Vec<u8>>> {
    let Some((is_signed, bits)) = array.origin.tiff.integers else { return Ok(None) };
    let span = 2_f64.powi(bits as i32);
    let range = if is_signed { -span / 2.0..span / 2.0 } else { 0.0..span };
    let curve = measurement::curve_of(&array.origin);
    let [offset, step] = if let Some(Curve::Line(line)) = curve { line } else { [0.0, 1.0] };
    // Floats would lose a bent curve, and no viewer would show them as colours.
    let may_round = curve == Some(Curve::Bent) || array.origin.tiff.is_of_levels;
    let (is_single, no_data) = (matches!(array.values, Values::F32(_)), array.origin.no_data);
    let integer = |value: f64| {
        if value.is_nan() {
            return no_data
                .filter(|it| range.contains(it) && it.fract() == 0.0)
                .map(|it| it as i64);
        }
        let number = (value - offset) / step;
        let nearest = (number + 0.5_f64.copysign(number)) as i64;
        let back = offset + step * nearest as f64;
        let is_exact = back == value || is_single && back as f32 == value as f32;
        let fits = range.contains(&(nearest as f64)) && Some(nearest as f64) != no_data;
        (fits && (is_exact || may_round && value.is_finite())).then_some(nearest)
    };
    let (mut packer, count) =
        (Packer::new(bits, row, array.values.len() / row)?, array.values.len());
    let packed =
        (0..count).try_for_each(|cell| integer(array.values.get(cell)).map(|it| packer.push(it)));
    Ok(packed.map(|()| packer.bytes))
}

fn as_floats(array: &Array) -> Result<Cow<'_, [u8]>> {
    let (no_data, count) = (array.origin.no_data.filter(|it| !it.is_nan()), array.values.len());
    // ImageJ reads 32-bit integers, and must be able to read what is made of them, while no
    // whole number is lost.
    let is_narrowed = array.origin.tiff.integers.is_some_and(|(_, bits)| bits == 32)
        && array.largest() <= f64::from(1 << f32::MANTISSA_DIGITS);
    macro_rules! marked {
        ($float:ty) => {{
            let marker = no_data.unwrap_or(f64::NAN) as $float;
            let number = |cell| match array.values.get(cell) as $float {
                value if value.is_nan() => marker,
                // A result must not pass for a cell without data.
                value if value == marker => {
                    if value < 0.0 {
                        value.next_up()
                    } else {
                        value.next_down()
                    }
                }
                value => value,
            };
            let bytes = (0..count).flat_map(|cell| number(cell).to_ne_bytes());
            memory::collect(count * size_of::<$float>(), bytes)?.into()
        }};
    }
    Ok(match (&array.values, no_data) {
        (Values::F32(all), None) => bytemuck::cast_slice(all).into(),
        (Values::F64(all), None) if !is_narrowed => bytemuck::cast_slice(all).into(),
        (Values::F64(_), _) if !is_narrowed => marked!(f64),
        _ => marked!(f32),
    })
}

/// Lays integers of any number of bits into rows, each of which begins with a new byte.
struct Packer {
    bytes: Vec<u8>,
    bits: usize,
    row: usize,
    /// The numbers in the row so far, and the bits of the last byte that are still free.
    column: usize,
    free: usize,
}

impl Packer {
    fn new(bits: usize, row: usize, rows: usize) -> Result<Self> {
        let bytes = memory::collect(
            (row as u64 * bits as u64).div_ceil(8) as usize * rows,
            std::iter::empty(),
        )?;
        Ok(Self { bytes, bits, row, column: 0, free: 0 })
    }

    #[inline]
    fn push(&mut self, number: i64) {
        match self.bits {
            8 => self.bytes.push(number as u8),
            16 => self.bytes.extend((number as u16).to_ne_bytes()),
            32 => self.bytes.extend((number as u32).to_ne_bytes()),
            64 => self.bytes.extend(number.to_ne_bytes()),
            _ => self.push_bits(number),
        }
    }

    fn push_bits(&mut self, number: i64) {
        let mut left = self.bits;
        while left > 0 {
            if self.free == 0 {
                self.bytes.push(0);
                self.free = 8;
            }
            let taken = left.min(self.free);
            (left, self.free) = (left - taken, self.free - taken);
            let part = (number >> left & ((1 << taken) - 1)) as u8;
            *self.bytes.last_mut().expect("one was pushed") |= part << self.free;
        }
        self.column = (self.column + 1) % self.row;
        if self.column == 0 {
            self.free = 0;
        }
    }
}
