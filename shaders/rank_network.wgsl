// A median by a selection network for one radius. A thread makes ROWS × 4 outputs.
// `src/gpu/shader/rank.rs` generates `medians_of`. That reads each cell only when it is first compared,
// since the cells of a large window would not all fit the registers.

#import rank

const THREADS = 128u;

// The same buffer as `output`.
@group(0) @binding(5) var<storage, read_write> output4: array<vec4i>;

// For the cells in the outputs' windows: where their rows start, and their columns.
var<private> rows: array<array<i32, HEIGHT>, DEPTH>;
var<private> columns: array<i32, WIDTH>;
var<private> outside: i32;

fn key_at(row: i32, column: i32) -> i32 {
    return flipped(bits_at(row, column, outside));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(id, THREADS, thread);
    if any(corner >= params.grid.size) {
        return;
    }
    let first = corner - params.grid.radius;
    let is_inside = all(first >= vec3(0)) && all(first + vec3(WIDTH, HEIGHT, DEPTH) <= params.grid.size);
    var slices: array<i32, DEPTH>;
    var lines: array<i32, HEIGHT>;
    for (var z = 0; z < DEPTH; z++) { // unroll
        slices[z] = first.z + z;
    }
    for (var y = 0; y < HEIGHT; y++) { // unroll
        lines[y] = first.y + y;
    }
    for (var x = 0; x < WIDTH; x++) { // unroll
        columns[x] = first.x + x;
    }
    if !is_inside {
        for (var z = 0; z < DEPTH; z++) { // unroll
            slices[z] = far_source(Z, slices[z]);
        }
        for (var y = 0; y < HEIGHT; y++) { // unroll
            lines[y] = far_source(Y, lines[y]);
        }
        for (var x = 0; x < WIDTH; x++) { // unroll
            columns[x] = far_source(X, columns[x]);
        }
    }
    for (var z = 0; z < DEPTH; z++) { // unroll
        for (var y = 0; y < HEIGHT; y++) { // unroll
            rows[z][y] = select(-1, row_start(slices[z], lines[y]), (slices[z] | lines[y]) >= 0);
        }
    }
    outside = outside_of(corner.z);
    let medians = medians_of();
    for (var y = 0; y < ROWS; y++) { // unroll
        if corner.y + y < params.grid.size.y {
            output4[(row_start(corner.z, corner.y + y) + corner.x) >> 2u] = medians[y];
        }
    }
}
