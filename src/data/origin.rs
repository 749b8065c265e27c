//! The metadata that an image or an array keeps from its file, so that it can be saved in the same
//! way. None of the metadata is private.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub resolution: Option<Resolution>,
    /// The name and data of each PNG chunk, but for the ICC profile's, that says what the levels mean.
    pub colour_chunks: Vec<([u8; 4], Vec<u8>)>,
    pub coding: Coding,
    pub tiff: TiffOrigin,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TiffOrigin {
    pub is_uncompressed: bool,
    /// Whether the file's resolution was given in centimetres.
    pub is_metric: bool,
    /// For an array: whether its file asked for 0 to be shown as white.
    pub is_white_at_zero: bool,
    /// For an array of integers: whether they were signed, and the bytes of one.
    pub integers: Option<(bool, usize)>,
    pub calibration: Option<Calibration>,
}

/// The axes and units that a microscope's TIFF states, in the keys of the program that wrote it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub dialect: Dialect,
    pub entries: Vec<(String, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    ImageJ,
    Ome,
    Tifffile,
}

impl Origin {
    /// Changes the number of pixels per unit of length.
    pub fn change_density(&mut self, change: impl FnOnce([f64; 2]) -> [f64; 2]) {
        if let Some(resolution) = &mut self.resolution {
            resolution.density = change(resolution.density);
        }
        // Only ImageJ leaves the pixel size to the resolution. The others would state the old one.
        self.tiff.calibration.take_if(|it| it.dialect != Dialect::ImageJ);
    }

    /// Follows the image as its rows become its columns.
    pub fn transpose(&mut self) {
        self.change_density(|[across, down]| [down, across]);
        if let Coding::Jpeg(JpegCoding { steps, sampling }) = &mut self.coding {
            sampling.reverse();
            for table in steps.iter_mut() {
                *table = std::array::from_fn(|column| table.map(|row| row[column]));
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Resolution {
    /// Pixels per unit of length, across and down.
    pub density: [f64; 2],
    /// Whether that unit is an inch. If not, the unit is the calibration's, or only the pixels'
    /// shape is given.
    pub is_per_inch: bool,
}

impl Resolution {
    pub const INCHES_PER_METRE: f64 = 1.0 / 0.0254;
    pub const INCHES_PER_CENTIMETRE: f64 = Self::INCHES_PER_METRE / 100.0;

    /// Takes the pixels in a unit that is `inches` long, if its length is known. `None` if the numbers
    /// are not positive, or say only that pixels are square.
    pub fn new(density: [f64; 2], inches: Option<f64>) -> Option<Self> {
        let density = density.map(|pixels| pixels / inches.unwrap_or(1.0));
        let is_sound = density.iter().all(|pixels| pixels.is_finite() && *pixels > 0.0);
        (is_sound && (inches.is_some() || density[0] != density[1]))
            .then_some(Self { density, is_per_inch: inches.is_some() })
    }

    /// Whole numbers up to `most`: the pixels to a unit that is `inches` long, and `true`. Where the
    /// size is unknown or out of that range, they give only the pixels' shape, and come with `false`.
    pub fn in_whole_numbers(self, inches: f64, most: u32) -> ([u32; 2], bool) {
        let (most, [across, down]) = (f64::from(most), self.density);
        let fits =
            |scale: f64| [across, down].iter().all(|it| (1.0..=most).contains(&(it * scale)));
        let has_size = self.is_per_inch && fits(inches);
        let scale = if has_size { inches } else { most.min(60_000.0) / across.max(down) };
        (self.density.map(|pixels| (pixels * scale).round().max(1.0) as u32), has_size)
    }
}

/// How the file stored its pixels.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Coding {
    #[default]
    Plain,
    /// With a palette, or in fewer than 8 bits.
    Indexed,
    /// As a JPEG, or with about the loss of such a JPEG.
    Jpeg(JpegCoding),
    /// As a lossy WebP of about this quality.
    LossyWebp(u8),
}

#[cfg(bindings)]
impl Coding {
    pub fn is_lossy(&self) -> bool {
        matches!(self, Self::Jpeg(_) | Self::LossyWebp(_))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct JpegCoding {
    /// The rows of quantisation steps for luma, blue chroma and red chroma.
    pub steps: Box<[[[u8; 8]; 8]; 3]>,
    /// The samples of luma to one of chroma, across and down: 1, 2 or 4.
    pub sampling: [usize; 2],
}
