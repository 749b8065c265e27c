//! Catching the errors of a run of WebGPU calls.

use futures_util::FutureExt;
use futures_util::future::join_all;
use wgpu::ErrorFilter;

/// A scope for each kind of error. They nest, and must end in order. Dropping them ignores errors.
pub struct Scopes([wgpu::ErrorScopeGuard; 3]);

impl Scopes {
    pub fn push(device: &wgpu::Device) -> Self {
        let mut scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
            .map(|filter| device.push_error_scope(filter));
        // The innermost scope comes first. It catches a lack of memory, which causes other errors
        // in turn.
        scopes.reverse();
        Self(scopes)
    }

    /// Ends the scopes at once, and gives a future of their first error.
    pub fn pop(self) -> impl Future<Output = Option<wgpu::Error>> {
        join_all(self.0.map(wgpu::ErrorScopeGuard::pop))
            .map(|errors| errors.into_iter().flatten().next())
    }
}
