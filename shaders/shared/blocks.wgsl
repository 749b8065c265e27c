// For the passes in which a thread computes a block of outputs four columns wide. They have a
// member `blocks` in their `params`.

#import dispatch
#import grid
#import input

struct Blocks {
    // Threads side by side: a warp's worth, or as many as cover a row.
    lanes: u32,
    // Workgroups side by side.
    across: u32,
    // Blocks down one slice.
    down: u32,
    // Rows in a block.
    rows: u32,
}

const THREADS = 128u;

// The same buffer as `input`.
@group(0) @binding(2) var<storage> input4: array<vec4f>;
@group(0) @binding(3) var<storage> reciprocals: array<f32>;
@group(0) @binding(5) var<storage, read_write> output4: array<vec4f>;

// The first cell of a thread's block.
fn corner_in_group(group: u32, thread: u32, slices: u32, rows: u32) -> vec3i {
    let blocks = params.blocks;
    let flat = group / blocks.across * THREADS + thread;
    let quad = group % blocks.across * blocks.lanes + flat % blocks.lanes;
    let block = flat / blocks.lanes;
    return vec3i(vec3(quad * 4u, block % blocks.down * rows, block / blocks.down * slices));
}

// Like `corner_in_group`, but gives a cell outside the array if the thread's workgroup is surplus.
fn block_corner(id: vec3u, thread: u32, slices: u32, rows: u32) -> vec3i {
    let group = group_number(params.groups, id);
    return select(params.grid.size, corner_in_group(group, thread, slices, rows), group < params.groups.end);
}

fn columns_at(x: i32) -> vec4i {
    return vec4(source(X, x), source(X, x + 1), source(X, x + 2), source(X, x + 3));
}

fn taps(row: i32, columns: vec4i) -> vec4f {
    return vec4(tap(row, columns.x), tap(row, columns.y), tap(row, columns.z), tap(row, columns.w));
}

// Four values from a column that is inside the array and a multiple of 4.
fn aligned_taps(row: i32, x: i32) -> vec4f {
    return input4[u32(max(row, 0) + x) >> 2u] * f32(row >= 0);
}

// The factors that the edge rule multiplies four sums by.
fn reciprocals_at(at: vec3i) -> vec4f {
    var scale = vec4(1.0);
    let radius = params.grid.radius;
    let is_cut = any(at < radius) || any(at + radius + vec3(3, 0, 0) >= params.grid.size);
    if params.grid.renormalizes != 0u && is_cut {
        let row = divisor_row(at.z, at.y);
        for (var i = 0; i < 4; i++) { // unroll
            scale[i] = reciprocals[row + divisor_class(X, at.x + i)];
        }
    }
    return scale;
}

// Stores four sums if their row exists, divided as the edge rule asks.
fn finish(at: vec3i, sums: vec4f) {
    if all(at < params.grid.size) {
        output4[(row_start(at.z, at.y) + at.x) >> 2u] = sums * reciprocals_at(at);
    }
}
