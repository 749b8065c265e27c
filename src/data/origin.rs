//! The metadata that an image or an array keeps from its file, so that it can be saved in the same
//! way. Of the metadata, only the names of channels can be private.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub resolution: Option<Resolution>,
    /// The name and data of each PNG chunk, but for the ICC profile's, that says what the levels mean.
    pub colour_chunks: Vec<([u8; 4], Vec<u8>)>,
    pub coding: Coding,
    /// For an image: the file's own top level, from which reading stretched the levels.
    pub maxval: Option<u16>,
    /// The number that marks a cell without data in the file. An array has NaN there.
    pub no_data: Option<f64>,
    pub tiff: TiffOrigin,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TiffOrigin {
    pub is_uncompressed: bool,
    /// Whether the file's resolution was given in centimetres.
    pub is_metric: bool,
    /// Whether the file asked for 0 to be shown as white. An image's levels are turned round meanwhile.
    pub is_white_at_zero: bool,
    /// Whether each of a pixel's samples had a plane of its own.
    pub is_planar: bool,
    /// If the file held integers: whether they were signed, and the bits of one.
    pub integers: Option<(bool, usize)>,
    /// The value of the tag `MaxSampleValue`.
    pub top_level: Option<u16>,
    /// The colour that each number is shown in: all reds, then all greens, then all blues.
    pub lookup_table: Option<Arc<[u16]>>,
    /// For an array: the EXIF orientation, which is kept and not applied.
    pub orientation: Option<u16>,
    /// For an array: the file's colour model, if it had one of several samples, and the kind of each
    /// further sample.
    pub colours: Option<(u16, Vec<u16>)>,
    /// For an array of one sample or of RGB: its ICC profile.
    pub profile: Option<Arc<[u8]>>,
    /// For an array: whether it is a picture's levels, which are rounded when they are saved.
    pub is_of_levels: bool,
    /// GDAL's scale, offset and unit: each one's role, band and value.
    pub band_items: Vec<(String, usize, String)>,
    pub calibration: Option<Arc<Calibration>>,
}

/// Keys and their values.
pub type Entries = Vec<(String, String)>;

/// The axes and units that a microscope's TIFF states, in the keys of the program that wrote it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub dialect: Dialect,
    /// The shape of the whole stack, and a letter for each of its axes.
    pub shape: Vec<usize>,
    pub axes: String,
    /// Whether the file gave those letters.
    pub is_named: bool,
    pub entries: Entries,
    /// OME's name, colour and wavelengths for each channel.
    pub channels: Vec<Entries>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    /// No description at all.
    Plain,
    ImageJ,
    Ome,
    Tifffile,
}

impl Calibration {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.entries.iter().find(|(own, _)| own == key).map(|(_, value)| &value[..])
    }
}

impl Origin {
    /// Changes the number of pixels per unit of length.
    pub fn change_density(&mut self, change: impl Fn([f64; 2]) -> [f64; 2]) {
        if let Some(resolution) = &mut self.resolution {
            resolution.density = change(resolution.density);
        }
        // Only ImageJ leaves the pixel size to the resolution.
        let Some(entries) = self.tiff.calibration.as_mut().map(|it| &mut Arc::make_mut(it).entries)
        else {
            return;
        };
        let keys = ["PhysicalSizeX", "PhysicalSizeY"];
        let size = |key| entries.iter().find(|it| it.0 == key)?.1.parse::<f64>().ok();
        let sizes = size(keys[0]).zip(size(keys[1]));
        entries.retain(|(key, value)| !keys.contains(&&key[..]) && !value.starts_with('['));
        if let Some((across, down)) = sizes {
            let sizes =
                change([across.recip(), down.recip()]).map(|it| (it.recip() as f32).to_string());
            entries.extend(keys.map(String::from).into_iter().zip(sizes));
        }
    }

    /// Drops the names of channels. People type them, so they can name what is being hidden.
    pub fn forget_names(&mut self) {
        if let Some(calibration) = &mut self.tiff.calibration {
            Arc::make_mut(calibration).channels.clear();
        }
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
