//! Asking for memory before it is taken.
//!
//! Wasm has 4 GiB, and running out of it is a trap that ends the engine and every picture in it.
//! So whatever the crate allocates in proportion to its input asks here first. A codec's library
//! cannot, so codecs run in a wasm instance of their own (see `codec/`).

use crate::base::error::{Error, Result};

/// The least and the most memory that is reserved for the small blocks that come with the large
/// ones.
const SLACK_BYTES: (f64, f64) = (1e6, 4e7);

/// Fails unless blocks of these sizes in bytes can be held at once, beside all that is held now.
pub fn check(blocks: &[f64]) -> Result<()> {
    let total: f64 = blocks.iter().sum();
    let slack = total.clamp(SLACK_BYTES.0, SLACK_BYTES.1);
    // A trial grows the heap for good, so it is made only where the answer is in doubt.
    if total + slack <= growable_bytes() {
        return Ok(());
    }
    let mut trials = vec![Vec::<u8>::new(); blocks.len() + 1];
    let sizes = blocks.iter().chain([&slack]);
    let reserved = (trials.iter_mut().zip(sizes))
        .try_for_each(|(trial, &bytes)| trial.try_reserve_exact(bytes as usize));
    std::hint::black_box(trials);
    reserved.map_err(|_| Error::OutOfMemory(total as u64))
}

fn growable_bytes() -> f64 {
    #[cfg(target_arch = "wasm32")]
    return 2_f64.powi(32) - held() as f64;
    #[cfg(not(target_arch = "wasm32"))]
    f64::INFINITY
}

/// The size of the wasm memory in bytes. The memory never shrinks.
#[cfg(target_arch = "wasm32")]
pub fn held() -> u64 {
    core::arch::wasm32::memory_size::<0>() as u64 * 65_536
}

/// Like [`check`], for one block of `count` items.
pub fn check_for<T>(count: usize) -> Result<()> {
    check(&[count as f64 * size_of::<T>() as f64])
}

pub fn zeroed<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>> {
    check_for::<T>(count)?;
    bytemuck::try_zeroed_vec(count)
        .map_err(|()| Error::OutOfMemory((count * size_of::<T>()) as u64))
}

/// The `count` items of an iterator, in a vector that never has to grow.
pub fn collect<T>(count: usize, items: impl Iterator<Item = T>) -> Result<Vec<T>> {
    check_for::<T>(count)?;
    let mut all = Vec::with_capacity(count);
    all.extend(items);
    Ok(all)
}
