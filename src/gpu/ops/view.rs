//! Drawing a view of an image that is on the GPU, by `shaders/view.wgsl`.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::pixels::PIXEL_THREADS;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::file::ToSrgb;
use crate::gpu::bands::{BandUniform, Bands};
use crate::gpu::runtime::{Buffer, Command, Device, Launch, Recording, Scratch, Slot, transfer};
use crate::gpu::shader::Shader;
use crate::spec::view::View;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ViewUniform {
    size: [u32; 2],
    origin: [f32; 2],
    stride: f32,
    split: u32,
    samples: u32,
    pitch: u32,
    to_srgb: [[f32; 4]; 3],
    has_profile: u32,
    premultiplies: u32,
    stretch: [f32; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ViewParams {
    band: BandUniform,
    view: ViewUniform,
}

/// A view of an original and its result.
pub struct Scene<'a> {
    pub original: &'a Bands,
    pub result: &'a Bands,
    pub profile: Option<&'a ToSrgb>,
    pub view: &'a View,
}

/// Queues the drawing of a scene as 8-bit RGBA, in rows of `pitch` pixels. Returns their buffer.
pub fn draw(device: &Device, scene: &Scene<'_>, pitch: usize, premultiplies: bool) -> Rc<Buffer> {
    let Scene { original, result, profile, view } = *scene;
    let matrix = profile.map_or([[0.0; 3]; 3], |profile| profile.matrix);
    let uniform = ViewUniform {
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
        stretch: view.stretch(original.top),
    };
    let curves =
        profile.map(|profile| (Slot::Table, device.buffers.table_of("curves", &profile.curves)));
    let bitmap = device.buffers.scratch(Scratch::Bitmap, 4 * pitch * view.height);
    let launches = original.bands.iter().zip(&result.bands).map(|(before, after)| {
        let buffers = [
            (Slot::Input, &before.buffer),
            (Slot::SecondInput, &after.buffer),
            (Slot::Output, &bitmap),
        ];
        let params = ViewParams { band: original.uniform(before), view: uniform };
        Launch {
            shader: Shader::View,
            params: bytemuck::bytes_of(&params).into(),
            buffers: buffers
                .map(|(slot, buffer)| (slot, buffer.clone()))
                .into_iter()
                .chain(curves.clone())
                .collect(),
            groups: (view.width * view.height).div_ceil(PIXEL_THREADS),
            cost: (view.width * view.height) as f64,
        }
    });
    let mut recording = Recording(vec![Command::Clear(bitmap.clone())]);
    recording.add(launches);
    device.queue.push(recording);
    bitmap
}

/// The view as 8-bit RGBA, not premultiplied.
pub async fn draw_to_bytes(
    device: &Device,
    scene: &Scene<'_>,
    progress: Progress<'_>,
) -> Result<Vec<u8>> {
    let bitmap = draw(device, scene, scene.view.width, false);
    let mut bytes = vec![0; 4 * scene.view.width * scene.view.height];
    transfer::read_into(device, &bitmap, &mut bytes, progress).await.map(|()| bytes)
}
