//! An image on the GPU: packed RGBA pixels, in bands of rows that each fit one binding.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::runtime::transfer::{self, HostBytes, PIECE_BYTES};
use super::runtime::{Buffer, Command, Device, Piece, Recording, STORAGE};
use crate::base::error::{Error, Result};
use crate::base::grid::{Block, Dims};
use crate::base::progress::Progress;
use crate::data::image::{Image, Samples};

pub struct Band {
    pub first_row: usize,
    pub rows: usize,
    pub buffer: Rc<Buffer>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BandUniform {
    width: u32,
    first_row: u32,
    rows: u32,
    is_16_bit: u32,
}

pub struct Bands {
    pub width: usize,
    pub height: usize,
    pub(super) top: u16,
    pub(super) bands: Vec<Band>,
}

impl Bands {
    /// Allocates an image of this size and top level, in bands of about `band_bytes`.
    pub(super) fn new(
        device: &Device,
        [height, width]: [usize; 2],
        top: u16,
        band_bytes: usize,
    ) -> Result<Self> {
        let row_bytes = width * Self::pixel_bytes(top);
        if row_bytes > device.largest_binding() {
            return Err(Error::TooLarge(
                "One row of the image is too long for this GPU's largest buffer.".into(),
            ));
        }
        let most_rows = (band_bytes / row_bytes).max(1);
        let band = |first_row: usize| {
            let rows = most_rows.min(height - first_row);
            Band { first_row, rows, buffer: device.buffers.for_pixels(rows * row_bytes) }
        };
        Ok(Self { width, height, top, bands: (0..height).step_by(most_rows).map(band).collect() })
    }

    /// 8-bit pixels in one band, at the start of a buffer.
    pub(super) fn in_buffer(buffer: Rc<Buffer>, [_, height, width]: Dims) -> Self {
        Self { width, height, top: 255, bands: vec![Band { first_row: 0, rows: height, buffer }] }
    }

    /// Allocates another image like this one, in the same bands.
    pub(super) fn blank(&self, device: &Device) -> Self {
        self.like(&|bytes| device.buffers.for_pixels(bytes))
    }

    /// Like [`Bands::blank`], but counted as working memory, so that it does not shrink the tiles.
    pub(super) fn spare(&self, device: &Device) -> Self {
        self.like(&|bytes| device.buffers.working("spare pixels", bytes, STORAGE))
    }

    fn like(&self, allocate: &dyn Fn(usize) -> Rc<Buffer>) -> Self {
        let band = |band: &Band| Band { buffer: allocate(band.buffer.size() as usize), ..*band };
        Self { bands: self.bands.iter().map(band).collect(), ..*self }
    }

    pub(super) fn pixel_bytes(top: u16) -> usize {
        if top == 255 { 4 } else { 8 }
    }

    pub fn is_one_band(&self) -> bool {
        self.bands.len() == 1
    }

    pub fn bytes(&self) -> usize {
        self.width * self.height * Self::pixel_bytes(self.top)
    }

    /// The browser's own handle on the first band.
    #[cfg(bindings)]
    pub fn as_webgpu(&self) -> wasm_bindgen::JsValue {
        self.bands[0].buffer.as_webgpu().cloned().into()
    }

    pub(super) fn dims(&self) -> Dims {
        [1, self.height, self.width]
    }

    pub(super) fn uniform(&self, band: &Band) -> BandUniform {
        BandUniform {
            width: self.width as u32,
            first_row: band.first_row as u32,
            rows: band.rows as u32,
            is_16_bit: (self.top > 255).into(),
        }
    }

    /// The parts of a box that lie in one band each, with the band's number. The box may wrap round.
    pub(super) fn parts(&self, block: Block) -> impl Iterator<Item = (usize, Block)> {
        block.unwrapped(self.dims()).flat_map(move |block| {
            self.bands.iter().enumerate().filter_map(move |(number, band)| {
                let rows = Block::of(band.first_row..band.first_row + band.rows, 0..self.width);
                Some((number, block.intersection(rows)?))
            })
        })
    }

    pub(super) fn copy_to(&self, target: &Self) -> Recording {
        let copy =
            |(from, to): (&Band, &Band)| Command::Copy(from.buffer.clone(), to.buffer.clone());
        self.bands.iter().zip(&target.bands).map(copy).collect()
    }

    pub(super) async fn write(
        &self,
        device: &Device,
        image: &Image,
        progress: Progress<'_>,
    ) -> Result<()> {
        match &image.samples {
            Samples::U8(samples) => {
                self.write_samples(device, samples, image.channels, u8::MAX, progress).await
            }
            Samples::U16(samples) => {
                self.write_samples(device, samples, image.channels, u16::MAX, progress).await
            }
        }
    }

    /// Writes 8-bit RGB images, each into the one band of its picture. A thread for each widens its pixels,
    /// which takes longer than their way to the GPU.
    #[cfg(not(target_arch = "wasm32"))]
    pub(super) fn write_frames(device: &Device, pictures: &[Self], images: &[&Image]) {
        /// So many pixels stay in the cache between their widening and their copy.
        const PIECE: usize = 1 << 17;
        let queue = transfer::shared_queue(device);
        let buffers = pictures.iter().map(|it| &**it.bands[0].buffer);
        crate::base::parallel::for_each(buffers.zip(images), |(buffer, image)| {
            let mut widened = vec![[0; 4]; PIECE];
            for (number, piece) in image.bytes().chunks(3 * PIECE).enumerate() {
                let pixels = &mut widened[..piece.len() / 3];
                widen_rgb(piece, pixels, u8::MAX);
                queue.write_buffer(buffer, (4 * PIECE * number) as u64, pixels.as_flattened());
            }
        });
        queue.submit([]);
    }

    async fn write_samples<T: bytemuck::Pod>(
        &self,
        device: &Device,
        samples: &[T],
        channels: usize,
        top: T,
        progress: Progress<'_>,
    ) -> Result<()> {
        let (piece_pixels, mut widened) = (PIECE_BYTES / size_of::<[T; 4]>(), Vec::new());
        for band in &self.bands {
            if band.first_row > 0 {
                // The driver holds a copy of all that is written until it has been delivered.
                device.queue.wait(progress).await?;
            }
            let samples = &samples[band.first_row * self.width * channels..]
                [..band.rows * self.width * channels];
            for (number, mut piece) in samples.chunks(piece_pixels * channels).enumerate() {
                if channels < 4 {
                    widened.clear();
                    match channels {
                        1 => widened.extend(piece.iter().map(|&grey| [grey, grey, grey, top])),
                        2 => widened.extend(
                            piece.as_chunks().0.iter().map(|&[grey, a]| [grey, grey, grey, a]),
                        ),
                        _ => {
                            widened.resize(piece.len() / 3, [top; 4]);
                            widen_rgb(piece, &mut widened, top);
                        }
                    }
                    piece = widened.as_flattened();
                }
                transfer::write(
                    device,
                    &band.buffer,
                    number * PIECE_BYTES,
                    HostBytes::Own(bytemuck::cast_slice(piece)),
                    progress,
                )
                .await?;
            }
        }
        Ok(())
    }

    /// The bands as an image with the channels and profile of `like`.
    pub(super) async fn read(
        &self,
        device: &Device,
        like: &Image,
        progress: Progress<'_>,
    ) -> Result<Image> {
        let mut image = like.blank(self.dims())?;
        let take = &mut |offset, piece: Piece| {
            narrow_piece(&piece, like, &mut image.bytes_mut()[offset / 4 * like.channels..]);
        };
        self.read_pieces(device, progress, take).await?;
        Ok(image)
    }

    /// Hands `take` the RGBA pixels piece by piece, each with its offset in bytes.
    pub(super) async fn read_pieces(
        &self,
        device: &Device,
        progress: Progress<'_>,
        take: &mut dyn FnMut(usize, Piece),
    ) -> Result<()> {
        let row_bytes = self.bytes() / self.height;
        for band in &self.bands {
            let take = &mut |offset, piece| take(band.first_row * row_bytes + offset, piece);
            transfer::read(device, &band.buffer, band.rows * row_bytes, progress, take).await?;
        }
        Ok(())
    }
}

/// Copies a piece of RGBA pixels to the start of `target`, with only the channels of `like`.
pub fn narrow_piece(piece: &Piece, like: &Image, target: &mut [u8]) {
    fn keep<T: bytemuck::Pod>(piece: &Piece, channels: usize, target: &mut [T]) {
        let read = || {
            piece.0.chunks_exact(size_of::<[T; 4]>()).map(bytemuck::pod_read_unaligned::<[T; 4]>)
        };
        match channels {
            1 => narrow(target, read().map(|[grey, ..]| [grey])),
            2 => narrow(target, read().map(|[grey, .., a]| [grey, a])),
            3 => narrow_to_rgb(target, read()),
            _ => piece.copy_to(bytemuck::cast_slice_mut(target)),
        }
    }
    match like.samples {
        Samples::U8(_) => keep(piece, like.channels, target),
        Samples::U16(_) => keep::<[u8; 2]>(piece, like.channels, bytemuck::cast_slice_mut(target)),
    }
}

/// Each pixel but the last is moved with the sample after it, which takes one load and not three.
fn widen_rgb<T: Copy>(rgb: &[T], pixels: &mut [[T; 4]], top: T) {
    for (pixel, four) in pixels.iter_mut().zip(rgb.windows(4).step_by(3)) {
        pixel.copy_from_slice(four);
        pixel[3] = top;
    }
    if let (Some(pixel), Some(&[r, g, b])) = (pixels.last_mut(), rgb.last_chunk()) {
        *pixel = [r, g, b, top];
    }
}

/// Likewise, each pixel but the last is stored whole, and the next one overwrites its alpha.
fn narrow_to_rgb<T: Copy>(
    rgb: &mut [T],
    mut pixels: impl DoubleEndedIterator<Item = [T; 4]> + ExactSizeIterator,
) {
    let last = pixels.next_back();
    let count = pixels.len();
    pixels.enumerate().for_each(|(number, pixel)| rgb[3 * number..][..4].copy_from_slice(&pixel));
    last.inspect(|pixel| rgb[3 * count..][..3].copy_from_slice(&pixel[..3]));
}

fn narrow<T, const CHANNELS: usize>(
    samples: &mut [T],
    pixels: impl Iterator<Item = [T; CHANNELS]>,
) {
    for (target, pixel) in samples.as_chunks_mut().0.iter_mut().zip(pixels) {
        *target = pixel;
    }
}
