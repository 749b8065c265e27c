//! The Netpbm formats: PBM, PGM, PPM and PAM.
//!
//! These files are often typed or edited by hand, so the reader takes comments anywhere in the
//! text, and Windows line ends. The `image` crate takes the LF of a CRLF header for the first
//! pixel.

use super::fault::{Fault, span};
use super::notes::{self, Notes};
use super::watch::Watch;
use super::{profile, samples};
use crate::base::error::Error;
use crate::base::limits;
use crate::base::warning::Warning;
use crate::data::content::Content;
use crate::data::image::{Image, Samples};
use crate::data::origin::Coding;

struct Header {
    /// The digit after the `P`.
    variant: u8,
    width: u64,
    height: u64,
    channels: usize,
    maxval: u16,
}

/// Reads at most so many of the pictures that follow each other in a file.
pub(super) fn read(
    bytes: &[u8],
    most: usize,
    notes: &mut Notes,
    watch: &Watch,
) -> Result<Vec<Content>, Fault> {
    let rest = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    // A PBM has a bit for each pixel, and any other kind a byte at least.
    watch.announce(bytes.len() as u64 * if rest[1] == b'4' { 8 } else { 1 });
    let (mut text, mut pages, mut total) = (Text { rest, notes }, Vec::new(), 0);
    while let [b'P', b'1'..=b'7', ..] = text.rest {
        if pages.len() == most {
            text.notes.pages();
            break;
        }
        let image = read_picture(&mut text)?;
        total += image.bytes().len() as u64;
        if total > limits::DATA_BYTES || pages.len() as u64 == limits::FRAMES {
            let (frames, mebibytes) = (limits::FRAMES, limits::DATA_BYTES >> 20);
            let sentence = format!(
                "The file's pictures are past the limit, {frames} with {mebibytes} MiB in all."
            );
            return Err(Error::TooLarge(sentence).into());
        }
        pages.push(image.into());
        text.skip_blanks();
    }
    Ok(pages)
}

fn read_picture(text: &mut Text) -> Result<Image, Fault> {
    let bytes = text.rest;
    text.rest = &bytes[2..];
    let header = text.header(bytes[1] - b'0')?;
    let Header { variant, width, height, channels, maxval } = header;
    let deep = maxval > 255;
    samples::check_size(width, height, channels, deep)?;
    let count = width * height * channels as u64;

    let mut image = if variant <= 3 {
        // Each sample takes a character at least.
        span(text.rest, 0, count)?;
        fill(&header, &mut || if variant == 1 { text.bit() } else { text.number() })?
    } else if variant == 4 {
        let row_bytes = width.div_ceil(8) as usize;
        let rows = text.raster(bytes, row_bytes as u64 * height)?.chunks_exact(row_bytes);
        let mut bits = rows
            .flat_map(|row| (0..width as usize).map(|x| u64::from(!row[x / 8] >> (7 - x % 8) & 1)));
        fill(&header, &mut || bits.next().ok_or(Fault::CutShort))?
    } else {
        let raster = text.raster(bytes, count << u8::from(deep))?;
        if maxval == 255 {
            Image::new(width as usize, height as usize, channels, raster.to_vec())?
        } else {
            let mut levels = raster
                .chunks_exact(1 + usize::from(deep))
                .map(|level| level.iter().fold(0, |high, &low| high << 8 | u64::from(low)));
            fill(&header, &mut || levels.next().ok_or(Fault::CutShort))?
        }
    };
    image.origin.maxval = Some(maxval);
    if variant == 1 || variant == 4 {
        image.origin.coding = Coding::Indexed;
    }
    Ok(image)
}

/// Makes an image of the levels that `next` gives, stretched to the full 8 or 16 bits.
fn fill(header: &Header, next: &mut dyn FnMut() -> Result<u64, Fault>) -> Result<Image, Fault> {
    let maxval = header.maxval;
    let mut image = samples::blank(header.width, header.height, header.channels, maxval > 255)?;
    let mut stretched = |top: u16| match next()? {
        level if level <= maxval.into() => Ok(samples::rescale(level as u16, maxval, top)),
        level => Err(Fault::damaged(format!("the sample {level} is above the maxval {maxval}"))),
    };
    match &mut image.samples {
        Samples::U8(samples) => {
            for sample in samples {
                *sample = stretched(255)? as u8;
            }
        }
        Samples::U16(samples) => {
            for sample in samples {
                *sample = stretched(u16::MAX)?;
            }
        }
    }
    Ok(image)
}

/// The part of the file that is still to be read.
struct Text<'a, 'n> {
    rest: &'a [u8],
    notes: &'n mut Notes,
}

impl<'a> Text<'a, '_> {
    fn header(&mut self, variant: u8) -> Result<Header, Fault> {
        let [width, height, channels, maxval] = match variant {
            1 | 4 => [self.number()?, self.number()?, 1, 1],
            2 | 5 => [self.number()?, self.number()?, 1, self.number()?],
            3 | 6 => [self.number()?, self.number()?, 3, self.number()?],
            _ => self.pam_fields()?,
        };
        if !(1..=4).contains(&channels) {
            return Err(Fault::unsupported(format!("{channels} channels")));
        }
        let Ok(maxval @ 1..) = u16::try_from(maxval) else {
            return Err(Fault::damaged(format!("its maxval is {maxval}, not from 1 to 65535")));
        };
        Ok(Header { variant, width, height, channels: channels as usize, maxval })
    }

    fn pam_fields(&mut self) -> Result<[u64; 4], Fault> {
        let mut fields = [0; 4];
        loop {
            match self.word()? {
                b"WIDTH" => fields[0] = self.number()?,
                b"HEIGHT" => fields[1] = self.number()?,
                b"DEPTH" => fields[2] = self.number()?,
                b"MAXVAL" => fields[3] = self.number()?,
                b"CMYK" => return Err(Fault::unsupported("CMYK samples")),
                b"ENDHDR" => return Ok(fields),
                _ => {}
            }
        }
    }

    fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> &'a [u8] {
        let end = self.rest.iter().position(|&byte| !belongs(byte)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    fn skip_comment(&mut self) {
        if self.rest.starts_with(b"#") {
            self.notes.remove(notes::COMMENTS);
            self.take_while(|byte| byte != b'\n' && byte != b'\r');
        }
    }

    fn skip_blanks(&mut self) {
        self.skip_comment();
        while !self.take_while(is_blank).is_empty() {
            self.skip_comment();
        }
    }

    fn word(&mut self) -> Result<&'a [u8], Fault> {
        self.skip_blanks();
        let word = self.take_while(|byte| !is_blank(byte) && byte != b'#');
        if word.is_empty() { Err(Fault::CutShort) } else { Ok(word) }
    }

    fn number(&mut self) -> Result<u64, Fault> {
        let word = self.word()?;
        str::from_utf8(word).ok().and_then(|word| word.parse().ok()).ok_or_else(|| {
            let shown = word[..word.len().min(24)].escape_ascii();
            Fault::damaged(format!("“{shown}” stands where a whole number should"))
        })
    }

    /// A plain PBM's level. Its digits need no blanks between them, and 1 is black.
    fn bit(&mut self) -> Result<u64, Fault> {
        self.skip_blanks();
        match self.rest.split_off_first().ok_or(Fault::CutShort)? {
            b'0' => Ok(1),
            b'1' => Ok(0),
            _ => Err(Fault::damaged("a pixel is neither 0 nor 1")),
        }
    }

    /// The `length` bytes of binary samples, which follow the header of `file` after one line end.
    fn raster(&mut self, file: &[u8], length: u64) -> Result<&'a [u8], Fault> {
        // Blanks that trail the last number are header, if the samples then end with the file.
        let line = self.rest.iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
        let after = (self.rest.len() - line) as u64;
        match self.rest[line..] {
            [b'\n', ..] if after == length + 1 => self.rest = &self.rest[line..],
            [b'\r', b'\n', ..] if after == length + 2 => self.rest = &self.rest[line..],
            _ => self.skip_comment(),
        }
        // CR then LF is one line end, unless the header's other lines end in a bare CR.
        let header = &file[..file.len() - self.rest.len()];
        let crlf = self.rest.starts_with(b"\r\n")
            && (header.contains(&b'\n') || self.rest.len() as u64 > length + 1);
        let start = 1 + usize::from(crlf);
        let raster = span(self.rest, start as u64, length)?;
        self.rest = &self.rest[start + raster.len()..];
        Ok(raster)
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b'\t'..=b'\r' | b' ')
}

/// The media type and extension of the file that [`write`] makes.
pub(super) fn names(image: &Image) -> (&'static str, &'static str) {
    match image.channels {
        1 => ("image/x-portable-graymap", "pgm"),
        3 => ("image/x-portable-pixmap", "ppm"),
        _ => ("image/x-portable-arbitrarymap", "pam"),
    }
}

/// Writes pictures one after another, each with the maxval that it was read with.
pub(super) fn write(pages: &[&Content], warnings: &mut Vec<Warning>) -> Vec<u8> {
    let mut file = Vec::with_capacity(pages.iter().map(|page| page.bytes().len() + 100).sum());
    for image in pages.iter().filter_map(|page| page.as_image()) {
        profile::warn_of_loss(image, "PNM", warnings);
        samples::warn_of_resolution(&image.origin, "PNM", warnings);
        write_picture(image, &mut file);
    }
    file
}

fn write_picture(image: &Image, file: &mut Vec<u8>) {
    let Image { width, height, channels, .. } = *image;
    let maxval = image.maxval().unwrap_or(image.top());
    let header = match channels {
        1 => format!("P5\n{width} {height}\n{maxval}\n"),
        3 => format!("P6\n{width} {height}\n{maxval}\n"),
        _ => format!(
            "P7\nWIDTH {width}\nHEIGHT {height}\nDEPTH {channels}\nMAXVAL {maxval}\n\
             TUPLTYPE {}_ALPHA\nENDHDR\n",
            if channels == 2 { "GRAYSCALE" } else { "RGB" }
        ),
    };
    file.extend(header.bytes());
    let own = samples::unstretched(image);
    samples::big_endian_rows(&own).for_each(|row| file.extend_from_slice(&row));
}
