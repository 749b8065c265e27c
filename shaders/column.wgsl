// Convolution down the columns at any radius. A thread computes 8 rows of 4 outputs, so that each
// value that it reads serves 8 of them.

#import dispatch
#import grid
#import blocks
#import band

struct Params {
    groups: Groups,
    grid: Grid,
    blocks: Blocks,
}

@group(0) @binding(0) var<uniform> params: Params;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = block_corner(id, thread, 1u, 8u);
    if any(corner >= params.grid.size) {
        return;
    }
    let reach = (params.grid.radius.y + 3) & ~3;
    let quads = reach / 2 + 2;
    let top = row_start(corner.z, 0);

    var upper_total = mat4x4f();
    var lower_total = mat4x4f();
    // The lower four outputs meet each band of weights one iteration after the upper four.
    var previous = mat4x4f();
    for (var first = 0; first < quads; first += RUN) {
        var upper = mat4x4f();
        var lower = mat4x4f();
        for (var quad = first; quad < min(first + RUN, quads); quad++) {
            let at = corner.y - reach + 4 * quad;
            var values: mat4x4f;
            if at >= 0 && at + 4 <= params.grid.size.y {
                for (var row = 0; row < 4; row++) { // unroll
                    values[row] = input4[(top + (at + row) * params.grid.pitch + corner.x) >> 2u];
                }
            } else {
                for (var row = 0; row < 4; row++) { // unroll
                    values[row] = aligned_taps(source_row(corner.z, at + row), corner.x);
                }
            }
            let current = band(quad);
            upper += values * current;
            lower += values * previous;
            previous = current;
        }
        upper_total += upper;
        lower_total += lower;
    }
    for (var row = 0; row < 4; row++) { // unroll
        finish(corner + vec3(0, row, 0), upper_total[row]);
        finish(corner + vec3(0, row + 4, 0), lower_total[row]);
    }
}
