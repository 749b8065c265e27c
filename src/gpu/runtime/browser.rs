//! The few things that a browser's WebGPU offers and wgpu does not pass on.

use futures_util::future::{Either, select};
use js_sys::{Array, Function, JSON, Object, Promise, Proxy, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::recording::Slot;
use crate::base::error::Error;
use crate::base::progress::Progress;

#[wasm_bindgen]
extern "C" {
    type RawGpu;
    #[wasm_bindgen(method, js_name = requestAdapter)]
    fn request_adapter(this: &RawGpu, options: &JsValue) -> Promise;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, milliseconds: u32);

    type RawQueue;
    #[wasm_bindgen(method, catch, js_name = writeBuffer)]
    fn write_buffer(
        this: &RawQueue,
        buffer: &JsValue,
        at: usize,
        data: &JsValue,
        start: usize,
        length: usize,
    ) -> Result<(), JsValue>;

    type RawDevice;
    #[wasm_bindgen(method, getter)]
    fn queue(this: &RawDevice) -> RawQueue;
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

pub fn check_webgpu() -> Result<(), Error> {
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
    if info.name.to_ascii_lowercase().contains("swiftshader") {
        info.device_type = wgpu::DeviceType::Cpu;
    }
    info
}

/// Calls `request`, and meanwhile has `requestDevice` name only the limits on buffers. wgpu names
/// every limit that it knows, and a browser rejects a request with a limit that it does not know.
pub fn with_buffer_limits_only<T>(request: impl FnOnce() -> T) -> T {
    let prototype = property(&js_sys::global(), &["GPUAdapter", "prototype"]);
    let original = property(&prototype, &["requestDevice"]);
    let apply = Closure::<dyn Fn(Function, JsValue, Array) -> Result<JsValue, JsValue>>::new(
        |original: Function, adapter: JsValue, arguments: Array| {
            let descriptor = arguments.get(0);
            let limits = ["maxBufferSize", "maxStorageBufferBindingSize"]
                .map(|name| (name, property(&descriptor, &["requiredLimits", name])));
            Reflect::set(&descriptor, &"requiredLimits".into(), &object(&limits))?;
            original.call1(&adapter, &descriptor)
        },
    );
    let install = |method: &JsValue| _ = Reflect::set(&prototype, &"requestDevice".into(), method);
    install(&Proxy::new(&original, object(&[("apply", apply.as_ref().clone())]).unchecked_ref()));
    let requested = request();
    install(&original);
    requested
}

/// Compiles a shader without holding up the device's queue, which wgpu cannot do. While the
/// returned pipeline lives, the browser answers a request for an equal pipeline from its cache.
pub fn compile_in_background(device: &wgpu::Device, label: &str, source: &str) -> JsFuture {
    let device: &RawDevice =
        device.as_webgpu().expect("the only wasm backend is WebGPU").unchecked_ref();
    let entry = |binding: u32, kind: &str| {
        let buffer = format!(r#"{{"type":"{kind}","hasDynamicOffset":{}}}"#, binding == 0);
        format!(r#"{{"binding":{binding},"visibility":4,"buffer":{buffer}}}"#)
    };
    let storage = |slot: Slot| {
        entry(slot as u32, if slot.is_written() { "storage" } else { "read-only-storage" })
    };
    let entries = [&[entry(0, "uniform")][..], &Slot::ALL.map(storage)].concat();
    let entries =
        JSON::parse(&format!(r#"{{"entries":[{}]}}"#, entries.join(","))).expect("this is JSON");
    let groups = Array::of1(&device.create_bind_group_layout(&entries));
    let module = object(&[("label", label.into()), ("code", source.into())]);
    let module = device.create_shader_module(&module);
    JsFuture::from(device.create_compute_pipeline_async(&object(&[
        ("layout", device.create_pipeline_layout(&object(&[("bindGroupLayouts", groups.into())]))),
        ("compute", object(&[("module", module), ("entryPoint", "main".into())])),
    ])))
}

/// Writes a part of a JavaScript array to a buffer. wgpu takes only bytes that are in wasm memory.
#[cfg(bindings)]
pub fn write_buffer(
    device: &wgpu::Device,
    target: &wgpu::Buffer,
    at: usize,
    array: &js_sys::Uint8Array,
    part: std::ops::Range<usize>,
) -> Result<(), Error> {
    let (device, target) =
        device.as_webgpu().zip(target.as_webgpu()).expect("the only wasm backend is WebGPU");
    let written = device.unchecked_ref::<RawDevice>().queue().write_buffer(
        target,
        at,
        array,
        part.start,
        part.len(),
    );
    written.map_err(|_| Error::Invalid("The input could not be read.".into()))
}

/// Waits for `work` on a queue's device, and meanwhile keeps asking whether the job was cancelled.
pub async fn until_cancelled<T>(
    queue: &wgpu::Queue,
    work: impl Future<Output = T>,
    progress: Progress<'_>,
) -> Result<T, Error> {
    let mut work = std::pin::pin!(work);
    loop {
        // A future is lazy, so work that is done already starts no timer.
        let pause = pause(queue);
        if let Either::Left((output, _)) = select(work.as_mut(), std::pin::pin!(pause)).await {
            return Ok(output);
        }
        progress.check().await?;
    }
}

async fn pause(queue: &wgpu::Queue) {
    // Firefox looks for finished work ten times a second, and whenever more is submitted.
    let agent = property(&js_sys::global(), &["navigator", "userAgent"]).as_string();
    let needs_nudge = agent.is_some_and(|agent| agent.contains("Firefox/"));
    if needs_nudge {
        queue.submit([]);
    }
    let milliseconds = if needs_nudge { 1 } else { 4 };
    _ = JsFuture::from(Promise::new(&mut |resolve, _| set_timeout(&resolve, milliseconds))).await;
}
