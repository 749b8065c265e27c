//! The shader for packed pixels, for one radius.

use super::wgsl::{self, shader_file};
use crate::base::grid::Dims;
use crate::plan::Form;

/// The rows that a thread reads at a time: as many as leave room in its registers.
pub fn batch(radius: Dims) -> usize {
    crate::knob("batch", (24 / (2 * radius[2] + 1)).clamp(1, 6))
}

pub fn source(radius @ [_, ry, rx]: Dims, form: Form) -> String {
    let (factors, stored_lines) = if form == Form::Separable { (ry + 1, 1) } else { (0, ry + 1) };
    let constants = [
        ("WIDTH", 2 * rx + 1),
        ("HEIGHT", 2 * ry + 1),
        ("TERMS", rx + 1),
        ("LINES", ry + 1),
        ("FACTORS", factors),
        ("STORED_LINES", stored_lines),
        ("WEIGHT_QUADS", (factors + stored_lines * (rx + 1)).div_ceil(4)),
        ("BATCH", batch(radius)),
    ];
    wgsl::assemble(&constants, shader_file!("packed"))
}
