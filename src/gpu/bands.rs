//! An image on the GPU: packed RGBA pixels, in bands of rows that each fit one binding.

use std::rc::Rc;

use super::buffer::{Buffer, STORAGE};
use super::device::Gpu;
use super::mapping::Piece;
use super::transfer::PIECE_BYTES;
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::data::image::{Image, Samples};

pub struct Band {
    pub first_row: usize,
    pub rows: usize,
    pub buffer: Rc<Buffer>,
}

pub struct Bands {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) top: u16,
    pub(super) bands: Vec<Band>,
}

impl Bands {
    fn pixel_bytes(top: u16) -> usize {
        if top == 255 { 4 } else { 8 }
    }

    pub fn bytes(&self) -> usize {
        self.width * self.height * Self::pixel_bytes(self.top)
    }

    /// Twin: `Band` in `shaders/pixels.wgsl`.
    pub(super) fn uniform(&self, band: &Band) -> [u8; 16] {
        bytemuck::cast(
            [self.width, band.first_row, band.rows, usize::from(self.top > 255)].map(|n| n as u32),
        )
    }
}

impl Gpu {
    fn bands_like(&self, image: &Image) -> Result<Bands> {
        let row_bytes = image.width * Bands::pixel_bytes(image.top());
        let [ordinary, largest] = self.buffer_cells();
        if row_bytes / 4 > largest {
            return Err(Error::TooLarge(
                "One row of the image is too long for this GPU's largest buffer.".into(),
            ));
        }
        let most_rows = (4 * ordinary / row_bytes).max(1);
        let band = |first_row: usize| {
            let rows = most_rows.min(image.height - first_row);
            let buffer =
                Buffer::new(&self.device, &self.tally.content, "pixels", rows * row_bytes, STORAGE);
            Band { first_row, rows, buffer: Rc::new(buffer) }
        };
        let bands = (0..image.height).step_by(most_rows).map(band).collect();
        Ok(Bands { width: image.width, height: image.height, top: image.top(), bands })
    }

    /// Room for an image like this one.
    pub async fn allocate(&self, like: &Image) -> Result<Bands> {
        self.guard(async { self.bands_like(like) }).await
    }

    pub async fn upload(&self, image: &Image) -> Result<Bands> {
        let bands = self.allocate(image).await?;
        self.overwrite(&bands, image).await.map(|()| bands)
    }

    pub async fn overwrite(&self, bands: &Bands, image: &Image) -> Result<()> {
        match &image.samples {
            Samples::U8(samples) => {
                self.guard(self.write_bands(bands, samples, image.channels, u8::MAX)).await
            }
            Samples::U16(samples) => {
                self.guard(self.write_bands(bands, samples, image.channels, u16::MAX)).await
            }
        }
    }

    async fn write_bands<T: bytemuck::Pod>(
        &self,
        bands: &Bands,
        samples: &[T],
        channels: usize,
        top: T,
    ) -> Result<()> {
        let (piece_pixels, mut widened) = (PIECE_BYTES / size_of::<[T; 4]>(), Vec::new());
        for band in &bands.bands {
            let samples = &samples[band.first_row * bands.width * channels..]
                [..band.rows * bands.width * channels];
            for (number, mut piece) in samples.chunks(piece_pixels * channels).enumerate() {
                if channels < 4 {
                    widened.clear();
                    match channels {
                        1 => widened.extend(piece.iter().map(|&grey| [grey, grey, grey, top])),
                        2 => widened.extend(
                            piece.as_chunks().0.iter().map(|&[grey, a]| [grey, grey, grey, a]),
                        ),
                        _ => widened
                            .extend(piece.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, top])),
                    }
                    piece = widened.as_flattened();
                }
                self.write(&band.buffer, number * PIECE_BYTES, bytemuck::cast_slice(piece));
            }
            // The driver holds a copy of all that is written until it has been delivered.
            self.wait().await?;
        }
        Ok(())
    }

    /// The bands as an image with the channels and profile of `like`.
    pub async fn download(&self, bands: &Bands, like: &Image) -> Result<Image> {
        let samples = match like.samples {
            Samples::U8(_) => Samples::U8(self.read_samples(bands, like.channels).await?),
            Samples::U16(_) => Samples::U16(self.read_samples(bands, like.channels).await?),
        };
        Ok(Image { samples, profile: like.profile.clone(), ..*like })
    }

    async fn read_samples<T: bytemuck::Pod>(
        &self,
        bands: &Bands,
        channels: usize,
    ) -> Result<Vec<T>> {
        let mut samples = memory::zeroed(bands.width * bands.height * channels)?;
        let pixel_bytes = size_of::<[T; 4]>();
        self.read_bands(bands, |offset, piece| {
            let target = &mut samples[offset / pixel_bytes * channels..];
            let read =
                || piece.0.chunks_exact(pixel_bytes).map(bytemuck::pod_read_unaligned::<[T; 4]>);
            match channels {
                1 => narrow(target, read().map(|[grey, ..]| [grey])),
                2 => narrow(target, read().map(|[grey, .., a]| [grey, a])),
                3 => narrow(target, read().map(|[r, g, b, _]| [r, g, b])),
                _ => piece.copy_to(bytemuck::cast_slice_mut(target)),
            }
        })
        .await?;
        Ok(samples)
    }

    /// Hands `take` the RGBA pixels piece by piece, each with its offset in bytes.
    pub async fn read_bands(
        &self,
        bands: &Bands,
        mut take: impl FnMut(usize, Piece),
    ) -> Result<()> {
        let row_bytes = bands.bytes() / bands.height;
        self.guard(async {
            for band in &bands.bands {
                let take = |offset, piece| take(band.first_row * row_bytes + offset, piece);
                self.read(&band.buffer, band.rows * row_bytes, take).await?;
            }
            Ok(())
        })
        .await
    }
}

fn narrow<T, const CHANNELS: usize>(
    samples: &mut [T],
    pixels: impl Iterator<Item = [T; CHANNELS]>,
) {
    for (target, pixel) in samples.as_chunks_mut().0.iter_mut().zip(pixels) {
        *target = pixel;
    }
}
