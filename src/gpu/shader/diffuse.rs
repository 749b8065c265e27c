//! Gives `shaders/diffuse.wgsl` its constants.

use super::wgsl::{self, shader_file};
use crate::base::grid::Dims;
use crate::plan::Diffusion;

pub fn source(radius: Dims, diffusion: Diffusion) -> String {
    let ([rz, ry, rx], [slices, rows]) = (radius, Diffusion::block(radius));
    let constants = [
        ("RZ", rz),
        ("RY", ry),
        ("RX", rx),
        ("SLICES", slices),
        ("ROWS", rows),
        ("WINDOW_DEPTH", 1 + 2 * rz),
        ("WINDOW_HEIGHT", 1 + 2 * ry),
        ("DEPTH", slices + 2 * rz),
        ("HEIGHT", rows + 2 * ry),
        ("IS_STAR", diffusion.is_star.into()),
        ("IS_CUT", diffusion.is_cut.into()),
        ("COMPENSATES", diffusion.compensates.into()),
    ];
    wgsl::assemble(&constants, shader_file!("diffuse"))
}
