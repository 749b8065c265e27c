//! Blurs a grey picture with a serial loop and with a plain shader, times both, and checks both
//! against gpublur's reference.
//!
//!     cargo run --release --example manhattan examples/manhattan/input.pgm output.pgm 5

mod serial;

use std::error::Error;
use std::time::{Duration, Instant};
use std::{env, fs};

use gpublur::{Array, Backend, Engine, Image, Samples, Stencil, Values, file};
use wgpu::BufferUsages as Usage;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The shader's output, and the time from its launch until that output is back.
async fn on_gpu(input: &[f32], width: usize, radius: usize) -> Result<(Vec<f32>, Duration)> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = instance.request_adapter(&Default::default()).await?;
    let (device, queue) = adapter.request_device(&Default::default()).await?;
    println!("GPU: {}", adapter.get_info().name);
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::include_wgsl!("plain.wgsl")),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });

    let size = [width, input.len() / width, radius, 0].map(|number| number as u32);
    let zeros = vec![0; size_of_val(input)];
    let buffer = |contents: &[u8], usage| {
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    };
    let bound = [
        buffer(bytemuck::bytes_of(&size), Usage::UNIFORM),
        buffer(bytemuck::cast_slice(input), Usage::STORAGE),
        buffer(&zeros, Usage::STORAGE | Usage::COPY_SRC),
    ];
    let readable = buffer(&zeros, Usage::MAP_READ | Usage::COPY_DST);
    let entries = &[0, 1, 2].map(|binding| wgpu::BindGroupEntry {
        binding,
        resource: bound[binding as usize].as_entire_binding(),
    });
    let layout = &pipeline.get_bind_group_layout(0);
    let group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });

    let start = Instant::now();
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.dispatch_workgroups(size[0].div_ceil(16), size[1].div_ceil(16), 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&bound[2], 0, &readable, 0, None);
    queue.submit([encoder.finish()]);
    readable.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok((bytemuck::pod_collect_to_vec(&readable.get_mapped_range(..)?), start.elapsed()))
}

async fn run(from: &str, to: &str, radius: usize) -> Result<()> {
    let stencil = Stencil::manhattan(radius)?;
    let picture = file::decode(&fs::read(from)?)?.content;
    let image = picture.as_image().filter(|image| image.channels() == 1);
    let Some((image, Samples::U8(levels))) = image.map(|image| (image, image.samples())) else {
        return Err("The picture must be grey, with 8 bits a pixel.".into());
    };
    let (width, height) = (image.width(), image.height());
    let input: Vec<f32> = levels.iter().map(|&level| level.into()).collect();

    let (mut looped, start) = (vec![0.0; input.len()], Instant::now());
    serial::blur(&input, &mut looped, width, radius);
    let loop_time = start.elapsed();
    let (shaded, gpu_time) = on_gpu(&input, width, radius).await?;

    let array = Array::new(&[height, width], input)?.into();
    let reference = Engine::new(Backend::Serial).await?.filter(&array, &stencil.into()).await?;
    let Some(Values::F32(right)) = reference.content.as_array().map(Array::values) else {
        unreachable!("an array of float32 gives another")
    };
    for (name, output, time) in [("loop", &looped, loop_time), ("shader", &shaded, gpu_time)] {
        if !output.iter().zip(right).all(|(found, right)| (found - right).abs() <= 255e-5) {
            return Err(format!("The {name} disagrees with the reference.").into());
        }
        println!("{name}: {time:.2?}, and agrees with the reference");
    }

    let levels: Vec<u8> = shaded.iter().map(|value| value.round() as u8).collect();
    let blurred = Image::new(width, height, 1, levels)?.into();
    Ok(fs::write(to, file::encode(&blurred, file::Format::Pnm, None)?.bytes)?)
}

fn main() -> Result<()> {
    let [_, from, to, radius] = &Vec::from_iter(env::args())[..] else {
        return Err("Name an input, an output and a radius.".into());
    };
    pollster::block_on(run(from, to, radius.parse()?))
}
