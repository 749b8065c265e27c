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
//! A [`Job`] takes a whole file to a whole file. It is the way to hide something: it finds faces and text,
//! follows them through an animation, and gives a [`Warning`] for whatever may still show.
//!
//! A [`Picture`] keeps its content on the GPU, to be edited and drawn many times, and a [`Control`]
//! watches or cancels a call. [`file`](mod@file) reads and writes image and `.npy` files, and natively
//! `video` opens whatever ffmpeg reads.

#![forbid(unsafe_code)]
#![warn(missing_docs)]
// The second wasm uses only codecs, and the slim one none.
#![cfg_attr(any(heavy, slim), allow(dead_code))]

// A module uses only those in the groups above its own; docs/architecture.md has the map.
mod base;

mod data;

mod spec;

pub mod file;
mod mask;
mod reference;
#[cfg(not(target_arch = "wasm32"))]
pub mod video;
mod weights;

mod detect;
mod plan;
mod verify;

mod cpu;
mod gpu;

mod engine;

mod options;

mod job;

#[cfg(feature = "python")]
mod chain;

#[cfg(any(bindings, heavy))]
mod codec;
#[cfg(feature = "python")]
mod python;
#[cfg(feature = "testing")]
#[doc(hidden)]
pub mod testing;
#[cfg(bindings)]
mod web;

pub use base::control::Control;
pub use base::error::{Error, Result};
pub use base::timings::{Clock, Timings};
pub use base::warning::{Warning, WarningCode, serialize_warnings};
pub use data::array::{Array, Values};
pub use data::content::Content;
pub use data::image::{Image, Samples};
pub use detect::faces::face::Face;
pub use detect::models::Models;
pub use detect::text::{Line, TextBox, Word};
pub use detect::tracks::{TextTrack, Track};
pub use engine::{
    Backend, Engine, FaceWeights, Filtered, FoundFaces, Measurement, Picture, Report, Searched,
    Setup,
};
#[cfg(not(target_arch = "wasm32"))]
pub use gpu::numbered_adapters;
pub use gpu::{AdapterId, AdapterInfo, adapters};
#[cfg(all(feature = "own-models", not(target_arch = "wasm32")))]
pub use job::ModelPaths;
pub use job::{EditedFile, Found, Frames, Job, JobReport, SavedFile};
#[cfg(not(target_arch = "wasm32"))]
pub use job::{Engines, SavedVideo, Work, WorkFile};
pub use spec::edge::Edge;
pub use spec::options::{Light, Options, Overlap};
pub use spec::per_axis::PerAxis;
pub use spec::region::{Effect, Region};
pub use spec::shape::{Shape, Stroke};
pub use spec::stencil::Stencil;
pub use spec::view::View;
pub use verify::Verdict;

#[cfg(doctest)]
#[doc = concat!(include_str!("../README.md"), include_str!("../docs/rust.md"))]
struct ManualSamples;
