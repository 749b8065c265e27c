// Code shared by the last stages of an FFT, whether they store floats or pixels.

#import dispatch
#import grid
#import fft

@group(0) @binding(2) var<storage> work: array<vec4f>;

// Where a tile's output row starts, and how many outputs it has: 0 if there is no such row.
fn run_of(corner: vec3i, row: i32) -> vec2i {
    let tiles = params.tiles;
    let exists = corner.z >= 0 && row < tiles.valid.y && corner.y + row < tiles.end.y;
    let count = clamp(tiles.end.x - corner.x, 0, tiles.valid.x);
    return vec2(row_start(corner.z, corner.y + row) + corner.x, select(0, count, exists));
}

// Reads two output rows of a pair, and transforms them back. Their parts are still swapped.
fn rows_back(pair: u32, row: i32) {
    let tiles = params.tiles;
    let upper_row = u32(tiles.margin.y + row);
    let lower_row = u32(tiles.margin.y + min(row + 1, tiles.valid.y - 1));
    for (var i = 0u; i < 8u; i++) { // unroll
        let upper = work[work_index(pair, upper_row, i * TEAM + member)];
        let lower = work[work_index(pair, lower_row, i * TEAM + member)];
        held[2u * i] = vec4(upper.x, lower.x, upper.z, lower.z);
        held[2u * i + 1u] = vec4(upper.y, lower.y, upper.w, lower.w);
    }

    backward();
}
