//! The descriptions that ImageJ, OME and tifffile put in a TIFF. Only their keys for axes and units are
//! carried over, so no name, date or comment reaches an output.

use std::fmt::Write;

use roxmltree::Node;
use serde_json::Value;

use crate::data::origin::{Calibration, Dialect, Resolution};

/// For each dialect, the keys that count the pages, and the other keys that are kept.
const IMAGEJ: [&str; 2] = [
    "channels slices frames",
    "hyperstack mode unit yunit zunit tunit spacing finterval fps cf c0 c1 vunit",
];
const OME: [&str; 2] = [
    "SizeC SizeZ SizeT",
    "DimensionOrder PhysicalSizeX PhysicalSizeXUnit PhysicalSizeY PhysicalSizeYUnit PhysicalSizeZ \
     PhysicalSizeZUnit TimeIncrement TimeIncrementUnit",
];
const TIFFFILE: [&str; 2] = ["shape", "axes unit spacing"];

/// The calibration in a description, and the pages that it says there are, if it does.
pub fn read(description: &[u8]) -> Option<(Calibration, Option<u64>)> {
    // Old versions of ImageJ write µ as one byte.
    let text = String::from_utf8_lossy(description).replace(char::REPLACEMENT_CHARACTER, "µ");
    let (text, mut pages) = (text.trim_end_matches('\0'), None);
    let (dialect, mut entries): (_, Vec<(String, String)>) = if text.starts_with("ImageJ=") {
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        pages = pairs.clone().find(|&(key, _)| key == "images").and_then(|it| it.1.parse().ok());
        (Dialect::ImageJ, pairs.map(|(key, value)| (key.into(), value.into())).collect())
    } else if let Ok(Value::Object(fields)) = serde_json::from_str(text) {
        let shape: Vec<u64> = serde_json::from_value(fields.get("shape")?.clone()).ok()?;
        let slices = &shape[..shape.len().saturating_sub(2)];
        pages = fields.contains_key("truncated").then(|| product(slices.iter().copied()));
        let entry = |(key, value): (String, Value)| match value {
            Value::String(text) => (key, text),
            _ if key == "shape" => (key, slices.iter().map(|side| format!("{side} ")).collect()),
            other => (key, other.to_string()),
        };
        (Dialect::Tifffile, fields.into_iter().map(entry).collect())
    } else {
        let document = roxmltree::Document::parse(text).ok()?;
        let pixels = document.descendants().find(|node| node.tag_name().name() == "Pixels")?;
        // Where the pages are in another order, the axes' lengths say nothing of them.
        let is_ordered = has_stated_order(pixels);
        let entry = |it: roxmltree::Attribute| {
            let is_void = !is_ordered && it.name().starts_with("Size");
            (it.name().into(), if is_void { "0" } else { it.value() }.into())
        };
        (Dialect::Ome, pixels.attributes().map(entry).collect())
    };
    let is_plain = |c: char| c.is_alphanumeric() || ".+- ".contains(c);
    // ImageJ spells a letter outside ASCII as `\u00B5`.
    let is_allowed = |c: char| is_plain(c) || c == '\\' && dialect == Dialect::ImageJ;
    entries.retain(|(key, value)| {
        let mut kept = keys_of(dialect).into_iter().flat_map(|keys| keys.split(' '));
        kept.any(|it| it == key) && value.len() <= 32 && value.chars().all(is_allowed)
    });
    entries.truncate(20);
    Some((Calibration { dialect, entries }, pages))
}

/// Whether every page that OME's `Pixels` places lies where its `DimensionOrder` would put it.
fn has_stated_order(pixels: Node) -> bool {
    let number = |node: Node, key: &str| node.attribute(key).and_then(|it| it.parse::<u64>().ok());
    let axes = pixels.attribute("DimensionOrder").unwrap_or("XYZCT");
    pixels.children().filter(|it| it.tag_name().name() == "TiffData").all(|place| {
        let page = axes.chars().rev().take(3).fold(0_u64, |page, axis| {
            let length = number(pixels, &format!("Size{axis}")).unwrap_or(1);
            page.saturating_mul(length)
                .saturating_add(number(place, &format!("First{axis}")).unwrap_or(0))
        });
        page == number(place, "IFD").unwrap_or(0)
    })
}

fn keys_of(dialect: Dialect) -> [&'static str; 2] {
    match dialect {
        Dialect::ImageJ => IMAGEJ,
        Dialect::Ome => OME,
        Dialect::Tifffile => TIFFFILE,
    }
}

fn product(counts: impl Iterator<Item = u64>) -> u64 {
    counts.fold(1, u64::saturating_mul)
}

impl Calibration {
    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.entries.iter().find(|(own, _)| own == key).map(|(_, value)| &value[..])
    }

    /// The lengths of the axes that the pages run through, such as channels, slices and times.
    pub(super) fn counts(&self) -> Vec<u64> {
        let values = keys_of(self.dialect)[0].split(' ').filter_map(|key| self.get(key));
        values.flat_map(str::split_whitespace).map(|count| count.parse().unwrap_or(0)).collect()
    }

    /// Whether this many pages are neighbours along one axis of space or time, as far as the
    /// calibration says.
    pub(super) fn is_one_run_of(&self, pages: usize) -> bool {
        let has_channels =
            ["channels", "SizeC"].iter().any(|key| self.get(key).is_some_and(|it| it != "1"));
        let mut lengths = self.counts();
        lengths.retain(|&length| length != 1);
        !has_channels && lengths.len() <= 1 && lengths.iter().all(|&length| length >= pages as u64)
    }

    /// Forgets the axes' lengths unless they make this many pages.
    pub(super) fn fit_to(&mut self, pages: usize) {
        if product(self.counts().into_iter()) != pages as u64 {
            let counting =
                keys_of(self.dialect)[0].split(' ').chain(["axes", "hyperstack", "mode"]);
            self.entries.retain(|(key, _)| !counting.clone().any(|it| it == key));
        }
    }

    /// OME's pixel size, for programs that read only the TIFF's own tags.
    pub(super) fn resolution(&self) -> Option<Resolution> {
        let per_metre = |axis: &str| {
            let size: f64 = self.get(&format!("PhysicalSize{axis}"))?.parse().ok()?;
            let units = match self.get(&format!("PhysicalSize{axis}Unit")).unwrap_or("µm") {
                "m" => 1.0,
                "cm" => 1e2,
                "mm" => 1e3,
                "µm" | "um" => 1e6,
                "nm" => 1e9,
                _ => return None,
            };
            Some(units / size)
        };
        Resolution::new([per_metre("X")?, per_metre("Y")?], Some(Resolution::INCHES_PER_METRE))
    }

    /// The description for pages of this shape, in ASCII. `number` is OME's name for their type.
    pub(super) fn describe(&self, [pages, height, width]: [usize; 3], number: &str) -> String {
        let (mut text, is_counted) = (String::new(), !self.counts().is_empty());
        let mut entries = self.entries.clone();
        let mut suggest = |key: &str, value: &dyn ToString| {
            entries.extend(self.get(key).is_none().then(|| (key.into(), value.to_string())));
        };
        match self.dialect {
            Dialect::ImageJ => {
                if !is_counted && pages > 1 {
                    suggest("slices", &pages);
                }
                text = format!("ImageJ=1.11a\nimages={pages}\n");
                entries.iter().for_each(|(key, value)| _ = writeln!(text, "{key}={value}"));
            }
            Dialect::Ome => {
                suggest("DimensionOrder", &"XYZCT");
                suggest("SizeZ", &if is_counted { 1 } else { pages });
                ["SizeC", "SizeT"].into_iter().for_each(|key| suggest(key, &1));
                entries.iter().for_each(|(key, value)| _ = write!(text, r#" {key}="{value}""#));
                let channels = self.get("SizeC").and_then(|it| it.parse().ok()).unwrap_or(1);
                let channel = |it| format!(r#"<Channel ID="Channel:0:{it}" SamplesPerPixel="1"/>"#);
                let channels: String = (0..channels).map(channel).collect();
                text = format!(
                    r#"<?xml version="1.0" encoding="UTF-8"?><OME xmlns="{OME_SCHEMA}"><Image ID="Image:0"><Pixels ID="Pixels:0" Type="{number}" SizeX="{width}" SizeY="{height}"{text}>{channels}<TiffData IFD="0" PlaneCount="{pages}"/></Pixels></Image></OME>"#
                );
            }
            Dialect::Tifffile => {
                let mut shape = self.counts();
                shape.extend((!is_counted && pages > 1).then_some(pages as u64));
                shape.extend([height as u64, width as u64]);
                for (key, value) in entries.iter().filter(|(key, _)| key != "shape") {
                    let quote = if serde_json::from_str::<f64>(value).is_ok() { "" } else { "\"" };
                    _ = write!(text, r#", "{key}": {quote}{value}{quote}"#);
                }
                text = format!(r#"{{"shape": {shape:?}{text}}}"#);
            }
        }
        let in_ascii = |c: char| match self.dialect {
            _ if c.is_ascii() => c.into(),
            Dialect::Ome => format!("&#{};", u32::from(c)),
            _ => format!("\\u{:04X}", u32::from(c)),
        };
        text.chars().map(in_ascii).collect()
    }
}

/// The name of OME's XML namespace. Nothing is fetched from it.
const OME_SCHEMA: &str = "http://www.openmicroscopy.org/Schemas/OME/2016-06";
