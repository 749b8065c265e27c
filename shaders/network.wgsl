// One op of a network, on a batch of tiles. `src/detect/network.rs` defines the ops, and the arithmetic
// must match `src/cpu/network/`.
//
// A tensor holds the cells of all tiles, one tile after another. A thread makes four channels of a cell.

#import dispatch

struct Tensor {
    // A cell's size in samples, or zeros if each tile has one cell.
    cell: vec2u,
    // Where it begins in `tensors`, and the vectors of four channels in a cell.
    start: u32,
    vectors: u32,
}

struct Params {
    groups: Groups,
    own: Tensor,
    a: Tensor,
    b: Tensor,
    window: vec2u,
    stride: vec2u,
    padding: vec2u,
    kind: u32,
    activation: u32,
    first_row: u32,
    cells: u32,
    tiles: u32,
    // Where the batch's words go in `answer`.
    first_word: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> samples: array<u32>;
// Two vectors for each row.
@group(0) @binding(3) var<storage> weights: array<vec4f>;
// Each tile's width, height and first sample.
@group(0) @binding(4) var<storage> tiles: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> tensors: array<vec4f>;
@group(0) @binding(6) var<storage, read_write> answer: array<u32>;

const THREADS = 256u;
const PIXELS = 0u;
const DENSE = 1u;
const DEPTHWISE = 2u;
const GREATEST = 3u;
const MEAN = 4u;
const MULTIPLY = 5u;
const ADD = 6u;
const CONCATENATE = 7u;
const BILINEAR = 8u;
const DEPTH_TO_SPACE = 9u;
const CHANCES = 10u;
const BEST = 11u;
// A dense op whose window is one cell. A thread takes four cells, which share its reads of the weights.
const POINTWISE = 12u;
const RELU = 1u;
const GELU = 2u;
const CLAMP = 3u;
const HARD_SWISH = 4u;
const SIGMOID = 5u;

var<workgroup> partial: array<vec4f, THREADS>;

// A tile's part of a tensor.
struct Part {
    grid: vec2u,
    first_cell: u32,
}

fn part_of(tensor: Tensor, tile: u32) -> Part {
    if tensor.cell.x == 0u {
        return Part(vec2(1u), tile);
    }
    return Part(tiles[tile].xy / tensor.cell, tiles[tile].z / (tensor.cell.x * tensor.cell.y));
}

fn tile_of(cell: u32) -> u32 {
    if params.own.cell.x == 0u {
        return cell;
    }
    var range = vec2(0u, params.tiles);
    while range.y - range.x > 1u {
        let middle = (range.x + range.y) / 2u;
        let is_before = tiles[middle].z <= cell * params.own.cell.x * params.own.cell.y;
        range = select(vec2(range.x, middle), vec2(middle, range.y), is_before);
    }
    return range.x;
}

fn start_of(tensor: Tensor, part: Part, at: vec2u) -> u32 {
    return tensor.start + (part.first_cell + at.y * part.grid.x + at.x) * tensor.vectors;
}

// The bias of a vector of outputs that each read this many values.
fn bias_at(vector: u32, taps: u32) -> u32 {
    return 2u * (params.first_row + vector / 2u * (1u + taps)) + vector % 2u;
}

// The weights of four inputs.
fn matrix_at(at: u32) -> mat4x4f {
    return mat4x4(weights[at], weights[at + 2u], weights[at + 4u], weights[at + 6u]);
}

fn sigmoid(x: vec4f) -> vec4f {
    return 1.0 / (1.0 + exp(-clamp(x, vec4(-30.0), vec4(30.0))));
}

fn activated(x: vec4f) -> vec4f {
    switch params.activation {
        case RELU: {
            return max(x, vec4());
        }
        case GELU: {
            // The fit is `GELU_FIT` in `src/cpu/network/vector.rs`.
            let near = clamp(x, vec4(-4.0), vec4(4.0));
            let s = near * near;
            let high = 7.4642654e-5 + s * (-3.6389341e-6 + s * (1.0338893e-7 + s * -1.2867891e-9));
            let sum = 0.39866946 + s * (-0.065880468 + s * (0.0095007823 + s * (-0.0010051326 + s * high)));
            return x * saturate(0.5 + near * sum);
        }
        case CLAMP: {
            return saturate(x);
        }
        case HARD_SWISH: {
            return x * saturate(x / 6.0 + 0.5);
        }
        case SIGMOID: {
            return sigmoid(x);
        }
        default: {
            return x;
        }
    }
}

fn pointwise(first: u32, vector: u32) {
    let inputs = params.a.vectors;
    let bias = bias_at(vector, 4u * inputs);
    // Spare cells repeat the last.
    let cells = min(first + vec4(0u, 1u, 2u, 3u), vec4(params.cells - 1u));
    let starts = params.a.start + cells * inputs;
    var sums = mat4x4(weights[bias], weights[bias], weights[bias], weights[bias]);
    for (var input = 0u; input < inputs; input++) {
        let at = starts + input;
        let values = mat4x4(tensors[at.x], tensors[at.y], tensors[at.z], tensors[at.w]);
        sums += matrix_at(bias + 2u + 8u * input) * values;
    }
    let places = params.own.start + cells * params.own.vectors + vector;
    tensors[places.x] = activated(sums[0]);
    tensors[places.y] = activated(sums[1]);
    tensors[places.z] = activated(sums[2]);
    tensors[places.w] = activated(sums[3]);
}

fn slide(source: Part, at: vec2u, vector: u32) -> vec4f {
    let per_cell = select(1u, 4u * params.a.vectors, params.kind == DENSE);
    let taps = params.window.x * params.window.y;
    let bias = bias_at(vector, taps * per_cell);
    var sum = select(weights[bias], vec4f(), params.kind == GREATEST);
    for (var y = 0u; y < params.window.y; y++) {
        for (var x = 0u; x < params.window.x; x++) {
            // A place before the tile wraps round to one far past it.
            let place = at * params.stride + vec2(x, y) - params.padding;
            if any(place >= source.grid) {
                continue;
            }
            let start = start_of(params.a, source, place);
            let row = bias + 2u + 2u * (y * params.window.x + x) * per_cell;
            if params.kind == DENSE {
                for (var input = 0u; input < params.a.vectors; input++) {
                    sum += matrix_at(row + 8u * input) * tensors[start + input];
                }
            } else if params.kind == DEPTHWISE {
                sum += weights[row] * tensors[start + vector];
            } else {
                sum = max(sum, tensors[start + vector]);
            }
        }
    }
    return activated(sum);
}

fn bilinear(source: Part, at: vec2u, vector: u32) -> vec4f {
    let own = at / 2u;
    let other = min(max(own + 2u * (at % 2u), vec2(1u)) - 1u, source.grid - 1u);
    let beside = tensors[start_of(params.a, source, vec2(other.x, own.y)) + vector]
        + tensors[start_of(params.a, source, vec2(own.x, other.y)) + vector];
    return 0.5625 * tensors[start_of(params.a, source, own) + vector] + 0.1875 * beside
        + 0.0625 * tensors[start_of(params.a, source, other) + vector];
}

fn value_of(cell: u32, vector: u32) -> vec4f {
    if params.kind == PIXELS {
        let levels = (vec4(samples[cell]) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u);
        return vec4f(levels) * weights[2u * params.first_row + 2u] + weights[2u * params.first_row];
    }
    let tile = tile_of(cell);
    let own = part_of(params.own, tile);
    let at = vec2((cell - own.first_cell) % own.grid.x, (cell - own.first_cell) / own.grid.x);
    let source = part_of(params.a, tile);
    if params.kind <= GREATEST {
        return slide(source, at, vector);
    }
    if params.kind == BILINEAR {
        return bilinear(source, at, vector);
    }
    let a = start_of(params.a, source, at * source.grid / own.grid) + vector;
    if params.kind == DEPTH_TO_SPACE {
        return tensors[a + (at.y % 2u * 2u + at.x % 2u) * params.own.vectors];
    }
    let second = part_of(params.b, tile);
    let b = start_of(params.b, second, at * second.grid / own.grid) + vector;
    if params.kind == CONCATENATE {
        return tensors[select(b - params.a.vectors, a, vector < params.a.vectors)];
    }
    return select(tensors[a] + tensors[b], tensors[a] * tensors[b], params.kind == MULTIPLY);
}

fn word_of(cell: u32) -> u32 {
    let start = params.a.start + cell * params.a.vectors;
    if params.kind == CHANCES {
        let bytes = vec4u(255.0 * sigmoid(tensors[start]) + 0.5);
        return bytes.x | (bytes.y << 8u) | (bytes.z << 16u) | (bytes.w << 24u);
    }
    var best = 0u;
    var greatest = tensors[start].x;
    for (var channel = 1u; channel < 4u * params.a.vectors; channel++) {
        let logit = tensors[start + channel / 4u][channel % 4u];
        best = select(best, channel, logit > greatest);
        greatest = max(greatest, logit);
    }
    var sum = 0.0;
    for (var vector = 0u; vector < params.a.vectors; vector++) {
        sum += dot(exp(max(tensors[start + vector] - greatest, vec4(-30.0))), vec4(1.0));
    }
    return best | (u32(255.0 / sum + 0.5) << 16u);
}

// A workgroup takes one vector of one tile.
fn mean(group: u32, thread: u32) {
    let source = part_of(params.a, group / params.own.vectors);
    let cells = source.grid.x * source.grid.y;
    let start = start_of(params.a, source, vec2()) + group % params.own.vectors;
    var sum = vec4f();
    for (var cell = thread; cell < cells; cell += THREADS) {
        sum += tensors[start + cell * params.a.vectors];
    }
    partial[thread] = sum;
    for (var half = THREADS / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if thread < half {
            partial[thread] += partial[thread + half];
        }
    }
    if thread == 0u {
        tensors[params.own.start + group] = partial[0] / f32(cells);
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = group_number(params.groups, id);
    if group >= params.groups.end {
        return;
    }
    if params.kind == MEAN {
        mean(group, thread);
        return;
    }
    let number = group * THREADS + thread;
    let vector = number % params.own.vectors;
    let cell = number / params.own.vectors * select(1u, 4u, params.kind == POINTWISE);
    if cell >= params.cells {
        return;
    }
    if params.kind == POINTWISE {
        pointwise(cell, vector);
    } else if params.kind >= CHANCES {
        answer[params.first_word + cell] = word_of(cell);
    } else {
        tensors[params.own.start + number] = value_of(cell, vector);
    }
}
