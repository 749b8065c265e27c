//! The engine's tests. They run natively, and in browsers through `scripts/test`. Every GPU test
//! needs an adapter, and fails without one.
//!
//! Browsers ignore the slow tests that reach no shader and no SIMD loop beyond what other tests do.

mod answers;
mod axes;
mod cancelling;
mod conformance;
#[cfg(not(target_arch = "wasm32"))]
mod crossings;
#[cfg(not(target_arch = "wasm32"))]
mod faces;
mod faults;
mod images;
mod lending;
mod one_shot;
mod opaque;
mod options;
mod pictures;
mod properties;
mod random_edits;
mod ranks;
mod refusals;
mod regions;
mod splitting;
mod support;
mod unusual;
mod verifying;
mod wide;
mod windows;

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
