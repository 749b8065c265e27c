//! Compiled shaders. All share one layout, and each is compiled once for a device.

use std::cell::RefCell;

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, Shared};

use super::recording::Slot;
use super::scopes::Scopes;
use crate::base::IS_WASM;
use crate::gpu::shader::Shader;

/// Whether shaders compile in the background, without blocking the caller.
pub const COMPILES_IN_BACKGROUND: bool = IS_WASM;

/// A compile in progress, which gives `None` if the driver refuses the shader.
type Compilation = Shared<LocalBoxFuture<'static, Option<wgpu::ComputePipeline>>>;

pub struct Pipelines {
    device: wgpu::Device,
    pub bindings: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    started: RefCell<Vec<(Shader, Compilation)>>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let entry = |binding: u32, ty| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty,
                has_dynamic_offset: binding == 0,
                min_binding_size: None,
            },
            count: None,
        };
        let storage = |slot: Slot| {
            entry(slot as u32, wgpu::BufferBindingType::Storage { read_only: !slot.is_written() })
        };
        let entries =
            [&[entry(0, wgpu::BufferBindingType::Uniform)][..], &Slot::ALL.map(storage)].concat();
        let label = Some("gpublur");
        let bindings = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label,
            entries: &entries,
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&bindings)],
            immediate_size: 0,
        });
        Self { device: device.clone(), bindings, layout, started: RefCell::default() }
    }

    pub fn has_started(&self, shader: Shader) -> bool {
        self.find(shader).is_some()
    }

    /// Whether the compile has ended, in success or in a refusal.
    pub fn has_ended(&self, shader: Shader) -> bool {
        self.find(shader).is_some_and(|compilation| compilation.peek().is_some())
    }

    /// Starts to compile a shader, unless that was done before. The compile goes on even if nobody
    /// waits for it.
    pub fn start(&self, shader: Shader) -> Compilation {
        let start = || {
            let compilation = compile(self.device.clone(), self.layout.clone(), shader);
            let compilation = compilation.boxed_local().shared();
            compilation.clone().now_or_never();
            #[cfg(target_arch = "wasm32")]
            wasm_bindgen_futures::spawn_local(compilation.clone().map(drop));
            self.started.borrow_mut().push((shader, compilation.clone()));
            compilation
        };
        self.find(shader).unwrap_or_else(start)
    }

    fn find(&self, shader: Shader) -> Option<Compilation> {
        self.started.borrow().iter().find(|(started, _)| *started == shader).map(|it| it.1.clone())
    }

    pub(super) fn get(&self, shader: Shader) -> wgpu::ComputePipeline {
        self.start(shader).now_or_never().flatten().expect("only compiled shaders are launched")
    }
}

/// Compiles in error scopes of its own, apart from any job's, so that a refusal costs only this
/// shader.
async fn compile(
    device: wgpu::Device,
    layout: wgpu::PipelineLayout,
    shader: Shader,
) -> Option<wgpu::ComputePipeline> {
    let (label, source) = (format!("{shader:?}"), shader.source());
    #[cfg(target_arch = "wasm32")]
    let _cached = {
        let scopes = Scopes::push(&device);
        let compiled = super::browser::compile_in_background(&device, &label, &source);
        drop(scopes);
        compiled.await.ok()?
    };
    let scopes = Scopes::push(&device);
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(&label),
        layout: Some(&layout),
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(&label),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        }),
        entry_point: Some("main"),
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    });
    scopes.pop().await.is_none().then_some(pipeline)
}
