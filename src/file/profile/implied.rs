//! The profile that PNG's colour chunks stand for. As in browsers, `cICP` comes first, then an
//! embedded profile, then `sRGB`, and then `gAMA` with `cHRM`.

use moxcms::{
    Chromaticity, CicpColorPrimaries, ColorPrimaries, ColorProfile, DataColorSpace,
    LocalizableString, ProfileText, ToneReprCurve,
};

use crate::base::warning::{Warning, WarningCode};
use crate::data::image::Image;

/// The two HDR transfer curves, by their numbers in ITU-T H.273.
const PQ: u8 = 16;
const HLG: u8 = 18;
/// In cd/m²: white paper in an HDR picture, and the brightest that such a picture is taken to get.
const HDR_WHITE: f32 = 203.0;
const HDR_PEAK: f32 = 1000.0;

fn chunk<'a>(image: &'a Image, name: &[u8; 4]) -> Option<&'a [u8]> {
    let mut chunks = image.origin.colour_chunks.iter();
    chunks.find(|(other, _)| other == name).map(|(_, data)| &data[..])
}

/// `None` if the chunks mean sRGB, or the embedded profile comes before them.
pub fn profile(image: &Image, grey: bool) -> Option<ColorProfile> {
    let mut profile = match chunk(image, b"cICP") {
        Some([1, 13, 0, 1]) if image.profile.is_none() => return None,
        code_points => code_points.and_then(from_code_points).or_else(|| from_gamma(image))?,
    };
    profile.cicp = None;
    let name = LocalizableString::new("en".into(), "US".into(), "From PNG colour chunks".into());
    profile.description = Some(ProfileText::Localizable(vec![name]));
    if grey {
        profile.color_space = DataColorSpace::Gray;
        profile.gray_trc = profile.red_trc.take();
        (profile.green_trc, profile.blue_trc) = (None, None);
    }
    Some(profile)
}

/// Warns of what a profile cannot say.
pub fn warn_of_loss(image: &Image, warnings: &mut Vec<Warning>) {
    let Some(code_points) = chunk(image, b"cICP") else { return };
    if from_code_points(code_points).is_none() {
        warnings.push(
            WarningCode::ColorsChanged
                .with("Only PNG can hold this picture's colour space, so its colours may be off."),
        );
    } else if [PQ, HLG].contains(&code_points[1]) {
        warnings.push(WarningCode::ColorsChanged.with(
            "Only PNG can keep HDR, so the file has a colour profile for an ordinary screen.",
        ));
    }
}

fn from_code_points(chunk: &[u8]) -> Option<ColorProfile> {
    // These primaries have daylight's white. The last two numbers say RGB, over all levels.
    let &[primaries @ (1 | 5..=7 | 9 | 12 | 22), transfer, 0, 1] = chunk else { return None };
    let primaries = CicpColorPrimaries::try_from(primaries).ok()?;
    let mut profile = ColorProfile::new_srgb();
    profile.update_rgb_colorimetry(Chromaticity::D65.to_xyyb(), primaries.try_into().ok()?);
    let gamma = |gamma| ToneReprCurve::Parametric(vec![gamma]);
    let curve = match transfer {
        // Television's curves, as a screen shows them.
        1 | 6 | 14 | 15 => gamma(2.4),
        4 => gamma(2.2),
        5 => gamma(2.8),
        8 => gamma(1.0),
        13 => return Some(profile),
        PQ => tone_mapped(pq_light),
        HLG => tone_mapped(hlg_light),
        _ => return None,
    };
    set_curve(&mut profile, curve);
    Some(profile)
}

fn from_gamma(image: &Image) -> Option<ColorProfile> {
    if image.profile.is_some() || chunk(image, b"sRGB").is_some() {
        return None;
    }
    let numbers = |name| -> Option<Vec<f32>> {
        let (numbers, _) = chunk(image, name)?.as_chunks();
        Some(numbers.iter().map(|&number| u32::from_be_bytes(number) as f32 / 1e5).collect())
    };
    let gamma = numbers(b"gAMA").map(|numbers| numbers[0]).filter(|&gamma| gamma > 0.0)?;
    let mut profile = ColorProfile::new_srgb();
    match numbers(b"cHRM") {
        Some(numbers) => {
            let [white, red, green, blue] =
                [0, 2, 4, 6].map(|at| Chromaticity::new(numbers[at], numbers[at + 1]));
            profile.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
        }
        // Programs write a gamma of 1/2.2 for sRGB.
        None if (2.2 * gamma - 1.0).abs() < 0.05 => return None,
        None => {}
    }
    set_curve(&mut profile, ToneReprCurve::Parametric(vec![gamma.recip()]));
    Some(profile)
}

fn set_curve(profile: &mut ColorProfile, curve: ToneReprCurve) {
    (profile.red_trc, profile.green_trc) = (Some(curve.clone()), Some(curve.clone()));
    profile.blue_trc = Some(curve);
}

/// An HDR curve for an ordinary screen. As in Chromium, white paper gets half of the screen's light,
/// and what is brighter rolls off into the other half.
fn tone_mapped(light: fn(f32) -> f32) -> ToneReprCurve {
    let headroom = HDR_PEAK / HDR_WHITE - 1.0;
    let shown = |level: u16| match light(f32::from(level) / 1023.0) / HDR_WHITE {
        share @ ..1.0 => share / 2.0,
        share => 1.0 - (1.0 - (share - 1.0) / headroom).max(0.0).powf(headroom) / 2.0,
    };
    ToneReprCurve::Lut((0..1024).map(|level| (65_535.0 * shown(level)).round() as u16).collect())
}

/// In cd/m², by ITU-R BT.2100.
fn pq_light(level: f32) -> f32 {
    let root = level.powf(32.0 / 2523.0);
    let ratio = (root - 107.0 / 128.0).max(0.0) / (2413.0 / 128.0 - 2392.0 / 128.0 * root);
    10_000.0 * ratio.powf(8192.0 / 1305.0)
}

/// In cd/m² by ITU-R BT.2100, but with the screen's gamma applied to each channel apart.
fn hlg_light(level: f32) -> f32 {
    let scene = match level {
        ..0.5 => level * level / 3.0,
        _ => (((level - 0.559_910_7) / 0.178_832_77).exp() + 0.284_668_92) / 12.0,
    };
    HDR_PEAK * scene.powf(1.2)
}
