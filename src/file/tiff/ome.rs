//! OME's description: XML in the first page, with an image for each position of the microscope.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use roxmltree::{Document, Node};

use super::description;
use super::layout::Layout;
use crate::data::origin::{Calibration, Dialect, Entries};
use crate::file::ifd::Directory;

/// The name of OME's XML namespace. Nothing is fetched from it.
const SCHEMA: &str = "http://www.openmicroscopy.org/Schemas/OME/2016-06";
const CHANNEL_KEYS: &str = "Name Fluor Color ExcitationWavelength ExcitationWavelengthUnit \
    EmissionWavelength EmissionWavelengthUnit";
const LONGEST_NAME: usize = 200;

pub fn text_of(page: &Directory) -> Option<String> {
    description::text_of(page, "<").filter(|text| text.contains("Pixels"))
}

fn named<'a, 'x>(
    nodes: impl Iterator<Item = Node<'a, 'x>>,
    name: &str,
) -> impl Iterator<Item = Node<'a, 'x>>
where
    'x: 'a,
{
    nodes.filter(move |node| node.tag_name().name() == name)
}

fn number(node: Node, key: &str) -> Option<usize> {
    node.attribute(key)?.parse().ok()
}

fn units_of(pixels: Node) -> Calibration {
    let entries = description::kept(pixels.attributes().map(|it| (it.name(), it.value().into())));
    let channel = |node: Node| {
        let values = CHANNEL_KEYS.split(' ').filter_map(|key| Some((key, node.attribute(key)?)));
        let short = values.filter(|(_, value)| value.len() <= LONGEST_NAME);
        short.map(|(key, value)| (key.into(), value.into())).collect()
    };
    let channels = named(pixels.children(), "Channel").map(channel).collect();
    Calibration { dialect: Dialect::Ome, is_named: true, entries, channels, ..Calibration::plain() }
}

/// The units of the first image, with no axes.
pub fn units(page: &Directory) -> Option<Calibration> {
    let text = text_of(page)?;
    named(Document::parse(&text).ok()?.descendants(), "Pixels").next().map(units_of)
}

/// The pages and the axes of each image that has pages in this file, and then each page that none has.
/// `None` if an image has a gap, or a page has two places.
pub fn images<'a>(pages: &[Directory<'a>]) -> Option<Vec<(Vec<Directory<'a>>, Calibration)>> {
    let text = text_of(&pages[0])?;
    let document = Document::parse(&text).ok()?;
    let folded = Vec::from_iter("ZTC".chars().filter_map(|name| folded_into(&document, name)));
    let (mut all, mut unused) = (Vec::new(), Vec::from_iter(pages.iter().copied().map(Some)));
    for pixels in named(document.descendants(), "Pixels") {
        // The axes that run through pages, slowest first.
        let order = pixels.attribute("DimensionOrder")?.strip_prefix("XY")?;
        let order: [char; 3] = Vec::from_iter(order.chars().rev()).try_into().ok()?;
        if !"TZC".chars().all(|name| order.contains(&name)) {
            return None;
        }
        let places = places(pixels, order, document.root_element().attribute("UUID"), pages.len())?;
        let own = places.values().map(|&page| unused.get_mut(page)?.take());
        let pages: Vec<Directory> = own.collect::<Option<_>>()?;
        let Some(first) = pages.first() else { continue };

        // Of a data set in several files, this one holds only some places along each axis.
        let present = [0, 1, 2].map(|axis| BTreeSet::from_iter(places.keys().map(|it| it[axis])));
        let (axes, shape) = Layout::new(first).ok()?.axes();
        let mut about = Calibration { axes, shape, ..units_of(pixels) };
        for (name, present) in order.into_iter().zip(&present).rev() {
            let folded =
                folded.iter().find(|it| it.0 == name && present.len().is_multiple_of(it.2));
            let &(_, inner, length) = folded.unwrap_or(&(name, name, 1));
            about.prepend(inner, length);
            about.prepend(name, present.len() / length);
            if name == 'C' {
                about.channels =
                    present.iter().filter_map(|&it| about.channels.get(it).cloned()).collect();
            }
        }
        let is_grid = present.iter().fold(1, |count: usize, it| count.saturating_mul(it.len()))
            == pages.len();
        if !is_grid || pages.iter().any(|page| Layout::kind_of(page) != Layout::kind_of(first)) {
            return None;
        }
        all.push((pages, about));
    }
    for page in unused.into_iter().flatten().filter(|_| !all.is_empty()).collect::<Vec<_>>() {
        let (axes, shape) = Layout::new(&page).ok()?.axes();
        all.push((vec![page], Calibration::plain().of_part(axes, shape)));
    }
    Some(all).filter(|all| !all.is_empty())
}

/// OME folds a further axis, such as an angle, into one of its own. This gives that one's name, and the
/// further axis's name in tifffile and its length.
fn folded_into(document: &Document, name: char) -> Option<(char, char, usize)> {
    let node = named(document.descendants(), &format!("ModuloAlong{name}")).next()?;
    let kinds = [("angle", 'A'), ("phase", 'P'), ("tile", 'R'), ("lifetime", 'H'), ("lambda", 'E')];
    let inner = kinds.iter().find(|it| node.attribute("Type") == Some(it.0)).map_or('O', |it| it.1);
    let real = |key| node.attribute(key)?.parse::<f64>().ok();
    let steps = real("End")
        .zip(real("Start"))
        .map(|(end, start)| (end - start) / real("Step").unwrap_or(1.0));
    let length =
        steps.map_or_else(|| named(node.children(), "Label").count(), |it| (it + 1.5) as usize);
    Some((name, inner, length.max(1)))
}

/// The page at each place along the axes in `order`, for the pages in the file with this identifier.
fn places(
    pixels: Node,
    order: [char; 3],
    file: Option<&str>,
    pages: usize,
) -> Option<BTreeMap<[usize; 3], usize>> {
    let channel = named(pixels.children(), "Channel").next();
    let samples = channel.and_then(|it| number(it, "SamplesPerPixel")).unwrap_or(1).max(1);
    let [slow, middle, fast] = order.map(|name| {
        let length = number(pixels, &format!("Size{name}")).unwrap_or(1);
        (length / if name == 'C' { samples } else { 1 }).max(1)
    });
    let planes = slow.checked_mul(middle)?.checked_mul(fast)?;
    let mut places = BTreeMap::new();
    for data in named(pixels.children(), "TiffData") {
        let home = named(data.children(), "UUID").next().and_then(|it| it.text());
        if home.zip(file).is_some_and(|(home, file)| home.trim() != file) {
            continue;
        }
        let [a, b, c] = order.map(|name| number(data, &format!("First{name}")).unwrap_or(0));
        let first_plane =
            (a < slow && b < middle && c < fast).then(|| (a * middle + b) * fast + c)?;
        let first_page = number(data, "IFD");
        let usual = if first_page.is_some() { 1 } else { pages };
        let count = number(data, "PlaneCount").or(number(data, "NumPlanes")).unwrap_or(usual);
        for (plane, page) in (first_plane..planes).zip(first_page.unwrap_or(0)..pages).take(count) {
            let place = [plane / fast / middle, plane / fast % middle, plane % fast];
            if places.insert(place, page).is_some() || places.len() > pages {
                return None;
            }
        }
    }
    Some(places)
}

/// The axes that run through pages, fastest first, if OME can describe a stack with these axes.
pub fn order_of(about: &Calibration) -> Option<String> {
    let leading = ["YXS", "SYX", "YX"].iter().find_map(|page| about.axes.strip_suffix(page))?;
    let own: String = leading.chars().rev().collect();
    let stated =
        about.get("DimensionOrder").and_then(|it| it.strip_prefix("XY")).unwrap_or_default();
    let is_kept =
        stated.len() == 3 && stated.chars().filter(|&it| own.contains(it)).eq(own.chars());
    let completed = own.chars().chain("ZCT".chars().filter(|&it| !own.contains(it)));
    Some(if is_kept { stated.into() } else { completed.collect() })
        .filter(|it: &String| it.len() == 3)
}

/// The description of images that follow each other, each with its number of pages and OME's name for
/// the type of its numbers.
pub fn describe<'a>(images: impl Iterator<Item = (&'a Calibration, usize, String)>) -> String {
    let mut text = format!(r#"<?xml version="1.0" encoding="UTF-8"?><OME xmlns="{SCHEMA}">"#);
    let mut first_page = 0;
    for (image, (about, pages, number)) in images.enumerate() {
        first_page += pages;
        if about.dialect != Dialect::Ome {
            continue;
        }
        let first_page = first_page - pages;
        let (order, samples) = (order_of(about).unwrap_or_default(), about.length_of('S'));
        _ = write!(
            text,
            r#"<Image ID="Image:{image}"><Pixels ID="Pixels:{image}" DimensionOrder="XY{order}" Type="{number}""#
        );
        for name in "XYZCT".chars() {
            let length = about.length_of(name) * if name == 'C' { samples } else { 1 };
            _ = write!(text, r#" Size{name}="{length}""#);
        }
        if samples > 1 {
            _ = write!(text, r#" Interleaved="{}""#, about.axes.ends_with('S'));
        }
        let mut entries = about.entries.clone();
        entries.retain(|(key, _)| key != "DimensionOrder");
        text += &(attributes(&entries) + ">");
        for channel in 0..about.length_of('C') {
            let own = about.channels.get(channel).map(attributes).unwrap_or_default();
            _ = write!(
                text,
                r#"<Channel ID="Channel:{image}:{channel}" SamplesPerPixel="{samples}"{own}/>"#
            );
        }
        _ = write!(text, r#"<TiffData IFD="{first_page}" PlaneCount="{pages}"/></Pixels></Image>"#);
    }
    text + "</OME>"
}

/// XML attributes in ASCII, each after a space.
fn attributes(entries: &Entries) -> String {
    let escape = |c: char| match c {
        '"' | '&' | '<' | '>' | ..' ' | '\x7f'.. => format!("&#{};", u32::from(c)),
        _ => c.into(),
    };
    let attribute = |(key, value): &(String, String)| {
        format!(r#" {key}="{}""#, String::from_iter(value.chars().map(escape)))
    };
    entries.iter().map(attribute).collect()
}
