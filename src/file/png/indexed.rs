//! Stores an image of few colours in a byte a pixel or less, without changing any of them.

use crate::data::image::{Image, Samples};

pub struct Indexed {
    /// Bits in an index: 1, 2, 4 or 8.
    pub bits: usize,
    /// The colour of each index. `None` for grey, whose indices are its levels in fewer bits.
    pub palette: Option<Vec<[u8; 4]>>,
    indices: Vec<u8>,
    width: usize,
}

impl Indexed {
    /// `None` if the image has too many colours to gain.
    pub fn new(image: &Image) -> Option<Self> {
        let Samples::U8(samples) = &image.samples else { return None };
        let (bits, palette, indices) = match image.channels {
            1 => {
                let step = |bits: usize| 255 / ((1_u8 << bits) - 1);
                let holds = |&bits: &usize| samples.iter().all(|level| level % step(bits) == 0);
                let bits = [1, 2, 4].into_iter().find(holds)?;
                (bits, None, samples.iter().map(|level| level / step(bits)).collect())
            }
            // A palette would come back as colour.
            2 => return None,
            _ => {
                let (palette, indices) = index_colours(image)?;
                let bits = [1, 2, 4, 8].into_iter().find(|bits| palette.len() <= 1 << bits)?;
                (bits, Some(palette), indices)
            }
        };
        Some(Self { bits, palette, indices, width: image.width })
    }

    /// Each row's indices, packed from the high bits of a byte.
    pub fn rows(&self) -> impl Iterator<Item = Vec<u8>> {
        let pack = |indices: &[u8]| {
            let shifts = (0..8).step_by(self.bits).rev();
            indices.iter().zip(shifts).fold(0, |byte, (index, shift)| byte | index << shift)
        };
        self.indices
            .chunks(self.width)
            .map(move |row| row.chunks(8 / self.bits).map(pack).collect())
    }
}

/// The colours in the order that they appear, and each pixel's index. `None` past 256 colours.
fn index_colours(image: &Image) -> Option<(Vec<[u8; 4]>, Vec<u8>)> {
    // Each colour with its index, sorted by colour.
    let mut known: Vec<(u32, u8)> = Vec::new();
    let (mut palette, mut indices) = (Vec::new(), Vec::new());
    for pixel in 0..image.width * image.height {
        let colour = image.rgba(pixel).map(|level| level as u8);
        let key = u32::from_ne_bytes(colour);
        indices.push(match known.binary_search_by_key(&key, |&(key, _)| key) {
            Ok(place) => known[place].1,
            Err(place) => {
                let index = u8::try_from(palette.len()).ok()?;
                known.insert(place, (key, index));
                palette.push(colour);
                index
            }
        });
    }
    Some((palette, indices))
}
