// Direct convolution at any radius, by loops. A thread computes 4 rows of 4 outputs.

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

// The matrix with its columns moved down by one and `last` after them. A loop that indexed the
// columns would spill them from registers.
fn shifted(columns: mat4x4f, last: vec4f) -> mat4x4f {
    return mat4x4(columns[1], columns[2], columns[3], last);
}

// The sums over one line of weights, for four rows of the input. Each column is a row.
fn sum_line(line: i32, rows: vec4i, x: i32, reach: i32) -> mat4x4f {
    let quads = reach / 2 + 1;
    var total = mat4x4f();
    for (var first = 0; first < quads; first += RUN) {
        var sums = mat4x4f();
        for (var quad = first; quad < min(first + RUN, quads); quad++) {
            let at = x - reach + 4 * quad;
            var values: mat4x4f;
            if at >= 0 && at + 4 <= params.grid.size.x {
                for (var row = 0; row < 4; row++) { // unroll
                    values[row] = aligned_taps(rows[row], at);
                }
            } else {
                let columns = columns_at(at);
                for (var row = params.groups.zero; row < 4u; row++) {
                    values = shifted(values, taps(rows[row], columns));
                }
            }
            sums += transpose(band(line + quad)) * values;
        }
        total += sums;
    }
    return total;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = block_corner(id, thread, 1u, 4u);
    if any(corner >= params.grid.size) {
        return;
    }
    let radius = params.grid.radius;
    let reach = (radius.x + 3) & ~3;
    let is_symmetric = params.grid.symmetric != 0u;
    let lines = select(2 * radius.y, radius.y, is_symmetric) + 1;

    var total = mat4x4f();
    for (var dz = -radius.z; dz <= radius.z; dz++) {
        var slice = mat4x4f();
        for (var dy = -radius.y; dy <= radius.y; dy++) {
            let offset = vec2(dy, dz);
            let place = select(offset + radius.yz, abs(offset), is_symmetric);
            var rows: vec4i;
            for (var row = 0; row < 4; row++) { // unroll
                rows[row] = source_row(corner.z + dz, corner.y + dy + row);
            }
            slice += sum_line((place.y * lines + place.x) * (reach / 2 + 3), rows, corner.x, reach);
        }
        total += slice;
    }
    // Far from the sides there is nothing to divide by.
    if all(corner >= radius) && all(corner + radius + vec3(4, 4, 1) <= params.grid.size) {
        for (var row = 0; row < 4; row++) { // unroll
            output4[(row_start(corner.z, corner.y + row) + corner.x) >> 2u] = total[row];
        }
        return;
    }
    for (var row = i32(params.groups.zero); row < 4; row++) {
        finish(corner + vec3(0, row, 0), total[0]);
        total = shifted(total, vec4());
    }
}
