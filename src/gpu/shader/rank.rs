//! Writes out the selection network of a small median.

use std::fmt::Write;

use super::wgsl::{self, shader_file};
use crate::base::grid::{self, Block, Dims};
use crate::plan::rank::gpu_block;
use crate::plan::selection_network::{SelectionNetwork, Step};

pub fn network_source(radius: Dims) -> String {
    let block = gpu_block(radius);
    let SelectionNetwork { input, steps, medians } = SelectionNetwork::new(block, radius);
    let [depth, height, width] = input;
    let constants = [
        ("DEPTH", depth),
        ("HEIGHT", height),
        ("WIDTH", width),
        ("ROWS", block[1]),
        ("RX", radius[2]),
    ];
    let mut text = wgsl::assemble(&constants, shader_file!("rank_network"));
    let mut line = |line: std::fmt::Arguments| writeln!(text, "{line}").expect("it takes any text");
    line(format_args!("fn medians_of(cells: Cells) -> array<vec4i, ROWS> {{"));
    for (row, (z, y)) in Block::whole(input).rows().enumerate() {
        for (x, value) in (row * width..).take(width).enumerate() {
            line(format_args!("let v{value} = flipped(cells[{z}][{y}][{x}]);"));
        }
    }
    for (value, Step { is_maximum, operands: [a, b] }) in (grid::volume(input)..).zip(steps) {
        let name = if is_maximum { "max" } else { "min" };
        line(format_args!("let v{value} = {name}(v{a}, v{b});"));
    }
    line(format_args!("var medians: array<vec4i, ROWS>;"));
    for (number, value) in medians.into_iter().enumerate() {
        line(format_args!("medians[{}][{}] = flipped(v{value});", number / 4, number % 4));
    }
    text + "return medians; }"
}
