//! Compiled shaders. All share one layout, and each is compiled once for a device.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, Shared, join_all};

use super::mapping::until_cancelled;
use super::recording::Slot;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::gpu::shader::Shader;

type Compilation = Shared<LocalBoxFuture<'static, Rc<Compiled>>>;

/// Whatever must live for the driver to keep a shader that was compiled aside.
#[cfg(target_arch = "wasm32")]
type Compiled = Option<wasm_bindgen::JsValue>;
#[cfg(not(target_arch = "wasm32"))]
type Compiled = ();

pub struct Pipelines {
    device: wgpu::Device,
    pub bindings: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    started: RefCell<HashMap<Shader, Compilation>>,
    made: RefCell<HashMap<Shader, wgpu::ComputePipeline>>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let entry = |binding: u32, ty| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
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
        Self {
            device: device.clone(),
            bindings,
            layout,
            started: RefCell::default(),
            made: RefCell::default(),
        }
    }

    /// Whether [`Pipelines::get`] would answer without a compile.
    pub fn is_ready(&self, shader: Shader) -> bool {
        self.started.borrow().get(&shader).is_some_and(|compilation| compilation.peek().is_some())
    }

    pub fn is_compiling(&self) -> bool {
        self.started.borrow().values().any(|compilation| compilation.peek().is_none())
    }

    /// Starts to compile a shader, unless that was done before.
    pub fn start(&self, shader: Shader) -> Compilation {
        self.started
            .borrow_mut()
            .entry(shader)
            .or_insert_with(|| self.compile_aside(shader))
            .clone()
    }

    #[cfg(target_arch = "wasm32")]
    fn compile_aside(&self, shader: Shader) -> Compilation {
        // A failure here comes up again, as an error, when the pipeline is made.
        let pipeline = super::browser::compile_aside(&self.device, &shader.source());
        let compilation = pipeline.map(|pipeline| Rc::new(pipeline.ok())).boxed_local().shared();
        wasm_bindgen_futures::spawn_local(compilation.clone().map(drop));
        compilation
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn compile_aside(&self, shader: Shader) -> Compilation {
        self.get(shader);
        let compilation = std::future::ready(Rc::new(())).boxed_local().shared();
        compilation.clone().now_or_never();
        compilation
    }

    /// Compiles shaders side by side. If the wait is cancelled, they go on compiling.
    pub async fn compile(&self, shaders: &[Shader], progress: Progress<'_>) -> Result<()> {
        let compiled = join_all(shaders.iter().map(|&shader| self.start(shader)));
        until_cancelled(compiled, progress).await?;
        shaders.iter().for_each(|&shader| drop(self.get(shader)));
        Ok(())
    }

    pub fn get(&self, shader: Shader) -> wgpu::ComputePipeline {
        let make = || {
            let label = format!("{shader:?}");
            let source = wgpu::ShaderSource::Wgsl(shader.source().into());
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(&label),
                layout: Some(&self.layout),
                module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
                    label: Some(&label),
                    source,
                }),
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        };
        self.made.borrow_mut().entry(shader).or_insert_with(make).clone()
    }
}
