//! Finding and describing adapters.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};

/// The adapters that a program can ask for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum AdapterId {
    /// The fastest GPU.
    HighPerformance,
    /// The GPU that uses least power.
    LowPower,
    /// An adapter that is emulated on the CPU.
    Fallback,
    /// An index into [`numbered_adapters`].
    #[cfg(not(target_arch = "wasm32"))]
    #[serde(skip_deserializing)]
    Numbered(usize),
}

/// An adapter's identity, features and limits.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AdapterInfo {
    /// The id that requests this adapter.
    pub id: AdapterId,
    /// The adapter's name, or its vendor and architecture where a browser tells no more.
    pub name: String,
    /// Whether the adapter is emulated on the CPU.
    pub software: bool,
    /// The adapter's optional WebGPU features.
    pub features: Vec<String>,
    /// The limits that bear on this crate, by their WebGPU names.
    pub limits: BTreeMap<&'static str, u64>,
}

pub async fn request(id: AdapterId) -> Result<(wgpu::Instance, wgpu::Adapter, AdapterInfo)> {
    #[cfg(target_arch = "wasm32")]
    super::browser::check_webgpu()?;
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let options = wgpu::RequestAdapterOptions {
        power_preference: match id {
            AdapterId::LowPower => wgpu::PowerPreference::LowPower,
            _ => wgpu::PowerPreference::HighPerformance,
        },
        force_fallback_adapter: id == AdapterId::Fallback,
        ..Default::default()
    };
    let adapter = match id {
        #[cfg(not(target_arch = "wasm32"))]
        AdapterId::Numbered(number) => enumerate(&instance).await.into_iter().nth(number),
        _ => instance.request_adapter(&options).await.ok(),
    };
    let adapter = adapter.ok_or_else(|| {
        Error::NoGpu("WebGPU found no adapter. The driver may be missing, or blocked.".into())
    })?;
    let info = adapter.get_info();
    #[cfg(target_arch = "wasm32")]
    let info = super::browser::with_name(info, &options).await;
    let info = describe(id, &adapter, info);
    Ok((instance, adapter, info))
}

fn describe(id: AdapterId, adapter: &wgpu::Adapter, info: wgpu::AdapterInfo) -> AdapterInfo {
    let limits = adapter.limits();
    let limits = BTreeMap::from([
        ("maxBufferSize", limits.max_buffer_size),
        ("maxStorageBufferBindingSize", limits.max_storage_buffer_binding_size),
        ("maxComputeWorkgroupStorageSize", limits.max_compute_workgroup_storage_size.into()),
        ("maxComputeInvocationsPerWorkgroup", limits.max_compute_invocations_per_workgroup.into()),
        ("maxComputeWorkgroupsPerDimension", limits.max_compute_workgroups_per_dimension.into()),
        ("maxTextureDimension2D", limits.max_texture_dimension_2d.into()),
    ]);
    let features = (adapter.features() & wgpu::Features::all_webgpu_mask()).iter_names();
    AdapterInfo {
        id,
        software: info.device_type == wgpu::DeviceType::Cpu,
        name: info.name,
        features: features.map(|(name, _)| name.to_ascii_lowercase().replace('_', "-")).collect(),
        limits,
    }
}

/// A card that two graphics APIs reach would be listed twice, so only the first API's are taken.
#[cfg(not(target_arch = "wasm32"))]
async fn enumerate(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let mut all = instance.enumerate_adapters(wgpu::Backends::all()).await;
    let api = all.first().map(|first| first.get_info().backend);
    all.retain(|adapter| Some(adapter.get_info().backend) == api);
    all
}

/// Every adapter of the machine. Unlike [`adapters`], it tells two cards of one kind apart.
#[cfg(not(target_arch = "wasm32"))]
pub async fn numbered_adapters() -> Vec<AdapterInfo> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let all = enumerate(&instance).await.into_iter().enumerate();
    all.map(|(number, it)| describe(AdapterId::Numbered(number), &it, it.get_info())).collect()
}

/// The distinct adapters on offer.
pub async fn adapters() -> Vec<AdapterInfo> {
    let mut found: Vec<AdapterInfo> = Vec::new();
    for id in [AdapterId::HighPerformance, AdapterId::LowPower, AdapterId::Fallback] {
        if let Ok((.., info)) = request(id).await
            && !found.iter().any(|other| AdapterInfo { id, ..other.clone() } == info)
        {
            found.push(info);
        }
    }
    found
}
