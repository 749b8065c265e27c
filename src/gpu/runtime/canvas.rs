//! Showing pixels in a browser.

use super::device::Device;
use crate::base::error::{Error, Result};

/// A canvas that turns a buffer of pixels into an `ImageBitmap` without leaving the GPU.
pub struct Canvas {
    canvas: web_sys::OffscreenCanvas,
    surface: wgpu::Surface<'static>,
}

impl Canvas {
    pub fn new(device: &Device) -> Result<Self> {
        let canvas = web_sys::OffscreenCanvas::new(1, 1)
            .map_err(|_| Error::Gpu("there is no canvas.".into()))?;
        let surface = device
            .instance
            .create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas.clone()))
            .map_err(|error| Error::Gpu(error.to_string()))?;
        Ok(Self { canvas, surface })
    }

    /// Submits all that is queued together with the copy to the canvas. `pixels` is premultiplied
    /// 8-bit RGBA, in rows of `pitch` pixels.
    pub fn show(
        &self,
        device: &Device,
        pixels: &wgpu::Buffer,
        size: [u32; 2],
        pitch: u32,
    ) -> Result<web_sys::ImageBitmap> {
        let [width, height] = size;
        let configuration = wgpu::SurfaceConfiguration {
            usage: wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::RENDER_ATTACHMENT,
            format: wgpu::TextureFormat::Rgba8Unorm,
            color_space: wgpu::SurfaceColorSpace::Srgb,
            width,
            height,
            present_mode: wgpu::PresentMode::Fifo,
            desired_maximum_frame_latency: 1,
            alpha_mode: wgpu::CompositeAlphaMode::PreMultiplied,
            view_formats: Vec::new(),
        };
        let texture = || match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(frame) => Some(frame),
            _ => None,
        };
        // Firefox forgets the configuration whenever a picture is taken from the canvas.
        let frame = (self.surface.get_configuration().filter(|old| *old == configuration))
            .and_then(|_| texture())
            .or_else(|| {
                self.surface.configure(&device.raw, &configuration);
                texture()
            })
            .ok_or_else(|| Error::Gpu("the canvas gave no texture.".into()))?;
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * pitch), ..Default::default() };
        let source = wgpu::TexelCopyBufferInfo { buffer: pixels, layout };
        device.queue.flush_with(|encoder| {
            encoder.copy_buffer_to_texture(
                source,
                frame.texture.as_image_copy(),
                frame.texture.size(),
            );
        });
        device.queue.raw.present(frame);
        self.canvas
            .transfer_to_image_bitmap()
            .map_err(|_| Error::Gpu("the canvas gave no picture.".into()))
    }
}
