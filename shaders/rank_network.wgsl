// A small median, by a selection network for one radius. A thread makes ROWS × 4 outputs, and keeps
// all of their cells in registers. `src/gpu/shader/rank.rs` generates `medians_of`.

#import rank

const THREADS = 128u;

// The same buffers as `input` and `output`.
@group(0) @binding(2) var<storage> input4: array<vec4i>;
@group(0) @binding(5) var<storage, read_write> output4: array<vec4i>;

// The cells in the outputs' windows.
alias Cells = array<array<array<i32, WIDTH>, HEIGHT>, DEPTH>;

fn cells_inside(first: vec3i) -> Cells {
    var cells: Cells;
    for (var z = 0; z < DEPTH; z++) { // unroll
        for (var y = 0; y < HEIGHT; y++) { // unroll
            let start = u32(row_start(first.z + z, first.y + y) + first.x);
            let middle = input4[(start + RX) >> 2u];
            for (var x = 0; x < 4; x++) { // unroll
                cells[z][y][RX + x] = middle[x];
            }
            for (var x = 0u; x < RX; x++) { // unroll
                cells[z][y][x] = i32(input[start + x]);
                cells[z][y][RX + 4 + x] = i32(input[start + RX + 4 + x]);
            }
        }
    }
    return cells;
}

fn cells_at_edge(first: vec3i, outside: i32) -> Cells {
    var cells: Cells;
    var columns: array<i32, WIDTH>;
    for (var x = 0; x < WIDTH; x++) { // unroll
        columns[x] = far_source(X, first.x + x);
    }
    for (var z = 0; z < DEPTH; z++) { // unroll
        for (var y = 0; y < HEIGHT; y++) { // unroll
            let row = far_row(first.z + z, first.y + y);
            for (var x = 0; x < WIDTH; x++) { // unroll
                cells[z][y][x] = bits_at(row, columns[x], outside);
            }
        }
    }
    return cells;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(id, THREADS, thread);
    if any(corner >= params.grid.size) {
        return;
    }
    let first = corner - params.grid.radius;
    var cells: Cells;
    if all(first >= vec3(0)) && all(first + vec3(WIDTH, HEIGHT, DEPTH) <= params.grid.size) {
        cells = cells_inside(first);
    } else {
        cells = cells_at_edge(first, outside_of(corner.z));
    }
    let medians = medians_of(cells);
    for (var y = 0; y < ROWS; y++) { // unroll
        if corner.y + y < params.grid.size.y {
            output4[(row_start(corner.z, corner.y + y) + corner.x) >> 2u] = medians[y];
        }
    }
}
