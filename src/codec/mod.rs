//! A codec's wasm instance, and the messages that it exchanges with the engine's.
//!
//! A library that panics or runs out of memory takes its whole instance with it. So files are decoded
//! and encoded in a second instance, which holds nothing else and can be thrown away. `web/js/codec.js`
//! carries each message between the two without reading it. Files and samples travel beside it.

#[cfg(not(slim))]
mod instance;
pub mod messages;
