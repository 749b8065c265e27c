//! ICC profiles: which are kept, and how their colours are shown. `moxcms`, the colour library
//! of the `image` crate, reads them.

mod implied;
pub(super) mod rebuild;

use std::borrow::Cow;
use std::sync::Arc;

use moxcms::{ColorProfile, DataColorSpace, Matrix3f, ToneReprCurve, Vector3f};

use self::rebuild::{Rebuilt, rebuild};
use super::fault::{Fault, field};
use super::notes::{self, Notes};
use super::samples::lookup_colours;
use crate::base::limits;
use crate::base::warning::{Warning, WarningCode};
use crate::data::image::{self, Image};

const IDENTITY: [[f32; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// The sRGB profiles in circulation round their primaries differently, by up to this much.
const MATRIX_SLACK: f32 = 0.002;
/// Where a profile's count of tags lies. Their names, offsets and lengths follow it.
const TAG_TABLE: usize = 128;
const SHOWN_TAGS: [&[u8]; 7] = [b"rXYZ", b"gXYZ", b"bXYZ", b"rTRC", b"gTRC", b"bTRC", b"kTRC"];

/// Takes an image's stored levels to linear sRGB, for display.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ToSrgb {
    /// Linear light for each 8-bit level: 256 values for red, then green, then blue.
    pub curves: Vec<f32>,
    /// Rows of the matrix from the profile's linear RGB to linear sRGB.
    pub matrix: [[f32; 3]; 3],
}

/// How to show `image`, or `None` if its levels are to be shown as sRGB.
pub(crate) fn to_srgb(image: &Image) -> Option<ToSrgb> {
    if let Some(colours) = lookup_colours(image) {
        let curves = (0..3).flat_map(|part| colours.map(|colour| light_of(colour[part].into())));
        return Some(ToSrgb { curves: curves.collect(), matrix: IDENTITY });
    }
    let profile = implied::profile(image, false).or_else(|| parse(image.profile.as_ref()?))?;
    ToSrgb::new(&profile).filter(|transform| !transform.is_srgb())
}

/// The levels that look most like an sRGB colour in `image`. A palette of false colours is left out
/// of account, since the image's levels are its numbers.
pub(crate) fn stored_colour(image: &Image, srgb: [u8; 3]) -> [u8; 3] {
    let Some(shown) = to_srgb(image).filter(|_| lookup_colours(image).is_none()) else {
        return srgb;
    };
    let wanted = Vector3f { v: srgb.map(|level| light_of(level.into())) };
    let lights = Matrix3f { v: shown.matrix }.inverse().mul_vector(wanted).v;
    std::array::from_fn(|part| {
        let miss = |level: u8| (shown.curves[256 * part + usize::from(level)] - lights[part]).abs();
        (0..=255).fold(0, |best, level| if miss(level) < miss(best) { level } else { best })
    })
}

impl ToSrgb {
    /// `None` unless the profile is made of tone curves and a matrix.
    fn new(profile: &ColorProfile) -> Option<Self> {
        let (curves, matrix) = match (profile.color_space, profile.pcs) {
            (DataColorSpace::Gray, DataColorSpace::Xyz) => ([&profile.gray_trc; 3], IDENTITY),
            (DataColorSpace::Rgb, DataColorSpace::Xyz) => (
                [&profile.red_trc, &profile.green_trc, &profile.blue_trc],
                profile.transform_matrix(&ColorProfile::new_srgb()).to_f32().v,
            ),
            _ => return None,
        };
        let curves: Option<Vec<_>> = curves.iter().map(|curve| tabulate(curve.as_ref()?)).collect();
        let curves = curves?.concat();
        let finite = curves.iter().chain(matrix.as_flattened()).all(|value| value.is_finite());
        let has_primaries = matrix.iter().all(|row| row.iter().any(|&value| value > 0.0));
        (finite && has_primaries).then_some(Self { curves, matrix })
    }

    /// Whether the primaries are sRGB's, and each curve is within half a level of sRGB's.
    fn is_srgb(&self) -> bool {
        let mut entries = self.matrix.as_flattened().iter().zip(IDENTITY.as_flattened());
        entries.all(|(entry, unit)| (entry - unit).abs() <= MATRIX_SLACK)
            && self.curves.iter().enumerate().all(|(index, light)| {
                let level = (index % 256) as f32;
                (light_of(level - 0.5)..=light_of(level + 0.5)).contains(light)
            })
    }
}

/// The linear light of an 8-bit level of sRGB.
fn light_of(level: f32) -> f32 {
    image::light_of(f64::from(level) / 255.0) as f32
}

/// Parses the tone curves and primaries of a rebuilt profile. moxcms would reject the whole of it for a
/// lookup table that it does not know.
fn parse(profile: &[u8]) -> Option<ColorProfile> {
    let count = u32::from_be_bytes(field(profile, TAG_TABLE).ok()?) as usize;
    let mut pruned = profile.to_vec();
    for entry in pruned[TAG_TABLE + 4..].as_chunks_mut::<12>().0.iter_mut().take(count) {
        if !SHOWN_TAGS.contains(&&entry[..4]) {
            entry.fill(0);
        }
    }
    ColorProfile::new_from_slice(&pruned).ok()
}

/// The linear light of each 8-bit level.
fn tabulate(curve: &ToneReprCurve) -> Option<Vec<f32>> {
    let evaluator = curve.make_linear_evaluator().ok()?;
    // A parametric curve gives NaN where its base is negative, which `max` turns into black.
    let light = |level: u8| evaluator.evaluate_value(f32::from(level) / 255.0).max(0.0);
    Some((0..=255).map(|level| light(level).min(1.0)).collect())
}

fn describes(profile: &[u8], grey: bool) -> bool {
    profile.get(16..20) == Some(if grey { b"GRAY" } else { b"RGB " })
}

/// The profiles that one file holds. Its pages often have the same, which is then rebuilt once and shared.
#[derive(Default)]
pub(super) struct Profiles {
    /// The last profile as it was found, whether it was for grey pixels, and what became of it.
    last: (Vec<u8>, bool, Option<Arc<[u8]>>),
    bytes_read: u64,
}

impl Profiles {
    /// The profile with nothing but its colours, or `None` if it is of no use.
    pub fn vet(
        &mut self,
        found: &[u8],
        is_grey: bool,
        notes: &mut Notes,
    ) -> Result<Option<Arc<[u8]>>, Fault> {
        if (&self.last.0[..], self.last.1) != (found, is_grey) {
            self.bytes_read += found.len() as u64;
            if self.bytes_read > limits::DATA_BYTES {
                return Err(Fault::unsupported("more than 1 GiB of colour profiles"));
            }
            self.last = (found.into(), is_grey, vetted(found, is_grey, notes));
        }
        Ok(self.last.2.clone())
    }
}

fn vetted(found: &[u8], is_grey: bool, notes: &mut Notes) -> Option<Arc<[u8]>> {
    let mut warn = |sentence| notes.warn(WarningCode::ColorsChanged.with(sentence));
    let Some(Rebuilt { profile, had_more }) = rebuild(found) else {
        warn("The colour profile is damaged, so it was dropped.");
        return None;
    };
    if !describes(&profile, is_grey) {
        warn("The colour profile is for another colour model than the pixels, so it was dropped.");
        return None;
    }
    if parse(&profile).and_then(|parsed| ToSrgb::new(&parsed)).is_none() {
        warn(
            "The colour profile cannot be applied to the preview, whose colours may be off. It is kept in the saved file.",
        );
    }
    if had_more {
        notes.remove(notes::PROFILE_EXTRAS);
    }
    Some(profile.into())
}

/// The profile for a file that cannot hold PNG's colour chunks, and stores grey, or else RGB.
pub(super) fn for_output<'a>(
    image: &'a Image,
    grey: bool,
    warnings: &mut Vec<Warning>,
) -> Option<Cow<'a, [u8]>> {
    implied::warn_of_loss(image, warnings);
    let implied = implied::profile(image, grey).and_then(|profile| profile.encode().ok());
    implied.map(Cow::Owned).or_else(|| embedded(image, grey, warnings).map(Cow::Borrowed))
}

/// The image's own profile, if it suits pixels that are stored as grey, or else as RGB.
pub(super) fn embedded<'a>(
    image: &'a Image,
    grey: bool,
    warnings: &mut Vec<Warning>,
) -> Option<&'a [u8]> {
    let profile = image.profile.as_deref()?;
    if describes(profile, grey) {
        return Some(profile);
    }
    let model = if grey { "grey" } else { "RGB" };
    warnings.push(
        WarningCode::ColorsChanged
            .with(format!("The colour profile was dropped, since it is not for {model} pixels.")),
    );
    None
}

/// Warns if the image has a colour space of its own, which `format` cannot hold.
pub(super) fn warn_of_loss(image: &Image, format: &str, warnings: &mut Vec<Warning>) {
    if image.profile.is_some() || implied::profile(image, false).is_some() {
        warnings.push(
            WarningCode::ColorsChanged
                .with(format!("{format} cannot hold a colour profile, so it was dropped.")),
        );
    }
}
