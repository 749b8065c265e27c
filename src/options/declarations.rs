//! The options' types in TypeScript.

use super::fields::{Field, Record};
use super::records::{
    AxesOption, DetectorOptions, EngineOptions, FacesOption, FramesOption, ImageOptions,
    SaveOptions, View,
};
use super::region::{RegionEffect, RegionOptions, RegionShape, Stroke};
use super::stencil::StencilOptions;
use super::values;

/// Only the slim wasm exports this, for `scripts/declarations.js`, so that visitors do not download it.
#[cfg_attr(slim, wasm_bindgen::prelude::wasm_bindgen)]
#[cfg_attr(not(slim), allow(dead_code))]
pub fn declarations() -> String {
    fn interface<T: Record + Field>() -> String {
        format!("export interface {} {{\n{}}}\n", T::typescript(), T::members())
    }
    [
        values::declare_names(),
        interface::<EngineOptions>(),
        interface::<StencilOptions>(),
        interface::<AxesOption>(),
        interface::<ImageOptions>(),
        interface::<FacesOption>(),
        interface::<DetectorOptions>(),
        interface::<FramesOption>(),
        interface::<Stroke>(),
        format!("export type RegionShape = {};\n", RegionShape::typescript()),
        format!("export type RegionEffect = {};\n", RegionEffect::typescript()),
        format!(
            "export type Region = RegionShape & RegionEffect & {{\n{}}};\n",
            RegionOptions::members()
        ),
        interface::<SaveOptions>(),
        interface::<View>(),
    ]
    .join("\n")
}
