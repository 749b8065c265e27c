// Divides, in place, the outputs of an FFT pass whose window was cut by a side. A thread handles
// ROWS rows of 4 outputs.

#import dispatch
#import grid
#import blocks

struct Params {
    groups: Groups,
    grid: Grid,
    blocks: Blocks,
}

@group(0) @binding(0) var<uniform> params: Params;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = block_corner(id, thread, 1u, ROWS);
    let size = params.grid.size;
    let radius = params.grid.radius;
    let is_uncut = all(corner >= radius) && all(corner + radius + vec3(4, i32(ROWS), 1) <= size);
    if is_uncut || any(corner >= size) {
        return;
    }
    var sums: array<vec4f, ROWS>;
    for (var row = 0; row < ROWS; row++) { // unroll
        sums[row] = output4[(row_start(corner.z, min(corner.y + row, size.y - 1)) + corner.x) >> 2u];
    }
    for (var row = 0; row < ROWS; row++) { // unroll
        finish(corner + vec3(0, row, 0), sums[row]);
    }
}
