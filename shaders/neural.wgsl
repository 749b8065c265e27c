// Computes a layer of the face detector's neural network, which `src/detect/faces/model.rs`
// describes, on many tiles at once. The arithmetic must match `src/cpu/neural.rs`.
//
// A workgroup takes one block of eight output channels on a square of cells. Each thread mixes four
// cells, one under the other, so that every weight that it reads serves four times. All cells but
// those on the square's border then run the stencil over their neighbours' mixes.

#import dispatch

struct Params {
    groups: Groups,
    kind: u32,
    // The side of a cell, in pixels.
    stride: u32,
    // Vectors of four channels in a cell.
    inputs: u32,
    outputs: u32,
    // Where the layer's weights start, and its entries in `squares`.
    first_row: u32,
    first_square: u32,
    // The least square of a hit's score, and the most hits that there is room for.
    least: f32,
    most_hits: u32,
    // Where the count of hits is. The hits follow it, after a hit's length.
    count_at: u32,
}

const PIXELS = 0u;
const POOLED = 2u;
const SUM = 3u;
const SIDE = 16u;
const INNER = SIDE - 2u;
const HIT_WORDS = 8u;

@group(0) @binding(0) var<uniform> params: Params;
// Floats, or for the first layer packed pixels.
@group(0) @binding(1) var<storage> input: array<vec4u>;
@group(0) @binding(2) var<storage> coarser: array<vec4f>;
@group(0) @binding(3) var<storage> weights: array<mat2x4f>;
// A tile's number, its first pixel, its padded size, and the square's first cell. Each of the last two
// has x and y in 16 bits.
@group(0) @binding(4) var<storage> squares: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> output: array<vec4f>;
@group(0) @binding(6) var<storage, read_write> answer: array<atomic<u32>>;

// The first and the second four channels of each cell's mix.
var<workgroup> mixed_low: array<vec4f, SIDE * SIDE>;
var<workgroup> mixed_high: array<vec4f, SIDE * SIDE>;

// The tile's columns and rows of cells, and the cells of all tiles before it.
var<private> grid: vec2u;
var<private> cells_before: u32;

fn pair(word: u32) -> vec2u {
    return vec2(word & 0xffffu, word >> 16u);
}

// One of the nine pixels around a cell.
fn colour(cell: vec2u, tap: u32) -> vec3f {
    // Left of the tile and above it, this wraps round to a huge number.
    let at = 2u * cell + vec2(tap % 3u, tap / 3u) - 1u;
    if any(at >= 2u * grid) {
        return vec3f();
    }
    let number = 4u * cells_before + at.y * 2u * grid.x + at.x;
    return vec3f((vec3(input[number / 4u][number % 4u]) >> vec3(0u, 8u, 16u)) & vec3(255u));
}

fn load(at: u32) -> vec4f {
    return bitcast<vec4f>(input[at]);
}

fn read(wanted: vec2u, vector: u32) -> vec4f {
    let cell = min(wanted, grid - 1u);
    let first = cells_before * params.inputs;
    if params.kind == POOLED {
        let upper = 4u * first + (2u * cell.y * params.inputs + vector) * 2u * grid.x + 2u * cell.x;
        let lower = upper + params.inputs * 2u * grid.x;
        return max(max(load(upper), load(upper + 1u)), max(load(lower), load(lower + 1u)));
    }
    var value = load(first + (cell.y * params.inputs + vector) * grid.x + cell.x);
    if params.kind == SUM {
        value += coarser[first / 4u + (cell.y / 2u * params.inputs + vector) * (grid.x / 2u) + cell.x / 2u];
    }
    return value;
}

// Notes a cell of a head, if it may hold a face.
fn report(tile: u32, cell: vec2u, logits: vec2f, edges: vec4f) {
    let chances = 1.0 / (1.0 + exp(min(-logits, vec2(30.0))));
    if chances.x * chances.y < params.least {
        return;
    }
    let number = atomicAdd(&answer[params.count_at], 1u);
    if number < params.most_hits {
        let at = params.count_at + HIT_WORDS * (number + 1u);
        let first = vec4(tile, (params.stride << 24u) | (cell.y << 12u) | cell.x, bitcast<vec2u>(logits));
        for (var word = 0u; word < 4u; word++) {
            atomicStore(&answer[at + word], first[word]);
            atomicStore(&answer[at + 4u + word], bitcast<u32>(edges[word]));
        }
    }
}

@compute @workgroup_size(SIDE * SIDE / 4u)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = group_number(params.groups, id);
    let blocks = params.outputs / 2u;
    let block = group % blocks;
    let square = squares[params.first_square + group / blocks];
    grid = select(vec2(), pair(square.z) / params.stride, group < params.groups.end);
    cells_before = square.y / (params.stride * params.stride);
    let local = vec2(thread % SIDE, thread / SIDE * 4u);
    let top = pair(square.w) + local - 1u;
    let cells = array(top, top + vec2(0u, 1u), top + vec2(0u, 2u), top + vec2(0u, 3u));
    let first = params.first_row + block * (4u * params.inputs + select(11u, 1u, params.kind == PIXELS));
    let bias = first + 4u * params.inputs;

    // A column for each of the four cells.
    let start = weights[bias];
    var low = mat4x4f(start[0], start[0], start[0], start[0]);
    var high = mat4x4f(start[1], start[1], start[1], start[1]);
    if params.kind == PIXELS {
        for (var pixel = 0u; pixel < 9u; pixel++) {
            let values = mat4x3f(colour(cells[0], pixel), colour(cells[1], pixel), colour(cells[2], pixel), colour(cells[3], pixel));
            let row = first + 3u * pixel;
            let rows = array(weights[row], weights[row + 1u], weights[row + 2u]);
            low += mat3x4f(rows[0][0], rows[1][0], rows[2][0]) * values;
            high += mat3x4f(rows[0][1], rows[1][1], rows[2][1]) * values;
        }
    } else if top.x < grid.x && top.y + 1u <= grid.y {
        for (var vector = 0u; vector < params.inputs; vector++) {
            let values = mat4x4f(read(cells[0], vector), read(cells[1], vector), read(cells[2], vector), read(cells[3], vector));
            let row = first + 4u * vector;
            let rows = array(weights[row], weights[row + 1u], weights[row + 2u], weights[row + 3u]);
            low += mat4x4f(rows[0][0], rows[1][0], rows[2][0], rows[3][0]) * values;
            high += mat4x4f(rows[0][1], rows[1][1], rows[2][1], rows[3][1]) * values;
        }
    }
    let own = local.y * SIDE + local.x;
    let is_cell = (top.y + vec4(0u, 1u, 2u, 3u) < vec4(grid.y)) & vec4(top.x < grid.x);
    let kept = vec4f(is_cell);
    mixed_low[own] = low[0] * kept.x;
    mixed_low[own + SIDE] = low[1] * kept.y;
    mixed_low[own + 2u * SIDE] = low[2] * kept.z;
    mixed_low[own + 3u * SIDE] = low[3] * kept.w;
    mixed_high[own] = high[0] * kept.x;
    mixed_high[own + SIDE] = high[1] * kept.y;
    mixed_high[own + 2u * SIDE] = high[2] * kept.z;
    mixed_high[own + 3u * SIDE] = high[3] * kept.w;
    workgroupBarrier();

    for (var row = 0u; row < 4u; row++) {
        let cell = top + vec2(0u, row);
        if any(cell >= grid) || any(local + vec2(0u, row) - 1u >= vec2(INNER)) {
            continue;
        }
        let centre = own + row * SIDE;
        var sum = mat2x4f(mixed_low[centre], mixed_high[centre]);
        if params.kind != PIXELS {
            sum = weights[bias + 10u];
            for (var tap = 0u; tap < 9u; tap++) {
                let near = centre + tap / 3u * SIDE + tap % 3u - SIDE - 1u;
                let weight = weights[bias + 1u + tap];
                sum += mat2x4f(mixed_low[near] * weight[0], mixed_high[near] * weight[1]);
            }
        }
        // Only a head has a single block.
        if blocks == 1u {
            report(square.x, cell, sum[0].xy, sum[1]);
        } else {
            let at = cells_before * params.outputs + (cell.y * params.outputs + 2u * block) * grid.x + cell.x;
            output[at] = max(sum[0], vec4f());
            output[at + grid.x] = max(sum[1], vec4f());
        }
    }
}
