// Code shared by the shaders that sum wide numbers. Their arithmetic is put before them, from
// `fixed.wgsl` or `float64.wgsl`. Rows of wide numbers have no padding.

#import dispatch
#import grid

struct Params {
    groups: Groups,
    grid: Grid,
    // A box of cells, as each kind of launch says.
    corner: vec3i,
    kind: u32,
    extent: vec3i,
    // The power of 2 that fixed point's 1 stands for, or that a spectrum was divided by.
    exponent: i32,
    // Whether the floats that are read or written have 64 bits.
    is_double: u32,
    // For a sum, its terms. For a column, its length. For an FFT, the number of the launch's first tile.
    count: u32,
    // Where the edge rule's table starts in `factors`, or 0 if it has none.
    edge_table: u32,
    sharpens: u32,
}

// Places in `factors`. The weights or the twiddles start at OWN.
const AMOUNT = 0u;
const SIXTEEN = 1u;
const SIXTEENTH = 2u;
const OWN = 3u;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> input: array<Wide>;
// The step's input, for an unsharp mask.
@group(0) @binding(2) var<storage> before: array<Wide>;
@group(0) @binding(3) var<storage> factors: array<Factor>;
@group(0) @binding(5) var<storage, read_write> output: array<Wide>;

fn index_in(size: vec3i, at: vec3i) -> u32 {
    return u32((at.z * size.y + at.y) * size.x + at.x);
}

// What the edge rule shows at a position.
fn seen_at(at: vec3i) -> Wide {
    let cell = vec3(source(X, at.x), source(Y, at.y), source(Z, at.z));
    let value = input[index_in(params.grid.size, max(cell, vec3(0)))];
    return select(Wide(), value, (cell.x | cell.y | cell.z) >= 0);
}

fn is_near_edge(at: vec3i) -> bool {
    return any(at < params.grid.radius) || any(at + params.grid.radius >= params.grid.size);
}

// Stores a sum if its cell exists, corrected as the edge rule and an unsharp mask ask.
fn finish(at: vec3i, sum: Wide) {
    if any(at >= params.grid.size) {
        return;
    }
    let index = index_in(params.grid.size, at);
    var value = sum;
    let renormalizes = params.grid.renormalizes != 0u;
    if params.edge_table != 0u && (!renormalizes || is_near_edge(at)) {
        let factor = factors[params.edge_table + u32(divisor_row(at.z, at.y) + divisor_class(X, at.x))];
        value = plus(times(select(ONE, sum, renormalizes), factor), select(sum, Wide(), renormalizes));
    }
    if params.sharpens != 0u {
        value = plus(before[index], times(minus(before[index], value), factors[AMOUNT]));
    }
    output[index] = value;
}
