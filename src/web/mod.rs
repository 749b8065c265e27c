//! The wasm side of the JavaScript package. The modules in `js/` wrap it in the public API; options
//! and reports cross as JSON, and numbers as bytes.

mod calls;
mod engine;
#[cfg(not(slim))]
mod files;
mod frames;
mod functions;
mod heap;
mod hiding;
mod pictures;
mod pool;
mod request;
mod transfer;
