// Direct convolution, unrolled for one small radius. A thread keeps a block of SLICES × ROWS × 4
// sums in registers and reads each input row once for all of them, with no barrier.
//
// Twin: `src/gpu/direct.rs`, which writes the two functions that do the sums. `sum_interior` reads
// four values at a time and knows no edge; `sum_border` reads each through the edge rule.

struct Params {
    groups: Groups,
    grid: Grid,
    blocks: Blocks,
    weights: array<vec4f, WEIGHT_QUADS>,
}

@group(0) @binding(0) var<uniform> params: Params;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = block_corner(id, thread, SLICES, ROWS);
    if any(corner >= params.grid.size) {
        return;
    }
    // The threads of a warp decide together, or the warps at the sides would run both functions.
    let span = 4 * i32(params.blocks.lanes);
    let first = vec3(corner.x & ~127, corner.yz);
    let end = first + vec3(span, i32(ROWS), i32(SLICES));
    if all(first >= params.grid.radius) && all(end + params.grid.radius <= params.grid.size) {
        sum_interior(corner);
    } else {
        sum_border(corner);
    }
}
