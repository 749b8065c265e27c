//! The descriptions that ImageJ and tifffile put in a TIFF. Only their keys for axes and units are
//! carried over, so no name, date or comment reaches an output.

use std::fmt::Write;

use serde_json::Value;

use super::layout::Layout;
use crate::data::axes::UNKNOWN;
use crate::data::origin::{Calibration, Dialect, Entries};
use crate::file::ifd::{Directory, tag};

/// ImageJ's keys and OME's. tifffile takes any, and people use these there too.
const KEPT_KEYS: &str = "hyperstack mode unit yunit zunit tunit spacing finterval fps xorigin yorigin \
    zorigin vunit zeroclip cf c0 c1 c2 c3 c4 c5 c6 c7 c8 DimensionOrder SignificantBits PhysicalSizeX \
    PhysicalSizeXUnit PhysicalSizeY PhysicalSizeYUnit PhysicalSizeZ PhysicalSizeZUnit TimeIncrement \
    TimeIncrementUnit";
const LONGEST_VALUE: usize = 80;
/// ImageJ's axes that run through pages, slowest first, and the key that counts each.
const IMAGEJ_AXES: [(char, &str); 3] = [('T', "frames"), ('Z', "slices"), ('C', "channels")];

/// The first of a page's descriptions that begins so.
pub fn text_of(page: &Directory, start: &str) -> Option<String> {
    let mut all = page.all_bytes(tag::DESCRIPTION).map(<[u8]>::trim_ascii_start);
    // Old versions of ImageJ write µ as one byte.
    let text = String::from_utf8_lossy(all.find(|it| it.starts_with(start.as_bytes()))?);
    Some(text.trim_end_matches('\0').replace(char::REPLACEMENT_CHARACTER, "µ"))
}

/// The stack that begins with this page, as ImageJ, tifffile or MetaMorph describes it.
pub fn read(page: &Directory, layout: &Layout) -> Option<Calibration> {
    let (axes, shape) = layout.axes();
    let mut about = Calibration::plain().of_part(axes, shape);
    if page.has(tag::METAMORPH_PLANES) {
        about.prepend(UNKNOWN, page.numbers(tag::METAMORPH_PLANES).len());
        return Some(Calibration { dialect: Dialect::Tifffile, ..about });
    }
    if let Some(text) = text_of(page, "ImageJ=") {
        return Some(of_imagej(&text, about, layout));
    }
    // Old versions of tifffile wrote `shape=(5,20,24)`, and Python writes numbers that JSON lacks.
    let old = || {
        Some(format!(
            r#"{{"shape": [{}]}}"#,
            text_of(page, "shape=")?[6..].trim_matches(['(', ')', ','])
        ))
    };
    let json = text_of(page, r#"{"shape""#).or_else(|| text_of(page, "{")).or_else(old)?;
    of_tifffile(
        &json.replace("NaN", "null").replace("-Infinity", "null").replace("Infinity", "null"),
        about,
    )
}

/// Whether the description says that only the first page has a directory.
pub fn is_truncated(page: &Directory) -> bool {
    page.has(tag::METAMORPH_PLANES)
        || text_of(page, "{").is_some_and(|it| it.contains(r#""truncated": true"#))
}

fn of_imagej(text: &str, mut about: Calibration, layout: &Layout) -> Calibration {
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    let get = |key: &str| pairs.clone().find(|it| it.0 == key).map(|it| it.1);
    let count = |key| get(key).and_then(|it| it.trim().parse().ok()).unwrap_or(1_usize);
    let order = get("order").filter(|it| it.len() == 3).unwrap_or("czt").to_ascii_uppercase();
    for &(name, key) in order.chars().filter_map(|name| IMAGEJ_AXES.iter().find(|it| it.0 == name))
    {
        // Bio-Formats counts a page's own planes as channels.
        if !(name == 'C' && layout.planes > 1 && count(key) == layout.planes) {
            about.prepend(name, count(key));
        }
    }
    if about.cells() == layout.cells() && layout.planes == 1 {
        about.prepend('Z', count("images"));
    }
    about.entries = kept(pairs.map(|(key, value)| (key, value.into())));
    // ImageJ applies a curve only to integers of 8 and 16 bits.
    if layout.number.is_some_and(|it| it.bytes > 2 || it.kind == b'f') {
        about.forget_curve();
    }
    Calibration { dialect: Dialect::ImageJ, is_named: true, ..about }
}

fn of_tifffile(text: &str, page: Calibration) -> Option<Calibration> {
    let Value::Object(fields) = serde_json::from_str(text).ok()? else { return None };
    let side = |side: &Value| usize::try_from(side.as_u64()?).ok();
    let shape: Vec<usize> =
        fields.get("shape")?.as_array()?.iter().map(side).collect::<Option<_>>()?;
    let is_sound =
        |it: &&str| it.len() == shape.len() && it.bytes().all(|it| it.is_ascii_alphabetic());
    let given = fields.get("axes").and_then(Value::as_str).filter(is_sound);
    let mut axes: Vec<char> = match given {
        // tifffile's I is a mere sequence.
        Some(names) => names.to_ascii_uppercase().replace('I', "Q").chars().collect(),
        None => vec![UNKNOWN; shape.len()],
    };
    if given.is_none() {
        // The page's own axes are the last, though axes of one cell may lie among them.
        let mut own = page.axes.chars().rev().zip(page.shape.iter().rev()).peekable();
        for (name, length) in axes.iter_mut().zip(&shape).rev() {
            match own.next_if(|own| own.1 == length) {
                Some(own) => *name = own.0,
                None if *length > 1 => break,
                None => {}
            }
        }
    }
    // As in SciPy, up to three axes without names are space.
    let unknown =
        Vec::from_iter((0..shape.len()).filter(|&it| axes[it] == UNKNOWN && shape[it] > 1));
    if let ([only], false) = (&unknown[..], axes.contains(&'Z')) {
        axes[*only] = 'Z';
    }
    let text_of = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let entries = kept(fields.iter().map(|(key, value)| (&key[..], text_of(value))));
    let (axes, is_named) = (
        axes.into_iter().collect(),
        given.map_or(page.axes.contains('Z'), |it| !it.contains(['Q', 'I'])),
    );
    (shape.len() > 1).then_some(Calibration {
        dialect: Dialect::Tifffile,
        shape,
        axes,
        is_named,
        entries,
        ..page
    })
}

/// The entries that give a scale, once each, and only if they look like a number or a unit.
pub fn kept<'a>(entries: impl Iterator<Item = (&'a str, String)>) -> Entries {
    let mut kept = Entries::new();
    for (key, value) in entries {
        let is_new = KEPT_KEYS.split(' ').any(|it| it == key) && kept.iter().all(|it| it.0 != key);
        if is_new && is_plain(&value) {
            kept.push((key.into(), value));
        }
    }
    kept
}

/// ImageJ spells a letter outside ASCII with a backslash.
pub fn is_plain(value: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || r".,+- /\%°^_*()[]".contains(c);
    value.len() <= LONGEST_VALUE && value.chars().all(is_allowed)
}

impl Calibration {
    pub(super) fn plain() -> Self {
        let (shape, axes, entries, channels) = Default::default();
        Self { dialect: Dialect::Plain, shape, axes, is_named: false, entries, channels }
    }

    /// The same units, for data with these axes.
    pub(super) fn of_part(mut self, axes: String, shape: Vec<usize>) -> Self {
        if (&axes, &shape) != (&self.axes, &self.shape) {
            self.entries.retain(|(key, _)| !["hyperstack", "mode"].contains(&&key[..]));
            self.channels.truncate(1);
        }
        Self { axes, shape, ..self }
    }

    /// Adds a slowest axis, unless it has one cell.
    pub(super) fn prepend(&mut self, name: char, length: usize) {
        if length > 1 {
            self.axes.insert(0, name);
            self.shape.insert(0, length);
        }
    }

    pub(super) fn cells(&self) -> u64 {
        self.shape.iter().fold(1, |cells, &side| cells.saturating_mul(side as u64))
    }

    pub(super) fn length_of(&self, name: char) -> usize {
        self.axes.find(name).map_or(1, |axis| self.shape[axis])
    }

    /// How many pages with these axes make up the stack, if its last axes are such a page's. The
    /// page's size may differ, since pictures are turned and scaled.
    pub(super) fn pages_like(&self, names: &str, shape: &[usize]) -> Option<usize> {
        let all = self.axes.chars().zip(self.shape.iter().copied());
        let mut all =
            Vec::from_iter(all.filter(|&(name, length)| length > 1 || "YX".contains(name)));
        let last = all.split_off(all.len().checked_sub(names.len())?);
        let fits =
            |(&(own, own_length), (name, &length)): (&(char, usize), (char, &usize))| match name {
                'S' => "SC".contains(own) && own_length == length,
                _ => own == name,
            };
        let are_pages = last.iter().zip(names.chars().zip(shape)).all(fits);
        are_pages.then(|| all.iter().fold(1, |pages: usize, it| pages.saturating_mul(it.1)))
    }

    /// Drops ImageJ's curve from stored numbers to values.
    pub(super) fn forget_curve(&mut self) {
        self.entries.retain(|(key, _)| !(key.len() == 2 && key.starts_with('c')));
    }

    /// Whether ImageJ can show a stack with these axes.
    pub(super) fn suits_imagej(&self) -> bool {
        let mut known = "TZCYXS".chars();
        self.axes.contains("YX") && self.axes.chars().all(|name| known.any(|it| it == name))
    }

    pub(super) fn as_imagej(&self, pages: usize) -> String {
        let mut text = format!("ImageJ=1.11a\nimages={pages}\n");
        for (name, key) in IMAGEJ_AXES.into_iter().rev().filter(|it| self.length_of(it.0) > 1) {
            _ = writeln!(text, "{key}={}", self.length_of(name));
        }
        self.entries.iter().for_each(|(key, value)| _ = writeln!(text, "{key}={value}"));
        in_ascii(&text)
    }

    pub(super) fn as_tifffile(&self) -> String {
        let mut text = format!(r#"{{"shape": {:?}"#, self.shape);
        if self.is_named {
            _ = write!(text, r#", "axes": "{}""#, self.axes);
        }
        for (key, value) in &self.entries {
            let value = serde_json::from_str(value).unwrap_or_else(|_| Value::from(&value[..]));
            _ = write!(text, r#", "{key}": {value}"#);
        }
        in_ascii(&(text + "}"))
    }
}

/// Spells other characters as ImageJ and JSON do.
fn in_ascii(text: &str) -> String {
    let spell = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ ..128) => char::from(byte).into(),
        _ => format!("\\u{unit:04X}"),
    };
    text.encode_utf16().map(spell).collect()
}
