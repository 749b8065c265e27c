// Like `direct.wgsl`, for arrays so small across that much of them is near a side. Every block
// reads its values one by one through the edge rule.
//
// `src/gpu/shader/direct.rs` generates `sum_block`.

#import dispatch
#import grid
#import input
#import blocks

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
    if all(corner < params.grid.size) {
        sum_block(corner);
    }
}
