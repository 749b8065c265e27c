// Computes a step of a symmetric stencil of radius 1, such as the heat equation's. A thread
// computes SLICES × ROWS × 4 outputs. `src/gpu/shader/diffuse.rs` supplies the constants.
//
// A plain sum errs by several roundings of the value itself, and on smooth data the same way on
// every step. This shader sums the differences to the neighbours instead. With COMPENSATES, the
// rounding error of adding that change to the value is kept, and goes into the next change, as in
// Kahan's summation.

#import dispatch
#import grid
#import blocks

struct Params {
    groups: Groups,
    grid: Grid,
    blocks: Blocks,
    // For a row 0 or 1 slices and 0 or 1 rows away: the weight at the centre, and that at each side.
    weights: array<vec4f, 4>,
    cval: f32,
    // The sum of the weights less 1, and the contribution of the outside cells that the weights
    // leave out.
    excess: f32,
    inflow: f32,
    is_first: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
// For each cell, a 16-bit float in units of its value's last place.
@group(0) @binding(6) var<storage, read_write> lost: array<vec2u>;

// Four cells, and the one at each side of them.
struct Row {
    is_inside: bool,
    quad: vec4f,
    sides: vec2f,
}

// The rows that a thread's windows hold. The compiler drops the reads that no weight needs.
var<private> rows: array<array<Row, HEIGHT>, DEPTH>;
var<private> columns: vec2i;

fn last_place(values: vec4f) -> vec4f {
    return max(bitcast<vec4f>(bitcast<vec4u>(values) & vec4(0x7f800000u)) * 0x1p-23, vec4(0x1p-126));
}

// Unless a sum is hidden behind a zero, a compiler may take `(own + change) - own` for `change`.
fn rounded(sums: vec4f) -> vec4f {
    return bitcast<vec4f>(bitcast<vec4u>(sums) ^ vec4(params.groups.zero));
}

fn read_rows(corner: vec3i) {
    columns = vec2(source(X, corner.x - 1), source(X, min(corner.x + 4, params.grid.size.x)));
    let beside = vec2u(max(columns, vec2(0)));
    for (var z = 0; z < DEPTH; z++) { // unroll
        for (var y = 0; y < HEIGHT; y++) { // unroll
            let row = source_row(corner.z + z - RZ, corner.y + y - RY);
            let start = u32(max(row, 0));
            let sides = vec2(input[start + beside.x], input[start + beside.y]);
            rows[z][y] = Row(row >= 0, input4[(start + u32(corner.x)) >> 2u], sides);
        }
    }
}

fn differences(cells: vec4f, are_inside: vec4<bool>, own: vec4f) -> vec4f {
    let to_outside = select(params.cval - own, vec4(), params.grid.renormalizes != 0u);
    return select(to_outside, cells - own, are_inside | vec4(IS_CUT == 0));
}

// The contribution of a row, `away` slices and rows off, to the change of the four cells from
// column `x` on.
fn change_by(row: Row, away: vec2i, x: i32, own: vec4f) -> vec4f {
    let weights = params.weights[2 * away.x + away.y];
    let axes = away.x + away.y;
    let is_inside = vec4(row.is_inside || axes == 0);
    var change = vec4f();
    if axes == 1 || (axes == 2 && IS_STAR == 0) {
        change = weights.x * differences(row.quad, is_inside, own);
    }
    if RX == 1 && (axes == 0 || IS_STAR == 0) {
        let is_last = x + vec4(1, 2, 3, 4) >= vec4(params.grid.size.x);
        let lefts = vec4(row.sides.x, row.quad.xyz);
        let rights = select(vec4(row.quad.yzw, row.sides.y), row.sides.yyyy, is_last);
        change += weights.y * (differences(lefts, is_inside & vec4(columns.x >= 0, true, true, true), own)
            + differences(rights, is_inside & (!is_last | vec4(columns.y >= 0)), own));
    }
    return change;
}

fn quad_at(at: vec3i) -> u32 {
    return u32(row_start(at.z, at.y) + at.x) >> 2u;
}

fn apply(at: vec3i, own: vec4f, sum: vec4f, kept: vec2u) {
    var change = sum;
    if IS_CUT == 1 {
        change *= reciprocals_at(at);
    }
    if COMPENSATES == 1 {
        let owed = vec4(unpack2x16float(kept.x), unpack2x16float(kept.y)) * last_place(own);
        change += select(owed, vec4(), params.is_first != 0u);
    }
    let next = rounded(own + change);
    if all(at < params.grid.size) {
        output4[quad_at(at)] = next;
        if COMPENSATES == 1 {
            let rest = (change - rounded(next - own)) / last_place(next);
            lost[quad_at(at)] = vec2(pack2x16float(rest.xy), pack2x16float(rest.zw));
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = block_corner(id, thread, SLICES, ROWS);
    if any(corner >= params.grid.size) {
        return;
    }
    // All reads come before the first write, so that they need not wait for it.
    read_rows(corner);
    var kept: array<array<vec2u, ROWS>, SLICES>;
    for (var z = 0; z < SLICES; z++) { // unroll
        for (var y = 0; y < ROWS; y++) { // unroll
            if COMPENSATES == 1 {
                kept[z][y] = lost[quad_at(min(corner + vec3(0, y, z), params.grid.size - 1))];
            }
        }
    }
    for (var z = 0; z < SLICES; z++) { // unroll
        for (var y = 0; y < ROWS; y++) { // unroll
            let own = rows[z + RZ][y + RY].quad;
            var change = params.excess * own + params.inflow;
            for (var dz = 0; dz < WINDOW_DEPTH; dz++) { // unroll
                for (var dy = 0; dy < WINDOW_HEIGHT; dy++) { // unroll
                    change += change_by(rows[z + dz][y + dy], abs(vec2(dz - RZ, dy - RY)), corner.x, own);
                }
            }
            apply(corner + vec3(0, y, z), own, change, kept[z][y]);
        }
    }
}
