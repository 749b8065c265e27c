// The minimum or the maximum at any radius. A thread makes one output, and leaves NaN out.

#import rank

const THREADS = 128u;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let at = tile_corner(id, THREADS, thread);
    if any(at >= params.grid.size) {
        return;
    }
    let radius = params.grid.radius;
    let outside = outside_of(at.z);
    // For a maximum all keys are inverted, which reverses their order.
    var least = LAST;
    for (var z = at.z - radius.z; z <= at.z + radius.z; z++) {
        for (var y = at.y - radius.y; y <= at.y + radius.y; y++) {
            let row = far_row(z, y);
            for (var x = at.x - radius.x; x <= at.x + radius.x; x++) {
                let bits = bits_at(row, far_source(X, x), outside);
                least = min(least, select(flipped(bits) ^ params.variant, LAST, is_nan(bits)));
            }
        }
    }
    store(at, flipped(least ^ params.variant));
}
