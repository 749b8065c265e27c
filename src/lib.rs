//! Exact blurs and stencils for images and arrays, on the GPU through wgpu or on the CPU.
//!
//! Make a [`Stencil`], hand it to an [`Engine`] with an [`Image`] or an [`Array`], and if you
//! like, [verify](Filtered::verify) the output against a plain serial reference.
//!
//! ```
//! use gpublur::{Array, Content, Engine, Options, Stencil, Values};
//!
//! # pollster::block_on(async {
//! let mut engine = Engine::auto().await;
//! let input = Content::from(Array::new(&[1, 2], vec![0.0_f32, 6.0])?);
//! let options = Options::from(Stencil::manhattan(1)?);
//! let output = engine.filter(&input, &options).await?;
//!
//! let Some(Values::F32(values)) = output.content.as_array().map(Array::values) else { panic!() };
//! assert!((values[0] - 1.0).abs() < 1e-5 && (values[1] - 5.0).abs() < 1e-5);
//! assert!(output.verify(&input, &options).await?.passed);
//! # Ok::<(), gpublur::Error>(())
//! # }).unwrap();
//! ```
//!
//! [`file`](mod@file) reads and writes image and `.npy` files.

#![forbid(unsafe_code)]
#![warn(missing_docs)]
// Kept pictures, views and measurements are reached only through the JavaScript bindings, so the
// build that has those is the one that looks for dead code.
#![cfg_attr(not(all(feature = "web", target_arch = "wasm32")), allow(dead_code, unused_imports))]

// A module uses only those in the groups above its own; docs/architecture.md has the map.
mod base;

mod data;

mod spec;

pub mod file;
mod reference;
mod weights;

mod plan;

mod cpu;
mod gpu;

mod regions;

mod verify;

mod engine;

#[cfg(feature = "testing")]
#[doc(hidden)]
pub mod testing;
#[cfg(all(feature = "web", target_arch = "wasm32"))]
mod web;

pub use base::error::{Error, Result};
pub use base::timings::Timings;
pub use data::array::{Array, Values};
pub use data::content::Content;
pub use data::image::{Image, Samples};
pub use engine::{Backend, Engine, Filtered, Report};
pub use gpu::{AdapterId, AdapterInfo, adapters};
pub use spec::options::{Light, Options};
pub use spec::region::{Effect, Region, Shape};
pub use spec::stencil::{Edge, PerAxis, Stencil};
pub use verify::Verdict;

#[cfg(doctest)]
#[doc = concat!(include_str!("../README.md"), include_str!("../docs/api.md"))]
struct ManualSamples;
