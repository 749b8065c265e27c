//! Writes out the selection network of a small median.

use std::fmt::Write;

use super::wgsl::{self, shader_file};
use crate::base::grid::{self, Block, Dims};
use crate::plan::rank::GPU_BLOCK;
use crate::plan::selection_network::{SelectionNetwork, Step};

pub fn network_source(radius: Dims) -> String {
    let SelectionNetwork { input, steps, medians } = SelectionNetwork::new(GPU_BLOCK, radius);
    let mut text = wgsl::assemble(&[], shader_file!("rank_network"));
    let mut line = |line: std::fmt::Arguments| writeln!(text, "{line}").expect("it takes any text");
    line(format_args!("fn select_tile(corner: vec3i, first: vec3i, outside: i32) {{"));
    for x in 0..input[2] {
        line(format_args!("let column{x} = far_source(X, first.x + {x});"));
    }
    for (row, (z, y)) in Block::whole(input).rows().enumerate() {
        line(format_args!("let row{row} = far_row(first.z + {z}, first.y + {y});"));
        for (x, value) in (row * input[2]..).take(input[2]).enumerate() {
            line(format_args!("let v{value} = flipped(bits_at(row{row}, column{x}, outside));"));
        }
    }
    for (value, Step { is_maximum, operands: [a, b] }) in (grid::volume(input)..).zip(steps) {
        let name = if is_maximum { "max" } else { "min" };
        line(format_args!("let v{value} = {name}(v{a}, v{b});"));
    }
    for (number, value) in medians.into_iter().enumerate() {
        let (y, x) = (number / GPU_BLOCK[2], number % GPU_BLOCK[2]);
        line(format_args!("store(corner + vec3({x}, {y}, 0), flipped(v{value}));"));
    }
    text + "}"
}
