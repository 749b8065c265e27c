//! The shaders' names, and their text.

mod dft;
mod diffuse;
mod direct;
mod fft;
mod key;
mod packed;
mod rank;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod wgsl;

pub use dft::twiddle;
pub use direct::ahead;
pub use fft::{Stage, teams_per_group};
pub use key::{EXTRAS, RENORMALIZE_ROWS, STANDBY, Shader};
pub use packed::{BATCH, packed_columns};
