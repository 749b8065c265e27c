//! The FFT shaders, for one size of transform.

use super::dft;
use super::wgsl::{self, shader_file};
use crate::plan::fft;

/// Short transforms share a workgroup until it has this many threads.
const LEAST_THREADS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stage {
    Rows,
    Columns,
    RowsBack,
    /// The first stage and the last, on packed pixels.
    Pixels,
    PixelsBack,
}

/// Teams in a workgroup: a power of two, which the swizzle needs.
pub fn teams_per_group(size: usize) -> usize {
    LEAST_THREADS.div_ceil(size / 16).next_power_of_two()
}

pub fn source(stage: Stage, size: usize) -> String {
    let (radix, teams) = (fft::first_radix(size), teams_per_group(size));
    let rounds = 16_usize.div_ceil(radix);
    let constants = [
        ("SIZE", size),
        ("RADIX", radix),
        ("ROUNDS", rounds),
        ("HELD", rounds * radix),
        ("TEAMS", teams),
        ("IS_PACKED", (stage == Stage::Pixels).into()),
    ];
    let text = match stage {
        Stage::PixelsBack => shader_file!("fft_pixels_back"),
        Stage::Rows | Stage::Pixels => shader_file!("fft_rows"),
        Stage::Columns => shader_file!("fft_columns"),
        Stage::RowsBack => shader_file!("fft_rows_back"),
    };
    let first_dft = if radix == 16 { String::new() } else { dft::source(radix) };
    format!(
        "{}{}{first_dft}
        fn first_dft(x: array<vec4f, RADIX>) -> array<vec4f, RADIX> {{ return dft{radix}(x); }}",
        wgsl::assemble(&constants, text),
        dft::source(16),
    )
}
