//! Drawing a view of an image that is on the GPU, by `shaders/view.wgsl`.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::bands::Bands;
use super::buffer::{Buffer, Scratch};
use super::device::Gpu;
use super::launch::{Launch, Sequence};
use super::planes::THREADS;
use super::shader::Shader;
use crate::base::error::Result;
use crate::file::ToSrgb;
use crate::spec::view::View;

/// Twin: `View` in `shaders/view.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniform {
    size: [u32; 2],
    origin: [f32; 2],
    stride: f32,
    split: u32,
    samples: u32,
    pitch: u32,
    to_srgb: [[f32; 4]; 3],
    has_profile: u32,
    premultiplies: u32,
    padding: [u32; 2],
}

/// A view of an original and its result.
pub struct Scene<'a> {
    pub original: &'a Bands,
    pub result: &'a Bands,
    pub profile: Option<&'a ToSrgb>,
    pub view: &'a View,
}

impl Gpu {
    /// The view as 8-bit RGBA, not premultiplied.
    pub async fn draw_to_bytes(&self, scene: &Scene<'_>) -> Result<Vec<u8>> {
        self.guard(async {
            let bitmap = self.draw(scene, scene.view.width, false).await;
            let mut bytes = vec![0; 4 * scene.view.width * scene.view.height];
            self.read_into(&bitmap, &mut bytes).await.map(|()| bytes)
        })
        .await
    }

    /// The view as a bitmap that never leaves the GPU.
    #[cfg(target_arch = "wasm32")]
    pub async fn draw_to_bitmap(&self, scene: &Scene<'_>) -> Result<web_sys::ImageBitmap> {
        self.guard(async {
            let canvas = self
                .canvas
                .get_or_init(|| super::browser::Canvas::new(self))
                .as_ref()
                .map_err(Clone::clone)?;
            let View { width, height, .. } = *scene.view;
            let pitch = width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize / 4);
            let bitmap = self.draw(scene, pitch, true).await;
            canvas.show(self, &bitmap, [width as u32, height as u32], pitch as u32)
        })
        .await
    }

    async fn draw(&self, scene: &Scene<'_>, pitch: usize, premultiplies: bool) -> Rc<Buffer> {
        self.pipelines.start(Shader::View).await;
        let Scene { original, result, profile, view } = *scene;
        let matrix = profile.map_or([[0.0; 3]; 3], |profile| profile.matrix);
        let uniform = Uniform {
            size: [view.width as u32, view.height as u32],
            origin: [view.x as f32, view.y as f32],
            stride: view.stride() as f32,
            split: view.split as u32,
            samples: view.samples() as u32,
            pitch: pitch as u32,
            to_srgb: std::array::from_fn(|column| {
                [matrix[0][column], matrix[1][column], matrix[2][column], 0.0]
            }),
            has_profile: profile.is_some().into(),
            premultiplies: premultiplies.into(),
            padding: [0; 2],
        };
        let curves = profile.map(|profile| {
            (3, self.table("curves", profile.curves.iter().map(|&light| light.into())))
        });
        let bitmap = self.scratch(Scratch::Bitmap, 4 * pitch * view.height);
        let launches = original.bands.iter().zip(&result.bands).map(|(before, after)| Launch {
            shader: Shader::View,
            params: [&original.uniform(before), bytemuck::bytes_of(&uniform)].concat(),
            buffers: [(1, before.buffer.clone()), (2, after.buffer.clone()), (5, bitmap.clone())]
                .into_iter()
                .chain(curves.clone())
                .collect(),
            groups: (view.width * view.height).div_ceil(THREADS),
            cost: 1.0,
        });
        let mut sequence = Sequence::default();
        sequence.launch(self, launches);
        let mut encoder = self.encoder();
        encoder.clear_buffer(&bitmap, 0, None);
        super::launch::encode(&mut encoder, sequence.iter(), None);
        self.queue.submit([encoder.finish()]);
        bitmap
    }
}
