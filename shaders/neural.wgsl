// Computes a layer of the face detector's neural network, which `src/detect/faces/model.rs`
// describes. The arithmetic must match `src/cpu/neural.rs`.
//
// A workgroup takes one block of eight output channels on a square of cells. Each thread mixes one
// cell, and all but those on the square's border then run the stencil over their neighbours' mixes.

#import dispatch

struct Params {
    groups: Groups,
    // The layer's columns and rows, and the tile's width and height as the network sees it.
    grid: vec2u,
    size: vec2u,
    // The number of the first pixel, and what a step right and a step down add to it.
    walk: vec3i,
    kind: u32,
    // Vectors of four channels in a cell.
    inputs: u32,
    outputs: u32,
    // Where the layer's weights start, and its output.
    first_row: u32,
    first_output: u32,
}

const PIXELS = 0u;
const POOLED = 2u;
const SUM = 3u;
const SIDE = 16u;
const INNER = SIDE - 2u;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> input: array<vec4f>;
@group(0) @binding(2) var<storage> coarser: array<vec4f>;
@group(0) @binding(3) var<storage> weights: array<mat2x4f>;
@group(0) @binding(4) var<storage> pixels: array<u32>;
@group(0) @binding(5) var<storage, read_write> output: array<vec4f>;

var<workgroup> mixed: array<mat2x4f, SIDE * SIDE>;

// The input level with this number, of the 27 in a cell's window.
fn level(cell: vec2u, number: u32) -> f32 {
    // Left of the tile and above it, this wraps round to a huge number.
    let at = 2u * cell + vec2(number / 3u % 3u, number / 9u) - 1u;
    if any(at >= params.size) {
        return 0.0;
    }
    let byte = 3u * u32(dot(params.walk, vec3(1, vec2i(at)))) + number % 3u;
    return f32((pixels[byte / 4u] >> (8u * (byte % 4u))) & 255u);
}

fn place(cell: vec2u, vector: u32, columns: u32) -> u32 {
    return (cell.y * params.inputs + vector) * columns + cell.x;
}

fn read(cell: vec2u, vector: u32) -> vec4f {
    let columns = params.grid.x;
    if params.kind == PIXELS {
        let first = 4u * vector;
        return vec4(level(cell, first), level(cell, first + 1u), level(cell, first + 2u), level(cell, first + 3u));
    }
    if params.kind == POOLED {
        let upper = place(2u * cell, vector, 2u * columns);
        let lower = upper + params.inputs * 2u * columns;
        return max(max(input[upper], input[upper + 1u]), max(input[lower], input[lower + 1u]));
    }
    var value = input[place(cell, vector, columns)];
    if params.kind == SUM {
        value += coarser[place(cell / 2u, vector, columns / 2u)];
    }
    return value;
}

@compute @workgroup_size(SIDE * SIDE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = group_number(params.groups, id);
    let blocks = params.outputs / 2u;
    let block = group % blocks;
    let across = (params.grid.x + INNER - 1u) / INNER;
    let local = vec2(thread % SIDE, thread / SIDE);
    let cell = INNER * vec2(group / blocks % across, group / blocks / across) + local - 1u;
    let is_cell = all(cell < params.grid) && group < params.groups.end;
    let first = params.first_row + block * (4u * params.inputs + select(11u, 1u, params.kind == PIXELS));
    let bias = first + 4u * params.inputs;

    var sum = mat2x4f();
    if is_cell {
        sum = weights[bias];
        for (var vector = 0u; vector < params.inputs; vector++) {
            let value = read(cell, vector);
            let row = first + 4u * vector;
            sum += value.x * weights[row] + value.y * weights[row + 1u] + value.z * weights[row + 2u] + value.w * weights[row + 3u];
        }
    }
    mixed[thread] = sum;
    workgroupBarrier();
    if !is_cell || any(local - 1u >= vec2(INNER)) {
        return;
    }
    if params.kind != PIXELS {
        sum = weights[bias + 10u];
        for (var tap = 0u; tap < 9u; tap++) {
            let near = mixed[thread + tap / 3u * SIDE + tap % 3u - SIDE - 1u];
            let weight = weights[bias + 1u + tap];
            sum += mat2x4f(near[0] * weight[0], near[1] * weight[1]);
        }
    }
    // Only a head has a single block, and keeps its negative outputs.
    if blocks > 1u {
        sum = mat2x4f(max(sum[0], vec4f()), max(sum[1], vec4f()));
    }
    let at = params.first_output + (cell.y * params.outputs + 2u * block) * params.grid.x + cell.x;
    output[at] = sum[0];
    output[at + params.grid.x] = sum[1];
}
