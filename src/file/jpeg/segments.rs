//! Walks a file's segments for what no decoder tells: which metadata it holds, how it was quantised,
//! and where its picture is complete, whatever follows.

use std::borrow::Cow;

use super::tables::ZIGZAG;
use crate::data::origin::{Coding, JpegCoding, Resolution};
use crate::file::fault::{Fault, field, span};
use crate::file::ifd::{Directory, tag};
use crate::file::notes::{self, Notes};
use crate::file::samples;
use crate::file::source::Source;

/// A run of 1 bits, which is no Huffman code, and the end marker. A whole scan stops short of the
/// run. A scan that was cut reads it and fails, where the decoder would else make up zeros.
const SEAL: &[u8] = b"\xff\0\xff\0\xff\0\xff\0\xff\0\xff\0\xff\0\xff\xd9";
const END: u8 = 0xd9;

pub struct Stream<'a> {
    /// The file, closed with [`SEAL`] where the decoder alone would not judge its last scan rightly.
    pub bytes: Cow<'a, [u8]>,
    /// Whether the file has its end marker. Some cameras leave it out.
    pub is_ended: bool,
    /// A progressive scan may read the seal as data. So where such a file has no end marker, this
    /// is the file with other bits in the seal's place. If the file is whole, both versions give
    /// the same picture.
    pub alternate: Option<Vec<u8>>,
    /// Whether a component has three samples across.
    pub is_rare: bool,
}

struct Component {
    id: u8,
    /// The component's blocks in a minimum coded unit, across and down.
    blocks: [usize; 2],
    table: usize,
    /// A bit for each coefficient that a scan has given in full.
    known: u64,
}

#[derive(Default)]
struct Frame {
    size: [usize; 2],
    is_progressive: bool,
    components: Vec<Component>,
    tables: [Option<[[u8; 8]; 8]>; 4],
    /// Minimum coded units between restart markers, or 0.
    restart_interval: usize,
}

/// Notes the metadata, and refuses a file whose structure shows that it cannot be decoded whole.
pub fn walk<'a>(bytes: &'a [u8], notes: &mut Notes) -> Result<Stream<'a>, Fault> {
    let mut frame = Frame::default();
    let mut rest = bytes.get(2..).unwrap_or_default();
    // Up to the end of the scan that completes the picture. An end marker may come before that: a
    // progressive file need not give every coefficient.
    loop {
        rest = from_next_marker(rest);
        let [_, marker] = field(rest, 0)?;
        if marker == END {
            break;
        }
        let data = take_segment(&mut rest)?;
        match marker {
            0xc0..=0xc2 => frame.read_header(data, marker == 0xc2, bytes.len())?,
            0xc3 => return Err(Fault::unsupported("lossless coding")),
            0xc5..=0xc7 => return Err(Fault::unsupported("hierarchical coding")),
            0xc9..=0xcf => return Err(Fault::unsupported("arithmetic coding")),
            0xdb => frame.read_tables(data),
            0xdd => frame.restart_interval = u16::from_be_bytes(field(data, 0)?).into(),
            0xda if frame.is_completed_by(data) => {
                rest = frame.after_scan(data, rest);
                break;
            }
            _ => note_segment(marker, data, notes),
        }
    }
    if let Some(coding) = frame.coding() {
        notes.origin.coding = Coding::Jpeg(coding);
    }
    let is_plain = rest.starts_with(&[0xff, END]) && !frame.is_progressive;
    let picture = &bytes[..bytes.len() - rest.len()];
    let is_ended = note_tail(rest, notes);
    Ok(Stream {
        alternate: (frame.is_progressive && !is_ended).then(|| [picture, &[0; 16], SEAL].concat()),
        bytes: if is_plain { bytes.into() } else { [picture, SEAL].concat().into() },
        is_ended,
        is_rare: frame.components.iter().any(|component| component.blocks[0] == 3),
    })
}

/// Skips coded data and stray bytes. In both, 0xff is followed by 0, a restart number or more 0xff.
fn from_next_marker(bytes: &[u8]) -> &[u8] {
    let is_marker = |pair: &[u8]| pair[0] == 0xff && !matches!(pair[1], 0 | 1 | 0xd0..=0xd8 | 0xff);
    &bytes[bytes.windows(2).position(is_marker).unwrap_or(bytes.len())..]
}

/// Moves `rest` past the segment that it starts with, and returns the segment's data.
fn take_segment<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8], Fault> {
    let length = u16::from_be_bytes(field(rest, 2)?).max(2);
    let data = span(rest, 4, u64::from(length) - 2)?;
    *rest = &rest[4 + data.len()..];
    Ok(data)
}

/// Notes the data after the picture, and tells whether the end marker is among it.
fn note_tail(tail: &[u8], notes: &mut Notes) -> bool {
    let mut rest = from_next_marker(tail);
    while let [_, marker @ (0xe0..=0xef | 0xfe), ..] = *rest {
        let Ok(data) = take_segment(&mut rest) else { break };
        note_segment(marker, data, notes);
        rest = from_next_marker(rest);
    }
    let after_end = rest.strip_prefix(&[0xff, END]);
    notes.trailer(after_end.unwrap_or(tail));
    after_end.is_some()
}

impl Frame {
    fn read_header(
        &mut self,
        header: &[u8],
        is_progressive: bool,
        file_bytes: usize,
    ) -> Result<(), Fault> {
        let [bits, h0, h1, w0, w1, _] = field(header, 0)?;
        if bits != 8 {
            return Err(Fault::unsupported(format!("{bits}-bit samples")));
        }
        let [width, height] = [[w0, w1], [h0, h1]].map(|side| u64::from(u16::from_be_bytes(side)));
        samples::check_size(width, height, 3, false)?;
        // Each block of 8×8 pixels takes a bit at least.
        if width * height / 64 > 8 * file_bytes as u64 {
            return Err(Fault::CutShort);
        }
        let component = |&[id, blocks, table]: &[u8; 3]| Component {
            id,
            blocks: [blocks >> 4, blocks & 15].map(|count| usize::from(count).max(1)),
            table: usize::from(table % 4),
            known: 0,
        };
        self.components = header[6..].as_chunks().0.iter().take(4).map(component).collect();
        (self.size, self.is_progressive) = ([width as usize, height as usize], is_progressive);
        Ok(())
    }

    /// Steps above 255, which only 16-bit tables have, are taken as 255.
    fn read_tables(&mut self, mut data: &[u8]) {
        while let Some(&kind) = data.split_off_first() {
            let size = if kind < 16 { 1 } else { 2 };
            let Some(steps) = data.split_off(..64 * size) else { return };
            let mut table = [[0; 8]; 8];
            for (step, place) in steps.chunks(size).zip(ZIGZAG) {
                table.as_flattened_mut()[usize::from(place)] =
                    if size == 2 && step[0] > 0 { 255 } else { step[size - 1].max(1) };
            }
            self.tables[usize::from(kind % 4)] = Some(table);
        }
    }

    /// Takes in a scan's header, and tells whether every coefficient is known after that scan.
    fn is_completed_by(&mut self, scan: &[u8]) -> bool {
        let [_, members @ .., first, last, precision] = scan else { return false };
        let given = match self.is_progressive {
            false => u64::MAX,
            true if precision & 15 != 0 => 0,
            true => (*first..=*last.min(&63)).fold(0, |mask, index| mask | 1 << index),
        };
        for component in &mut self.components {
            if members.iter().step_by(2).any(|&id| id == component.id) {
                component.known |= given;
            }
        }
        !self.components.is_empty() && self.components.iter().all(|it| it.known == u64::MAX)
    }

    /// The bytes after the coded `data` of the scan with this header. The scan ends at any marker
    /// but its own restarts: some cameras pad it with more restart markers, or append data of their
    /// own.
    fn after_scan<'a>(&self, header: &[u8], data: &'a [u8]) -> &'a [u8] {
        // A scan of one component has units of one block.
        let alone = self.components.iter().find(|it| header.starts_with(&[1, it.id]));
        let units = |axis: usize| {
            let most = self.components.iter().map(|it| it.blocks[axis]).max().unwrap_or(1);
            (self.size[axis] * alone.map_or(1, |it| it.blocks[axis])).div_ceil(8 * most)
        };
        let mut restarts =
            (units(0) * units(1) - 1).checked_div(self.restart_interval).unwrap_or(0);
        let end = data.windows(2).position(|pair| match pair {
            [0xff, 0xd0..=0xd7] if restarts > 0 => {
                restarts -= 1;
                false
            }
            _ => matches!(pair, [0xff, 1..=0xfe]),
        });
        &data[end.unwrap_or(data.len())..]
    }

    /// The nearest coding that the encoder can write, which subsamples both chromas alike, by 1, 2
    /// or 4.
    fn coding(&self) -> Option<JpegCoding> {
        let [luma, blue, red] = match &self.components[..] {
            [grey] => [grey; 3],
            [luma, blue, red] => [luma, blue, red],
            _ => return None,
        };
        let ratio = |axis: usize| luma.blocks[axis] / blue.blocks[axis].max(red.blocks[axis]);
        let sampling = [0, 1].map(|axis| 1 << ratio(axis).clamp(1, 4).ilog2());
        Some(JpegCoding {
            steps: Box::new([
                self.tables[luma.table]?,
                self.tables[blue.table]?,
                self.tables[red.table]?,
            ]),
            // A minimum coded unit holds at most ten blocks.
            sampling: if sampling == [4, 4] { [2, 2] } else { sampling },
        })
    }
}

fn note_segment(marker: u8, data: &[u8], notes: &mut Notes) {
    match marker {
        0xe0 if data.starts_with(b"JFXX") => notes.remove(notes::THUMBNAIL),
        0xe0 if data.starts_with(b"JFIF") => note_jfif(data, notes),
        0xe1 if data.starts_with(b"Exif\0") => notes.exif(data.get(6..).unwrap_or_default()),
        0xe1 if data.starts_with(b"http://ns.adobe.com/") => notes.xmp(data),
        0xe2 if data.starts_with(b"ICC_PROFILE") => {}
        0xe2 if data.starts_with(b"MPF\0") => note_other_pictures(&data[4..], notes),
        0xeb if data.starts_with(b"JP") => notes.remove(notes::CREDENTIALS),
        0xed => notes.remove(notes::IPTC),
        // This segment only names the colour model.
        0xee if data.starts_with(b"Adobe") => {}
        0xe0..=0xef => notes.remove(notes::OTHER),
        0xfe => notes.remove(notes::COMMENTS),
        _ => {}
    }
}

/// Most of a JPEG's other pictures are previews, depth maps and gain maps, which belong to the first.
fn note_other_pictures(index: &[u8], notes: &mut Notes) {
    notes.remove(notes::ATTACHMENTS);
    let Ok(directory) = Directory::first(Source::Memory(index)) else { return };
    let entries = directory.bytes(tag::PICTURE_ENTRIES).unwrap_or_default().as_chunks::<16>().0;
    let [kind, length] =
        [0, 4].map(|at| move |entry: &[u8; 16]| directory.integer(&entry[at..at + 4]));
    let is_a_view = |entry| match kind(entry) >> 16 & 0xff {
        // Of a panorama or a stereo pair.
        2 => true,
        // The type is left open. A map is far smaller than its picture, or is announced in XMP.
        0 => 2 * length(entry) > length(&entries[0]) && !notes.removed.contains(&notes::XMP),
        _ => false,
    };
    if entries.iter().skip(1).any(is_a_view) {
        notes.several_pictures();
    }
}

fn note_jfif(data: &[u8], notes: &mut Notes) {
    if data.len() > 16 {
        notes.remove(notes::THUMBNAIL);
    }
    let Ok([unit, x0, x1, y0, y1]) = field(data, 7) else { return };
    let inches = match unit {
        1 => Some(1.0),
        2 => Some(Resolution::INCHES_PER_CENTIMETRE),
        _ => None,
    };
    let density = [[x0, x1], [y0, y1]].map(|pixels| u16::from_be_bytes(pixels).into());
    notes.origin.resolution = Resolution::new(density, inches).or(notes.origin.resolution);
}
