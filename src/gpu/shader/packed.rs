//! The shader for packed pixels, for one radius.

use super::wgsl::{self, shader_file};
use crate::base::grid::Dims;
use crate::plan::Form;

/// The rows that a thread reads at a time.
pub const BATCH: usize = 6;
const THREADS: usize = 128;

/// The columns that a workgroup computes. Its other threads only read, for their neighbours.
pub fn packed_columns([_, _, rx]: Dims) -> usize {
    THREADS - 2 * rx
}

pub fn source(radius @ [_, ry, rx]: Dims, form: Form) -> String {
    let (factors, stored_lines) = if form == Form::Separable { (ry + 1, 1) } else { (0, ry + 1) };
    let constants = [
        ("THREADS", THREADS),
        ("OUTPUTS", packed_columns(radius)),
        ("HEIGHT", 2 * ry + 1),
        ("TERMS", rx + 1),
        ("LINES", ry + 1),
        ("FACTORS", factors),
        ("STORED_LINES", stored_lines),
        ("WEIGHT_QUADS", (factors + stored_lines * (rx + 1)).div_ceil(4)),
        ("BATCH", BATCH),
    ];
    wgsl::assemble(&constants, shader_file!("packed"))
}
