//! Runs a loop with the widest vectors that this processor has. Wasm has only one width.
//!
//! No loop of the engine fuses a multiplication with an addition, so a result does not depend on the width.

/// The bytes in a vector.
pub fn vector_bytes() -> usize {
    #[cfg(target_arch = "x86_64")]
    match pulp::Arch::new() {
        pulp::Arch::V4(_) => return 64,
        pulp::Arch::V3(_) => return 32,
        _ => {}
    }
    16
}

/// Whether a multiplication and an addition are one instruction in [`vectorized`] work.
#[cfg(feature = "python")]
pub fn can_fuse() -> bool {
    cfg!(target_arch = "aarch64") || vector_bytes() > 16
}

/// Compiles `work` for each width, and runs the best. Mark it and all that it calls `#[inline(always)]`,
/// since only what is inlined gets the wider instructions.
#[inline(always)]
pub fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    return pulp::Arch::new().dispatch(work);
    #[cfg(not(target_arch = "x86_64"))]
    work()
}

/// Asks for bytes that will soon be read, so that their way from memory overlaps other work.
pub fn prefetch(bytes: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        for line in bytes.chunks(64) {
            sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(line.as_ptr().cast());
        }
    }
    _ = bytes;
}

/// Fills `to` from `from`, as far as both go.
pub fn convert<From: Copy, To>(from: &[From], to: &mut [To], convert: impl Fn(From) -> To) {
    vectorized(
        #[inline(always)]
        || {
            for (to, &from) in to.iter_mut().zip(from) {
                *to = convert(from);
            }
        },
    );
}

/// Folds all items. To be vectorised, `fold` must not mind their order.
pub fn fold<T: Copy, R>(items: &[T], mut so_far: R, fold: impl Fn(R, T) -> R) -> R {
    vectorized(
        #[inline(always)]
        || {
            for &item in items {
                so_far = fold(so_far, item);
            }
            so_far
        },
    )
}
