//! Writes out the selection network of a median.

use std::fmt::Write;

use super::wgsl::{self, shader_file};
use crate::base::grid::{self, Dims};
use crate::plan::rank::gpu_block;
use crate::plan::selection_network::{SelectionNetwork, Step};

pub fn network_source(radius: Dims) -> String {
    let block = gpu_block(radius);
    let SelectionNetwork { input, steps, medians } = SelectionNetwork::new(block, radius);
    let [depth, height, width] = input;
    let constants = [("DEPTH", depth), ("HEIGHT", height), ("WIDTH", width), ("ROWS", block[1])];
    let mut text = wgsl::assemble(&constants, shader_file!("rank_network"));
    let mut line = |line: std::fmt::Arguments| writeln!(text, "{line}").expect("it takes any text");
    line(format_args!("fn medians_of() -> array<vec4i, ROWS> {{"));
    let mut is_read = vec![false; grid::volume(input)];
    let steps =
        (is_read.len()..).zip(steps).map(|(value, step)| (step.operands, Some((value, step))));
    // In a window of one cell, a median is read and never compared.
    for (operands, step) in steps.chain(medians.iter().map(|&value| ([value; 2], None))) {
        for cell in operands {
            if is_read.get_mut(cell).is_some_and(|it| !std::mem::replace(it, true)) {
                let [z, y, x] = [cell / width / height, cell / width % height, cell % width];
                line(format_args!("let v{cell} = key_at(rows[{z}][{y}], columns[{x}]);"));
            }
        }
        if let Some((value, Step { is_maximum, operands: [a, b] })) = step {
            line(format_args!(
                "let v{value} = {}(v{a}, v{b});",
                if is_maximum { "max" } else { "min" }
            ));
        }
    }
    line(format_args!("var medians: array<vec4i, ROWS>;"));
    for (number, value) in medians.into_iter().enumerate() {
        line(format_args!("medians[{}][{}] = flipped(v{value});", number / 4, number % 4));
    }
    text + "return medians; }"
}
