//! The few things that a browser's WebGPU offers and wgpu does not pass on.

use futures_util::FutureExt;
use futures_util::future::{Either, select};
use js_sys::{JSON, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::device::Gpu;
use super::launch::{BINDINGS, FIRST_WRITABLE};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;

#[wasm_bindgen]
extern "C" {
    type RawGpu;
    #[wasm_bindgen(method, js_name = requestAdapter)]
    fn request_adapter(this: &RawGpu, options: &JsValue) -> Promise;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &js_sys::Function, milliseconds: u32);

    type RawDevice;
    #[wasm_bindgen(method, js_name = createShaderModule)]
    fn create_shader_module(this: &RawDevice, descriptor: &JsValue) -> JsValue;
    #[wasm_bindgen(method, js_name = createBindGroupLayout)]
    fn create_bind_group_layout(this: &RawDevice, descriptor: &JsValue) -> JsValue;
    #[wasm_bindgen(method, js_name = createPipelineLayout)]
    fn create_pipeline_layout(this: &RawDevice, descriptor: &JsValue) -> JsValue;
    #[wasm_bindgen(method, js_name = createComputePipelineAsync)]
    fn create_compute_pipeline_async(this: &RawDevice, descriptor: &JsValue) -> Promise;
}

/// The value at a path of property names; `undefined` if there is none.
fn property(object: &JsValue, path: &[&str]) -> JsValue {
    path.iter()
        .fold(object.clone(), |object, &key| Reflect::get(&object, &key.into()).unwrap_or_default())
}

fn object(entries: &[(&str, JsValue)]) -> JsValue {
    let object = Object::new();
    for (key, value) in entries {
        Reflect::set(&object, &(*key).into(), value).expect("a new object takes any key");
    }
    object.into()
}

fn navigator_gpu() -> JsValue {
    property(&js_sys::global(), &["navigator", "gpu"])
}

pub fn check_webgpu() -> Result<()> {
    let is_insecure = property(&js_sys::global(), &["isSecureContext"]) == JsValue::FALSE;
    match navigator_gpu().is_truthy() {
        true => Ok(()),
        false if is_insecure => {
            Err(Error::NoGpu("WebGPU needs a page served over HTTPS, or from localhost.".into()))
        }
        false => Err(Error::NoGpu("this browser or runtime does not offer WebGPU.".into())),
    }
}

/// Fills in the name, which browsers usually leave blank, from the vendor and architecture.
pub async fn with_name(
    mut info: wgpu::AdapterInfo,
    options: &wgpu::RequestAdapterOptions<'_, '_>,
) -> wgpu::AdapterInfo {
    if info.name.is_empty() {
        let is_low_power = options.power_preference == wgpu::PowerPreference::LowPower;
        let request = navigator_gpu().unchecked_into::<RawGpu>().request_adapter(&object(&[
            ("powerPreference", if is_low_power { "low-power" } else { "high-performance" }.into()),
            ("forceFallbackAdapter", options.force_fallback_adapter.into()),
        ]));
        let adapter = JsFuture::from(request).await.unwrap_or_default();
        let words =
            ["vendor", "architecture"].map(|key| property(&adapter, &["info", key]).as_string());
        let name = words.map(Option::unwrap_or_default).join(" ");
        info.name = if name.trim().is_empty() { "unnamed adapter" } else { name.trim() }.into();
    }
    if info.name.to_lowercase().contains("swiftshader") {
        info.device_type = wgpu::DeviceType::Cpu;
    }
    info
}

/// Compiles a shader without holding up the device's queue, which wgpu cannot do. While the
/// returned pipeline lives, the browser answers a request for an equal one from its cache.
pub fn compile_aside(device: &wgpu::Device, source: &str) -> JsFuture {
    let device: &RawDevice =
        device.as_webgpu().expect("the only wasm backend is WebGPU").unchecked_ref();
    let entry = |binding: u32| {
        let kind = match binding {
            0 => "uniform",
            FIRST_WRITABLE.. => "storage",
            _ => "read-only-storage",
        };
        format!(r#"{{"binding":{binding},"visibility":4,"buffer":{{"type":"{kind}"}}}}"#)
    };
    let entries: Vec<String> = (0..BINDINGS).map(entry).collect();
    let entries =
        JSON::parse(&format!(r#"{{"entries":[{}]}}"#, entries.join(","))).expect("this is JSON");
    let groups = js_sys::Array::of1(&device.create_bind_group_layout(&entries));
    let module = device.create_shader_module(&object(&[("code", source.into())]));
    JsFuture::from(device.create_compute_pipeline_async(&object(&[
        ("layout", device.create_pipeline_layout(&object(&[("bindGroupLayouts", groups.into())]))),
        ("compute", object(&[("module", module), ("entryPoint", "main".into())])),
    ])))
}

/// Waits for `work`, and meanwhile keeps asking whether the job was cancelled.
pub async fn until_cancelled(work: impl Future, progress: Progress<'_>) -> Result<()> {
    let mut work = std::pin::pin!(work.fuse());
    while work.as_mut().now_or_never().is_none() {
        let pause = JsFuture::from(Promise::new(&mut |resolve, _| set_timeout(&resolve, 10)));
        if let Either::Left(_) = select(work.as_mut(), pause).await {
            break;
        }
        progress.standing().report(0.0).await?;
    }
    Ok(())
}

/// A canvas that turns a buffer of pixels into an `ImageBitmap` without leaving the GPU.
pub struct Canvas {
    canvas: web_sys::OffscreenCanvas,
    surface: wgpu::Surface<'static>,
}

impl Canvas {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        let canvas = web_sys::OffscreenCanvas::new(1, 1)
            .map_err(|_| Error::Gpu("there is no canvas.".into()))?;
        let surface = gpu
            .instance
            .create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas.clone()))
            .map_err(|error| Error::Gpu(error.to_string()))?;
        Ok(Self { canvas, surface })
    }

    /// `pixels` is premultiplied 8-bit RGBA, in rows of `pitch` pixels.
    pub(super) fn show(
        &self,
        gpu: &Gpu,
        pixels: &wgpu::Buffer,
        size: [u32; 2],
        pitch: u32,
    ) -> Result<web_sys::ImageBitmap> {
        let [width, height] = size;
        if self.surface.get_configuration().is_none_or(|old| [old.width, old.height] != size) {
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
            self.surface.configure(&gpu.device, &configuration);
        }
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            return Err(Error::Gpu("the canvas gave no texture.".into()));
        };
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * pitch), ..Default::default() };
        let mut encoder = gpu.encoder();
        encoder.copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer: pixels, layout },
            frame.texture.as_image_copy(),
            frame.texture.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        gpu.queue.present(frame);
        self.canvas
            .transfer_to_image_bitmap()
            .map_err(|_| Error::Gpu("the canvas gave no picture.".into()))
    }
}
