// Code shared by the rank filters' shaders. They move the bits of floats and compare integer keys,
// so no value is rounded or flushed to 0.

#import dispatch
#import grid

struct Params {
    groups: Groups,
    grid: Grid,
    // The value outside, for each of the first four slices. Later ones take the last.
    outside: vec4u,
    // The outputs of one thread or one workgroup, as each shader says.
    tile: vec3i,
    // For a minimum, 0, and for a maximum, -1. For a median, whether NaN is left out. For a footprint, the rank.
    variant: i32,
    // The cells that `rank_sorted.wgsl` sorts, with their padding, or those of a footprint.
    places: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> input: array<u32>;
@group(0) @binding(5) var<storage, read_write> output: array<u32>;

// The greatest key. As a float it is NaN, and so is the least.
const LAST = 0x7fffffff;

// Keys sort as their floats do. The same flip turns a key back. The order must match
// `src/cpu/rank/key.rs`.
fn flipped(bits: i32) -> i32 {
    return bits ^ ((bits >> 31u) & LAST);
}

fn is_nan(bits: i32) -> bool {
    return (bits & LAST) > 0x7f800000;
}

// Like `source`, at any distance from the array.
fn far_source(axis: i32, position: i32) -> i32 {
    if u32(position) < u32(params.grid.size[axis]) {
        return position;
    }
    if params.grid.slope == 0 {
        return source(axis, position);
    }
    let period = max(abs(params.grid.above[axis] - min(params.grid.below[axis], 0)), 1);
    // Drivers disagree on the remainder of a negative number.
    let rest = i32(u32(abs(position)) % u32(period));
    return source(axis, select(rest, period - rest, position < 0 && rest > 0));
}

fn far_row(z: i32, y: i32) -> i32 {
    let cell = vec2(far_source(Z, z), far_source(Y, y));
    return select(-1, row_start(cell.x, cell.y), (cell.x | cell.y) >= 0);
}

fn outside_of(slice: i32) -> i32 {
    return i32(params.outside[min(slice, 3)]);
}

// The bits in a row and a column, either of which is -1 for the value outside.
fn bits_at(row: i32, column: i32, outside: i32) -> i32 {
    let bits = i32(input[u32(max(row, 0) + max(column, 0))]);
    return bits ^ ((bits ^ outside) & ((row | column) >> 31u));
}

fn unflattened(number: u32, size: vec3i) -> vec3i {
    let sides = vec3u(size);
    return vec3i(vec3(number % sides.x, number / sides.x % sides.y, number / sides.x / sides.y));
}

// The first output of a tile. If the workgroup is surplus, the result is outside the array.
fn tile_corner(id: vec3u, tiles_per_group: u32, tile: u32) -> vec3i {
    let group = group_number(params.groups, id);
    let counts = (params.grid.size + params.tile - 1) / params.tile;
    let corner = unflattened(group * tiles_per_group + tile, counts) * params.tile;
    return select(params.grid.size, corner, group < params.groups.end);
}

fn store(at: vec3i, bits: i32) {
    if all(at < params.grid.size) {
        output[row_start(at.z, at.y) + at.x] = u32(bits);
    }
}
