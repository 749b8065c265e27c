//! Ways in for this repository's own tests. Nothing here is promised to stay.

use std::rc::{Rc, Weak};

use crate::base::error::Result;
use crate::cpu::Cpu;
use crate::engine::{Backend, Devices, Engine};
use crate::gpu::{AdapterId, Rankings};
pub use crate::plan::faults::Fault;
pub use crate::plan::rank::Selection;
pub use crate::plan::{Forced, Method};

/// An engine whose planner is constrained.
pub async fn engine(
    backend: Option<Backend>,
    adapters: &[AdapterId],
    forced: Forced,
) -> Result<Engine> {
    let cpu = Cpu { forced, ..Cpu::with_threads(usize::MAX) };
    Ok(Engine { devices: Devices::open(backend, adapters, cpu, Rankings::default()).await? })
}

/// Changes the constraints of an engine, which keeps its compiled shaders.
pub fn force(engine: &mut Engine, forced: Forced) {
    engine.devices.cpu.forced = forced;
    engine.devices.gpus.iter().for_each(|gpu| gpu.force(forced));
}

/// Makes an engine on a software adapter choose between it and the CPU, as if it were hardware.
pub fn let_choose(engine: &mut Engine) {
    engine.devices.let_choose();
}

/// Makes the engine's fast backends get every edit wrong in one way, or right again.
pub fn plant(engine: &mut Engine, fault: Option<Fault>) {
    engine.devices.fault = fault;
}

/// Destroys the engine's devices, as a driver's reset would.
pub fn destroy_devices(engine: &Engine) -> impl Fn() + use<> {
    let gpus: Vec<_> = engine.devices.gpus.iter().map(Rc::downgrade).collect();
    move || gpus.iter().filter_map(Weak::upgrade).for_each(|gpu| gpu.destroy())
}

/// Bytes on the engine's devices: for inputs and outputs, and for everything else.
pub fn gpu_memory(engine: &Engine) -> [u64; 2] {
    engine.devices.gpu_memory()
}

/// The region as the one around a person, whose blur takes no colours from inside its shape.
pub fn as_background(region: crate::Region) -> crate::Region {
    region.for_background()
}
