//! Rebuilds an ICC profile from the tags that define colour, so that nothing else comes through it.
//!
//! Each tag is copied only as far as its own counts reach. `moxcms` could write the profile anew, but it
//! stamps the time, rounds curves, and relabels version 2 as 4, whose white point means something else.

use crate::file::fault::{field, span};

const HEADER_BYTES: usize = 128;
/// The parts of the header that say how to read the tags: the version, class and colour spaces, the
/// signature, and the rendering intent. The rest names a date, a platform and a device.
const KEPT_HEADER: [std::ops::Range<usize>; 4] = [8..10, 12..24, 36..40, 67..68];
/// The white of the connection space, D50, which is the same in every profile.
const ILLUMINANT: [u8; 12] = [0, 0, 0xf6, 0xd6, 0, 1, 0, 0, 0, 0, 0xd3, 0x2d];
const COLOUR_TAGS: &str =
    "wtpt bkpt chad rXYZ gXYZ bXYZ rTRC gTRC bTRC kTRC cicp A2B0 A2B1 A2B2 B2A0 B2A1 B2A2";
/// The standard profiles have these too. Losing them is not worth a mention.
const USUAL_TAGS: &str = "desc cprt dmnd dmdd vued view lumi meas tech chrm rig0 ciis arts";
/// Programs show a profile's name. Any other than these could name a person or a device.
const KNOWN_NAMES: [&str; 9] = [
    "sRGB IEC61966-2.1",
    "Display P3",
    "Adobe RGB (1998)",
    "ProPhoto RGB",
    "BT.2020",
    "BT.709",
    "Gray Gamma 2.2",
    "Dot Gain 20%",
    "sRGB",
];

pub struct Rebuilt {
    pub profile: Vec<u8>,
    /// Whether the original had more than a standard profile does.
    pub had_more: bool,
}

/// `None` if the profile or one of its colour tags is damaged.
pub fn rebuild(original: &[u8]) -> Option<Rebuilt> {
    let table =
        span(original, HEADER_BYTES as u64 + 4, 12 * number(original, HEADER_BYTES)?).ok()?;
    let (mut tags, mut name, mut has_private_tag) = (Vec::<(&[u8], Vec<u8>)>::new(), None, false);
    let mut end = HEADER_BYTES + 4 + table.len();
    for entry in table.as_chunks::<12>().0 {
        let (tag, start, length) = (&entry[..4], number(entry, 4)?, number(entry, 8)?);
        let (data, is_among) = (span(original, start, length).ok(), |list: &str| {
            list.split(' ').any(|it| it.as_bytes() == tag)
        });
        end = end.max(data.map_or(0, |_| (start + length) as usize));
        if !is_among(COLOUR_TAGS) {
            has_private_tag |= !is_among(USUAL_TAGS);
            name = name.or(data.filter(|_| tag == b"desc"));
        } else if tags.iter().all(|(earlier, _)| *earlier != tag) {
            tags.push((tag, element(data?)?));
        }
    }
    if original.get(36..40) != Some(b"acsp") || tags.is_empty() {
        return None;
    }
    let is_version_4 = original[8] >= 4;
    tags.push((b"desc", text(public_name(name.unwrap_or_default()), is_version_4)));
    tags.push((b"cprt", if is_version_4 { text("", true) } else { b"text\0\0\0\0\0".into() }));

    let mut profile = vec![0; HEADER_BYTES];
    KEPT_HEADER.into_iter().for_each(|part| profile[part.clone()].copy_from_slice(&original[part]));
    profile[68..80].copy_from_slice(&ILLUMINANT);
    profile.extend((tags.len() as u32).to_be_bytes());
    let (mut bodies, mut starts, first) =
        (Vec::new(), Vec::new(), HEADER_BYTES + 4 + 12 * tags.len());
    for (tag, data) in &tags {
        // Equal tags share their bytes, as three curves usually do.
        let shared =
            tags.iter().zip(&starts).find(|((_, earlier), _)| earlier == data).map(|it| *it.1);
        let start = shared.unwrap_or_else(|| first + append(&mut bodies, data));
        starts.push(start);
        profile.extend(
            [*tag, &(start as u32).to_be_bytes(), &(data.len() as u32).to_be_bytes()].concat(),
        );
    }
    profile.extend(bodies);
    let length = (profile.len() as u32).to_be_bytes();
    profile[..4].copy_from_slice(&length);
    // The usual tags take under a kilobyte, beside curves that are stored three times.
    let stored_curves: usize = tags.iter().map(|(_, data)| data.len()).sum();
    let had_more = has_private_tag || original.len() > (end + 16).min(first + stored_curves + 1536);
    Some(Rebuilt { profile, had_more })
}

fn number(bytes: &[u8], at: usize) -> Option<u64> {
    field(bytes, at).ok().map(|it| u32::from_be_bytes(it).into())
}

/// Adds an element and pads it to a multiple of four bytes. Gives where it starts.
fn append(bytes: &mut Vec<u8>, element: &[u8]) -> usize {
    let start = bytes.len();
    bytes.extend(element);
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    start
}

/// The element of a known type that `data` begins with, and no byte after it.
fn element(data: &[u8]) -> Option<Vec<u8>> {
    let short = |at| field(data, at).ok().map(|it| u64::from(u16::from_be_bytes(it)));
    let length = match data.get(..4)? {
        b"XYZ " => 20,
        b"sf32" => 44,
        b"cicp" => 12,
        b"curv" => 12 + 2 * number(data, 8)?,
        b"para" => 12 + 4 * [1, 3, 4, 5, 7].get(short(8)? as usize)?,
        kind @ (b"mft1" | b"mft2") => {
            let [inputs, outputs, points] = field(data, 8).ok()?.map(u64::from);
            let grid = points
                .checked_pow(inputs as u32)?
                .checked_mul(outputs)
                .filter(|&it| it < 1 << 32)?;
            match kind {
                b"mft1" => 48 + 256 * (inputs + outputs) + grid,
                _ => 52 + 2 * (short(48)? * inputs + grid + short(50)? * outputs),
            }
        }
        b"mAB " | b"mBA " => return staged_table(data),
        _ => return None,
    };
    let mut element = span(data, 0, length).ok()?.to_vec();
    element[4..8].fill(0);
    (!element.starts_with(b"curv") || is_monotonic(&element[12..])).then_some(element)
}

/// A tone curve rises or falls, give or take the noise of a measurement. Other data in its place does not.
fn is_monotonic(table: &[u8]) -> bool {
    let levels = table.as_chunks().0.iter().map(|&level| u16::from_be_bytes(level));
    let travel: u64 =
        levels.clone().zip(levels.skip(1)).map(|(a, b)| u64::from(a.abs_diff(b))).sum();
    travel <= 4 * 65_535
}

/// A version 4 lookup table, whose five stages may lie anywhere within it.
fn staged_table(data: &[u8]) -> Option<Vec<u8>> {
    let [inputs, outputs] = field(data, 8).ok()?;
    let [of_connection, of_device] =
        if data[1] == b'A' { [outputs, inputs] } else { [inputs, outputs] };
    let mut table = [&data[..4], &[0; 4], &[inputs, outputs], &[0; 22]].concat();
    for (at, curves) in
        [(12, of_connection), (16, 0), (20, of_connection), (24, 0), (28, of_device)]
    {
        let mut stage = match number(data, at)? {
            0 => continue,
            start => data.get(start as usize..)?,
        };
        let start = (table.len() as u32).to_be_bytes();
        table[at..at + 4].copy_from_slice(&start);
        if at == 16 {
            append(&mut table, stage.get(..48)?);
        } else if at == 24 {
            let points = stage.get(..16)?.get(..inputs.into())?;
            let length = points
                .iter()
                .try_fold(usize::from(outputs) * usize::from(*stage.get(16)?), |so_far, &it| {
                    so_far.checked_mul(it.into())
                })?;
            append(&mut table, stage.get(..length.checked_add(20)?)?);
        }
        for _ in 0..curves.min(16) {
            let curve = element(
                Some(stage).filter(|it| it.starts_with(b"curv") || it.starts_with(b"para"))?,
            )?;
            stage = stage.get(curve.len().next_multiple_of(4)..).unwrap_or_default();
            append(&mut table, &curve);
        }
    }
    Some(table)
}

fn public_name(description: &[u8]) -> &'static str {
    // Without its zeros, UTF-16 of these names is ASCII.
    let text = String::from_iter(
        description.iter().take(400).filter(|&&it| it != 0).map(|&it| char::from(it)),
    );
    KNOWN_NAMES.into_iter().find(|name| text.contains(name)).unwrap_or("Colour profile")
}

fn text(text: &str, is_version_4: bool) -> Vec<u8> {
    let length = text.len() as u32;
    if !is_version_4 {
        // Empty texts in Unicode and for old Macs follow the one in ASCII.
        return [&b"desc\0\0\0\0"[..], &(length + 1).to_be_bytes(), text.as_bytes(), &[0; 79]]
            .concat();
    }
    let numbers = [1, 12, u32::from_be_bytes(*b"enUS"), 2 * length, 28].map(u32::to_be_bytes);
    let units = Vec::from_iter(text.bytes().flat_map(|byte| [0, byte]));
    [&b"mluc\0\0\0\0"[..], numbers.as_flattened(), &units].concat()
}
