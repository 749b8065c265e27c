//! What a reader learns of a file beside its pixels.

use super::ifd::{Directory, tag};
use super::source::Source;
use crate::base::warning::{Warning, WarningCode, add_new};
use crate::data::origin::{Origin, Resolution};

pub(super) const EXIF: &str = "EXIF data";
pub(super) const GPS: &str = "GPS location";
pub(super) const XMP: &str = "XMP data";
pub(super) const IPTC: &str = "IPTC data";
pub(super) const THUMBNAIL: &str = "embedded thumbnail";
pub(super) const COMMENTS: &str = "comments";
pub(super) const CREDENTIALS: &str = "content credentials";
/// Such as a depth map, an HDR gain map or a motion photo's video.
pub(super) const ATTACHMENTS: &str = "attached pictures or video";
pub(super) const MAP_POSITION: &str = "geographic position (GeoTIFF)";
/// Such as a display's serial number.
pub(super) const PROFILE_EXTRAS: &str = "other data in the colour profile";
/// Whatever else a file holds, such as the time of its last change or a program's own data.
pub(super) const OTHER: &str = "other metadata";

#[derive(Debug, Default)]
pub(super) struct Notes {
    pub removed: Vec<&'static str>,
    pub warnings: Vec<Warning>,
    /// The EXIF orientation, from 1 to 8, if the file has one.
    pub orientation: Option<u64>,
    pub origin: Origin,
    /// An animation's number of frames, or 0.
    pub frames: u64,
    /// How often it plays. 0 is for ever.
    pub plays: u32,
    /// Whether the file ends inside one of its later frames.
    pub ends_early: bool,
}

impl Notes {
    pub fn remove(&mut self, kind: &'static str) {
        if !self.removed.contains(&kind) {
            self.removed.push(kind);
        }
    }

    /// Takes in an EXIF block. One that is damaged is only dropped.
    pub fn exif(&mut self, block: &[u8]) {
        self.remove(EXIF);
        if let Ok(directory) =
            Directory::first(Source::Memory(block.strip_prefix(b"Exif\0\0").unwrap_or(block)))
        {
            self.tags(&directory);
            if directory.next().is_some() {
                self.remove(THUMBNAIL);
            }
        }
    }

    /// Takes in the first directory of a TIFF file or an EXIF block.
    pub fn tags(&mut self, directory: &Directory) {
        self.orientation = self.orientation.or(directory.number(tag::ORIENTATION));
        // A size in the picture's own header comes before this one, but a mere shape does not.
        if !self.origin.resolution.is_some_and(|own| own.is_per_inch) {
            self.origin.resolution = resolution(directory).or(self.origin.resolution);
        }
        for (tags, kind) in [
            (&[tag::EXIF, tag::MAKE, tag::MODEL, tag::DATE, tag::ARTIST][..], EXIF),
            (&[tag::IPTC, tag::PHOTOSHOP], IPTC),
            (&[tag::DESCRIPTION], COMMENTS),
            (&[tag::SUBDIRECTORIES], THUMBNAIL),
            (&tag::GEOTIFF, MAP_POSITION),
        ] {
            if tags.iter().any(|&tag| directory.has(tag)) {
                self.remove(kind);
            }
        }
        // Cameras write a GPS directory even when they had no fix.
        if directory.child(tag::GPS).is_some_and(|gps| gps.has(tag::GPS_LATITUDE)) {
            self.remove(GPS);
        }
        if let Some(packet) = directory.bytes(tag::XMP) {
            self.xmp(packet);
        }
    }

    pub fn xmp(&mut self, packet: &[u8]) {
        self.remove(XMP);
        for (property, kind) in [(&b"GPSLatitude"[..], GPS), (b"xmp:Thumbnails", THUMBNAIL)] {
            if packet.windows(property.len()).any(|part| part == property) {
                self.remove(kind);
            }
        }
    }

    /// Takes in the bytes that follow the picture's end. A little padding is usual.
    pub fn trailer(&mut self, bytes: &[u8]) {
        match bytes.iter().filter(|&&byte| byte != 0 && byte != 0xff).take(1025).count() {
            0..=16 => {}
            17..=1024 => self.remove(OTHER),
            _ => self.remove(ATTACHMENTS),
        }
    }

    /// Adds a warning once, however often the file gives cause.
    pub fn warn(&mut self, warning: Warning) {
        add_new(&mut self.warnings, [warning]);
    }

    pub fn animation(&mut self, frames: u64, plays: u32) {
        if frames > 1 {
            (self.frames, self.plays) = (frames, plays);
        }
    }

    pub fn several_pictures(&mut self) {
        self.remove(ATTACHMENTS);
        self.warn(
            WarningCode::FirstFrameOnly
                .with("The file holds several pictures; only the first is used."),
        );
    }

    pub fn pages(&mut self) {
        self.warn(
            WarningCode::FirstFrameOnly.with("The file has several pages; only the first is used."),
        );
    }

    pub fn cmyk(&mut self) {
        self.warn(
            WarningCode::ColorsChanged.with("The file has no print profile that says what its CMYK inks look like, so they may look brighter in RGB."),
        );
    }
}

fn resolution(directory: &Directory) -> Option<Resolution> {
    let inches = match directory.number(tag::RESOLUTION_UNIT) {
        None | Some(2) => Some(1.0),
        Some(3) => Some(Resolution::INCHES_PER_CENTIMETRE),
        _ => None,
    };
    let density = |tag| directory.reals(tag).next();
    Resolution::new([density(tag::X_RESOLUTION)?, density(tag::Y_RESOLUTION)?], inches)
}
