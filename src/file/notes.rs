//! What a reader learns of a file beside its pixels.

use super::ifd::{Directory, tag};

pub(super) const EXIF: &str = "EXIF data";
pub(super) const GPS: &str = "GPS location";
pub(super) const XMP: &str = "XMP data";
pub(super) const IPTC: &str = "IPTC data";
pub(super) const THUMBNAIL: &str = "embedded thumbnail";
pub(super) const COMMENTS: &str = "comments";
pub(super) const CREDENTIALS: &str = "content credentials";
/// Such as a depth map, an HDR gain map or a motion photo's video.
pub(super) const ATTACHMENTS: &str = "attached pictures or video";

#[derive(Debug, Default)]
pub(super) struct Notes {
    pub removed: Vec<&'static str>,
    pub warnings: Vec<String>,
    /// The EXIF orientation, from 1 to 8, if the file has one.
    pub orientation: Option<u64>,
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
        if let Ok(directory) = Directory::first(block.strip_prefix(b"Exif\0\0").unwrap_or(block)) {
            self.tags(&directory);
            if directory.next().is_some() {
                self.remove(THUMBNAIL);
            }
        }
    }

    /// Takes in the first directory of a TIFF file or an EXIF block.
    pub fn tags(&mut self, directory: &Directory) {
        self.orientation = self.orientation.or(directory.number(tag::ORIENTATION));
        for (tags, kind) in [
            (&[tag::EXIF, tag::MAKE, tag::MODEL, tag::DATE, tag::ARTIST][..], EXIF),
            (&[tag::IPTC, tag::PHOTOSHOP], IPTC),
            (&[tag::DESCRIPTION], COMMENTS),
            (&[tag::SUBDIRECTORIES], THUMBNAIL),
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

    pub fn animation(&mut self) {
        self.warnings.push("The file is an animation; only its first frame is used.".into());
    }

    pub fn pages(&mut self) {
        self.warnings.push("The file has several pages; only the first is used.".into());
    }

    pub fn cmyk(&mut self) {
        self.warnings.push(
            "The CMYK colours were converted to RGB without a print profile, so they may look brighter."
                .into(),
        );
    }
}
