// A small median, by a selection network for one radius. A thread makes a tile of outputs, and keeps
// all of their cells in registers. Twin: `src/gpu/shader/rank.rs`, which writes `select_tile`.

#import rank

const THREADS = 128u;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(id, THREADS, thread);
    if all(corner < params.grid.size) {
        select_tile(corner, corner - params.grid.radius, outside_of(corner.z));
    }
}
